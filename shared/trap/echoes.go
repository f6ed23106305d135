package trap

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// echoes holds the words and numbers of a URL, which a page can repeat without saying anything.
type echoes map[string]bool

// positionWords mark a path whose numbers are places in a list or a calendar.
var positionWords = []string{
	"page", "pages", "seite", "pagina", "offset", "start", "archive", "calendar", "cal", "kalender", "calendrier", "diary",
	"agenda", "schedule", "events", "date", "year", "month", "week", "day", "y", "m", "w", "d",
}

// itemNames are parameters whose numbers name an item, as do those that end in "id".
var itemNames = []string{"item", "product", "part", "sku", "no", "nr", "number"}

// echoesOf leaves out the numbers that name an item, since those may be all that tells two real pages apart.
func echoesOf(address string) echoes {
	e, a := echoes{}, parse(strings.ToLower(address))
	words := unescapedWords(a.path)
	isPosition := func(word string) bool { return slices.Contains(positionWords, strings.TrimRight(word, "0123456789")) }
	e.add(words, slices.ContainsFunc(words, isPosition) || startsWithYear(onlyNumbers(words)))
	for _, param := range a.params {
		name, _, _ := strings.Cut(param, "=")
		e.add(unescapedWords(param), !strings.HasSuffix(name, "id") && !slices.Contains(itemNames, name))
	}
	return e
}

func (e echoes) add(words []string, numbers bool) {
	for _, word := range words {
		switch n, err := strconv.Atoi(word); {
		case err != nil:
			e[strings.TrimLeft(word, "0")] = true
		case numbers:
			// A page also names the one before it and the one after.
			for _, near := range []int{n - 1, n, n + 1} {
				e[strings.TrimLeft(strconv.Itoa(near), "0")] = true
			}
		}
	}
}

// startsWithYear reports whether a path's numbers are like 2031/05.
func startsWithYear(numbers []string) bool {
	return len(numbers) > 1 && len(numbers[0]) == 4 && numbers[0] >= "1900" && numbers[0] < "2100" && len(numbers[1]) <= 2
}

func unescapedWords(text string) []string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		text = strings.ToLower(decoded)
	}
	return wordsOf(text)
}

func onlyNumbers(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !isDigit(word[0]) })
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

// timing matches how long a server says that it took, as in "12 results in 0.04 seconds".
var timing = regexp.MustCompile(`(?: in |\()(?:0[.,]\d+ ?s(?:ec\w*)?|[\d.]+ ?ms)\b`)

// bare returns a text's words without echoes, dates and times. whole reports that the text has none of those.
func (e echoes) bare(text string) (kept []string, whole bool) {
	untimed := text
	if strings.Contains(text, " in ") || strings.Contains(text, "(0") {
		untimed = timing.ReplaceAllString(text, "")
	}
	fields := strings.Fields(strings.ToLower(untimed))
	undated := slices.DeleteFunc(fields, isDateOrTime)
	words := wordsOf(strings.Join(undated, " "))
	for i, word := range words {
		inDate := isDigit(word[0]) && slices.ContainsFunc(words[max(i-2, 0):min(i+3, len(words))], isMonth)
		if !inDate && !e[strings.TrimLeft(word, "0")] && !isMonth(word) && !isWeekday(word) {
			kept = append(kept, word)
		}
	}
	return kept, len(untimed) == len(text) && len(undated) == len(fields) && len(kept) == len(words)
}

// isDateOrTime reports whether a field is like 2031-05-17, 17.5.2031 or 09:30:12.
func isDateOrTime(field string) bool {
	if field = strings.TrimLeft(field, "(["); len(field) < len("9:30:12") || !isDigit(field[0]) {
		return false
	}
	parts := strings.FieldsFunc(field, func(c rune) bool { return c < '0' || c > '9' })
	return len(parts) >= 3 && len(parts[1]) <= 2 &&
		(len(parts[0]) == 4 || len(parts[2]) == 4 || strings.Count(field, ":") == 2)
}

// Only English names are known. Those of other languages count as new until each has been seen.
func isMonth(word string) bool {
	for m := time.January; m <= time.December; m++ {
		if isName(word, m.String()) {
			return true
		}
	}
	return false
}

func isWeekday(word string) bool {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if isName(word, d.String()) {
			return true
		}
	}
	return false
}

// isName reports whether a lower-case word is the name or its first three letters.
func isName(word, name string) bool {
	return (len(word) == len(name) || len(word) == 3) && word[1:] == name[1:len(word)] && word[0] == name[0]|0x20
}
