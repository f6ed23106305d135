package httpclient

import (
	"strconv"
	"strings"
	"time"
)

// parseCookieDate reads an Expires attribute by the algorithm of RFC 6265, section 5.1.1: it picks a time, a day, a
// month and a year from the words, in whatever order they come. net/http reads only two exact layouts.
func parseCookieDate(text string) (time.Time, bool) {
	var clock []int
	day, month, year := -1, time.Month(0), -1
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isDateDelimiter) {
		number, digits := leadingNumber(word)
		switch hms := clockOf(word); {
		case clock == nil && hms != nil:
			clock = hms
		case day < 0 && (digits == 1 || digits == 2):
			day = number
		case month == 0 && monthOf(word) != 0:
			month = monthOf(word)
		case year < 0 && digits >= 2 && digits <= 4:
			year = number
		}
	}
	if clock == nil || month == 0 || year < 0 {
		return time.Time{}, false
	}
	if year < 70 {
		year += 2000
	} else if year < 100 {
		year += 1900
	}
	date := time.Date(year, month, day, clock[0], clock[1], clock[2], 0, time.UTC)
	// time.Date carries a field that is out of range into the next one.
	return date, year > 1600 && date.Day() == day && date.Hour() == clock[0] && date.Minute() == clock[1]
}

func isDateDelimiter(c rune) bool {
	return c == '\t' || c >= ' ' && c <= '~' && c != ':' && (c < '0' || c > '9') && (c < 'a' || c > 'z')
}

func leadingNumber(word string) (number, digits int) {
	digits = len(word) - len(strings.TrimLeft(word, "0123456789"))
	number, _ = strconv.Atoi(word[:digits]) // callers take only one to four digits
	return number, digits
}

// clockOf returns the hour, minute and second of a word such as "7:05:00pm", or nil.
func clockOf(word string) (clock []int) {
	for i, field := range strings.SplitN(word, ":", 3) {
		number, digits := leadingNumber(field)
		if digits < 1 || digits > 2 || (i < 2 && digits < len(field)) {
			return nil
		}
		clock = append(clock, number)
	}
	if len(clock) < 3 {
		return nil
	}
	return clock
}

func monthOf(word string) time.Month {
	date, err := time.Parse("Jan", word[:min(len(word), 3)])
	if err != nil {
		return 0
	}
	return date.Month()
}
