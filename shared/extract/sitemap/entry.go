package sitemap

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/urls"
)

// draft is an entry whose element is still being read.
type draft struct {
	Entry
	base *urls.Resolver
	// fallback is a permalink or the entry's own text. It is used if there is no link and it is an absolute URL.
	fallback string
	dates    int
}

// open reads the attributes of a child element, and reports whether set wants its text.
func (d *draft) open(name string, tokens *html.Tokenizer) bool {
	d.News = d.News || strings.HasSuffix(name, ":news")
	switch name {
	case "link", "atom:link":
		attrs := attributes(tokens)
		href, isAtom := attrs["href"]
		if rel := attrs["rel"]; href != "" && d.URL == "" && (rel == "" || rel == "alternate") {
			d.URL, d.base = href, rebase(d.base, attrs)
		}
		return !isAtom
	case "guid":
		return !strings.EqualFold(attributes(tokens)["ispermalink"], "false")
	case "loc", "priority":
		return true
	case "lastmod", "updated", "atom:updated", "pubdate", "published", "dc:date":
		// Dates are slow to parse, so only the first few of an entry are read.
		d.dates++
		return d.dates <= 3
	}
	return false
}

func (d *draft) set(name, text string) {
	switch name {
	case "loc", "link":
		d.URL = cmp.Or(d.URL, text)
	case "url", "sitemap", "guid":
		d.fallback = text
	case "priority":
		if p, err := strconv.ParseFloat(text, 64); err == nil && p >= 0 && p <= 1 {
			d.Priority = max(p, lowestPriority)
		}
	case "item", "entry":
	default:
		if t := parseTime(text); t.After(d.Modified) {
			d.Modified = t
		}
	}
}

// layouts are the W3C and RFC 822 dates, as they are really written. No zone means UTC.
var layouts = []string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
	"2006-01-02 15:04:05Z07:00", time.DateTime, "2006-01", "2006",
	"2 Jan 2006 15:04:05 -0700", "2 Jan 2006 15:04 -0700", "2 Jan 2006 15:04:05", "2 Jan 2006",
	"2 Jan 06 15:04:05 -0700", "2 Jan 06 15:04 -0700", "2 Jan 06 15:04:05",
}

// zones are the names of RFC 822. Package time would interpret them by the machine's time zone.
var zones = map[string]string{
	"GMT": "+0000", "UT": "+0000", "UTC": "+0000", "Z": "+0000", "EST": "-0500", "EDT": "-0400",
	"CST": "-0600", "CDT": "-0500", "MST": "-0700", "MDT": "-0600", "PST": "-0800", "PDT": "-0700",
}

func parseTime(text string) time.Time {
	if _, date, found := strings.Cut(text, ","); found {
		text = strings.TrimSpace(date)
	}
	if i := strings.LastIndexByte(text, ' ') + 1; zones[text[i:]] != "" {
		text = text[:i] + zones[text[i:]]
	}
	if len(text) < len("2006") || len(text) > len(time.RFC3339Nano) {
		return time.Time{}
	}
	for _, layout := range layouts {
		// An offset can carry a date out of the years that JSON can hold.
		if t, err := time.Parse(layout, text); err == nil && t.Year() > 1 && t.UTC().Year() <= 9999 {
			return t.UTC()
		}
	}
	return time.Time{}
}

// lowestPriority stands for a stated 0, which would otherwise read as none given.
const lowestPriority = 0.01
