package urls

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	yearsAhead = 5
	firstYear  = 1970
)

var (
	calendarWords = []string{"calendar", "calendrier", "kalend"}
	eventWords    = []string{"event", "agenda", "schedule", "booking", "veranstaltung", "termine"}

	pathDate  = regexp.MustCompile(`/(\d{4})[/-](?:0?[1-9]|1[0-2])(?:-\d\d)?(?:/|$|\.)`)
	valueDate = regexp.MustCompile(`(?i)^(\d{4})(?:(?:-|/|%2f)(?:0?[1-9]|1[0-2])(?:\D|$)|(?:0[1-9]|1[0-2])(?:[0-3]\d)?$)`)
	dateName  = regexp.MustCompile(`(?i)(?:^|[_-])(?:date|day|week|month|ym|datum)$|^(?:start|end|event|cal)date$`)
	yearName  = regexp.MustCompile(`(?i)(?:^|[_-])(?:year|yr|y|jahr)$`)
)

// distantDate refuses the far pages of calendars that always link to a next month. Four digits may be a product
// number, and an old date may be an archive. So an old date needs the word "calendar" in the URL, and a future
// one needs that, a word like "events", or a parameter that is named as a date.
func distantDate(c candidate) string {
	if !strings.ContainsAny(c.path, "0123456789") && c.query == "" {
		return ""
	}
	lower := strings.ToLower(PathQuery(c.url))
	calendar, events := containsAny(lower, calendarWords), containsAny(lower, eventWords)
	far := func(digits string) bool {
		year, _ := strconv.Atoi(digits)
		// These are the current years of the Persian, Islamic and Thai calendars.
		if 1350 <= year && year < 1500 || 2500 <= year && year < 2600 {
			return false
		}
		return year > c.now.Year()+yearsAhead || calendar && year < firstYear
	}
	const detail = "a date in the year %s"
	if calendar || events {
		// Beyond this century, /events/4512/10 is more likely an ID and a page number.
		if m := pathDate.FindStringSubmatch(c.path); m != nil && far(m[1]) && (calendar || m[1] < "2100") {
			return fmt.Sprintf(detail, m[1])
		}
	}
	for name, value := range c.params {
		if len(value) < 4 || !isNumber(value[:4]) || !far(value[:4]) {
			continue
		}
		if len(value) == 4 && (calendar || events || strings.Contains(lower, "month=")) && yearName.MatchString(name) ||
			valueDate.MatchString(value) && dateName.MatchString(name) {
			return fmt.Sprintf(detail, value[:4])
		}
	}
	return ""
}

func containsAny(s string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}
