// Package metadata reads what an HTML page says of itself: its title, author, description and dates.
// It may import only dom and markdown.
//
// A Scanner is given each element of one walk of the tree, and notes those that may matter. Read then
// chooses among them. It must run before anything is cut from the tree.
package metadata

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/markdown"
)

// Metadata is what a page says of itself. What it does not say is empty.
type Metadata struct {
	// Title is the page's own. FullTitle is what a browser's tab shows, often with the site's name.
	Title, FullTitle    string
	Author, Description string
	// Published and Modified are RFC 3339 times, or dates if the page gives no time or no zone.
	Published, Modified string
	Declared            Declared
}

// Declared holds the signs of a page's type that its markup gives to programs.
type Declared struct {
	// Types counts the things of each schema.org type, such as "BlogPosting", in JSON-LD and microdata.
	// Nested things count too, so a shop's listing may have many of "Product".
	Types map[string]int
	// OGType is og:type. Generator joins the meta tags of that name. Both are in lower case.
	OGType, Generator string
	// Published is true if markup declares a date of publication. A date in the visible text does not count.
	Published bool
}

// Read chooses the page's metadata from what the Scanner has seen. url is the page's address.
func (s *Scanner) Read(url string) Metadata {
	linked := readLinkedData(s.LinkedData, s.types)
	own := linked.own(url)
	m := Metadata{FullTitle: cmp.Or(textOf(s.title), s.meta["og:title"], textOf(s.h1))}
	m.Title = m.FullTitle
	m.Description = Line(s.Meta("description", "og:description"))
	m.Published = s.date(own.text("datePublished"), "article:published_time", "datepublished", "dcterms.issued",
		"dc.date.issued", "citation_publication_date", "pubdate", "publishdate", "publish-date", "dcterms.created",
		"dcterms.date", "dc.date", "date")
	m.Modified = s.date(own.text("dateModified"), "article:modified_time", "datemodified", "og:updated_time",
		"dcterms.modified", "last-modified")
	m.Declared = Declared{Types: s.types, OGType: strings.ToLower(s.Meta("og:type")),
		Generator: strings.ToLower(strings.Join(s.generators, ", ")), Published: m.Published != ""}
	return m
}

func (s *Scanner) date(linked string, names ...string) string {
	for _, name := range names {
		if date := cleanDate(s.meta[name]); date != "" {
			return date
		}
	}
	return cleanDate(linked)
}

func textOf(n *html.Node) string {
	if n == nil {
		return ""
	}
	return Line(markdown.RawText(n))
}

// maxLine is the most bytes in a title or a description.
const maxLine = 1000

// Line returns text as one line of valid UTF-8, without control characters and of 1,000 bytes at most.
func Line(text string) string {
	return truncate(markdown.Fold(truncate(strings.TrimSpace(text), 8*maxLine)), maxLine)
}

// truncate shortens s to n bytes at most, at the start of a character.
func truncate(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "")
}
