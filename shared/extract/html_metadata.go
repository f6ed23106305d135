package extract

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/markdown"
	"github.com/weftcrawl/weft/shared/urls"
)

const maxTitle = 1000

// fillMetadata sets the title, language, canonical URL and dates.
func (p *page) fillMetadata(doc *Document, resolver *urls.Resolver) {
	doc.Title = cmp.Or(textOf(p.title), p.meta["og:title"], textOf(p.h1))
	doc.Lang = cleanLang(p.lang)
	for _, name := range []string{"content-language", "language", "dc.language", "og:locale"} {
		doc.Lang = cmp.Or(doc.Lang, cleanLang(p.meta[name]))
	}
	if p.canonical != "" {
		doc.Canonical, _ = resolver.Link(p.canonical)
	}
	doc.Published = p.date("datePublished", "article:published_time", "datepublished", "dcterms.issued", "dc.date.issued",
		"citation_publication_date", "pubdate", "publishdate", "publish-date", "dcterms.created", "dcterms.date",
		"dc.date", "date")
	doc.Modified = p.date("dateModified", "article:modified_time", "datemodified", "og:updated_time",
		"dcterms.modified", "last-modified")
}

func textOf(n *html.Node) string {
	if n == nil {
		return ""
	}
	return cleanTitle(markdown.RawText(n))
}

func cleanTitle(title string) string {
	return truncate(markdown.Fold(truncate(strings.TrimSpace(title), 8*maxTitle)), maxTitle)
}

// truncate shortens s to n bytes at most, at the start of a character.
func truncate(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "")
}

// date returns the first readable date among the meta tags and then the JSON-LD.
func (p *page) date(linkedKey string, metaNames ...string) string {
	for _, name := range metaNames {
		if date := cleanDate(p.meta[name]); date != "" {
			return date
		}
	}
	return cleanDate(p.linkedValue(linkedKey))
}

// linkedValue returns the first string under a key in the page's JSON-LD, which
// is too often invalid for a JSON parser.
func (p *page) linkedValue(key string) string {
	for _, data := range p.linkedData {
		_, rest, _ := strings.Cut(data, `"`+key+`"`)
		if rest, ok := strings.CutPrefix(strings.TrimLeft(rest, ":"+htmlSpace), `"`); ok {
			value, _, _ := strings.Cut(rest, `"`)
			return strings.ReplaceAll(value, `\/`, "/")
		}
	}
	return ""
}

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
