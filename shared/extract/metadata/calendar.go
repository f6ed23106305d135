package metadata

import (
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// monthNames has twelve names for each language, in the form that follows a day. Where two languages
// shorten different months to the same letters, the earlier one counts.
const monthNames = `january february march april may june july august september october november december
januar februar märz april mai juni juli august september oktober november dezember
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
januari februari maart april mei juni juli augustus september oktober november december
jänner feber mrt april maj juni juli augusti september oktober november desember
januar februar marts april maj juni juli august september oktober november december
stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia
ledna února března dubna května června července srpna září října listopadu prosince
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie
január február március április május június július augusztus szeptember október november december
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta
  heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
января февраля марта апреля мая июня июля августа сентября октября ноября декабря
січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня
ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου νοεμβρίου δεκεμβρίου`

// months holds the number of each month by its name, and by each start of it that has three letters or more.
var months = sync.OnceValue(func() map[string]int {
	numbers := map[string]int{}
	for i, name := range strings.Fields(monthNames) {
		for runes := []rune(name); len(runes) >= 3 && numbers[string(runes)] == 0; runes = runes[:len(runes)-1] {
			numbers[string(runes)] = i%12 + 1
		}
	}
	return numbers
})

// dateFillers may stand between the parts of a date.
const dateFillers vocabulary = " st nd rd th er º of de del 年 月 년 월 "

// A token is a number or a word, and where it lies in its text.
type token struct {
	text       string
	number     int // -1 for a word
	start, end int
}

func tokenize(text string) (tokens []token) {
	for at := 0; ; {
		skipped := strings.IndexFunc(text[at:], isAlphanumeric)
		if skipped < 0 {
			return tokens
		}
		start := at + skipped
		digits := isDigit(rune(text[start]))
		length := strings.IndexFunc(text[start:], func(r rune) bool { return !isAlphanumeric(r) || isDigit(r) != digits })
		if at = start + length; length < 0 {
			at = len(text)
		}
		t := token{strings.ToLower(text[start:at]), -1, start, at}
		if digits {
			t.number, _ = strconv.Atoi(t.text)
		}
		if !dateFillers.has(t.text) {
			tokens = append(tokens, t)
		}
	}
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// hasYear reports whether a text has four digits in a row. Most texts need no other test.
func hasYear(text string) bool {
	digits := 0
	return strings.ContainsFunc(text, func(r rune) bool {
		digits++
		if !isDigit(r) {
			digits = 0
		}
		return digits == 4
	})
}

// dayFirst is a language for findDate, where it matters only whether there is a date.
const dayFirst = "en-GB"

// findDate returns the first whole date in a text, and the text on each side. lang is the page's language.
func findDate(text, lang string) (date, before, after string) {
	if !hasYear(text) {
		return "", text, ""
	}
	tokens := tokenize(text)
	for i := 0; i+3 <= len(tokens); i++ {
		year, month, day := readDate(text, tokens[i], tokens[i+1], tokens[i+2], lang)
		t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
		if year >= minYear && year <= maxYear && int(t.Month()) == month && t.Day() == day {
			return t.Format(time.DateOnly), text[:tokens[i].start], text[tokens[i+2].end:]
		}
	}
	return "", text, ""
}

// Years outside these are placeholders, or numbers of another kind.
const minYear, maxYear = 1600, 2099

// readDate returns zeros unless three tokens are a date that has only one reading.
func readDate(text string, a, b, c token, lang string) (year, month, day int) {
	first, second := strings.TrimSpace(text[a.end:b.start]), strings.TrimSpace(text[b.end:c.start])
	numeric := first == second && (first == "-" || first == "/" || first == ".")
	switch {
	case len(a.text) == 4 && a.number > 0 && b.number < 0:
		return a.number, months()[b.text], c.number
	case len(a.text) == 4 && a.number > 0 && (numeric || first == "年" || first == "년"):
		return a.number, b.number, c.number
	case a.number < 0:
		return c.number, months()[a.text], b.number
	case b.number < 0:
		return c.number, months()[b.text], a.number
	case !numeric:
	case b.number > 12:
		return c.number, a.number, b.number
	case a.number > 12, a.number == b.number, writesDayFirst(lang), first == "." && !strings.HasPrefix(lang, "en"):
		return c.number, b.number, a.number
	}
	return 0, 0, 0
}

// writesDayFirst is false of "en" and "en-US", which templates declare wherever they are used.
func writesDayFirst(lang string) bool {
	const languages vocabulary = " de fr es it pt nl da nb no fi pl cs sk ro ru uk el tr "
	const regions vocabulary = " gb ie au nz in "
	tags := wordsOf(lang)
	return languages.hasAny(tags[:min(1, len(tags))]) || len(tags) == 2 && tags[0] == "en" && regions.has(tags[1])
}

// parseStamp reads a date that is meant for programs. It returns an RFC 3339 time if the value has
// a time and a zone, and else a date or "".
func parseStamp(value, lang string) string {
	value = dom.Truncate(strings.TrimFunc(value, unicode.IsSpace), maxPhrase)
	if value == "" {
		return ""
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00",
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z0700", time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT"} {
		if t, err := time.Parse(layout, value); err == nil {
			// The start of Unix time is what a missing date is written as.
			if t.Year() < minYear || t.Unix() == 0 {
				return ""
			}
			return t.Format(time.RFC3339)
		}
	}
	if t, err := time.Parse("20060102", value); err == nil {
		value = t.Format(time.DateOnly)
	}
	date, _, _ := findDate(value, lang)
	return date
}
