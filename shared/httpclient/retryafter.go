package httpclient

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxRetryAfter keeps a hostile wait from overflowing when it is added to a time.
const maxRetryAfter = 365 * 24 * time.Hour

// RetryAfter returns the wait that the response asks for, a year at most. A date is compared with the response's own
// Date, if it has one, because the server's clock may differ from ours.
func (r *Response) RetryAfter(now time.Time) (time.Duration, bool) {
	value := strings.TrimSpace(r.Header.Get("Retry-After"))
	if value != "" && strings.Trim(value, "0123456789.") == "" {
		// Too many digits give +Inf with an error, and a malformed number gives 0.
		seconds, err := strconv.ParseFloat(value, 64)
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second)), err == nil || seconds > 0
	}
	until, ok := parseDate(value)
	if !ok {
		return 0, false
	}
	if date, ok := parseDate(r.Header.Get("Date")); ok {
		now = date
	}
	return min(max(until.Sub(now), 0), maxRetryAfter), true
}

var dateLayouts = []string{
	http.TimeFormat, time.RFC850, time.ANSIC, time.RFC1123Z, time.RFC3339,
	"Mon, 2 Jan 2006 15:04:05 UTC", "Mon, 2 Jan 2006 15:04:05 GMT",
}

func parseDate(text string) (time.Time, bool) {
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
