package metadata

import (
	"strings"
	"time"
)

// cleanDate returns an RFC 3339 time if s has a time and a zone, and else a date.
func cleanDate(s string) string {
	s = strings.TrimSpace(s)
	if s == "" {
		return ""
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00",
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z0700", time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT"} {
		if t, err := time.Parse(layout, s); err == nil && t.Year() > 1 {
			return t.Format(time.RFC3339)
		}
	}
	for _, try := range [][2]string{{time.DateOnly, truncate(s, 10)}, {"2006/01/02", truncate(s, 10)}, {"20060102", s},
		{"January 2, 2006", s}, {"Jan 2, 2006", s}, {"2 January 2006", s}} {
		if t, err := time.Parse(try[0], try[1]); err == nil && t.Year() > 1 {
			return t.Format(time.DateOnly)
		}
	}
	return ""
}
