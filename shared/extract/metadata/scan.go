package metadata

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// maxNoted is how many elements of each kind a Scanner notes. It bounds the work of Read.
const maxNoted = 24

// A Scanner notes the elements of a page that may hold metadata.
type Scanner struct {
	// LinkedData holds the text of each JSON-LD script.
	LinkedData []string

	title *html.Node
	lang  string
	meta  map[string][]string // by lower-case name, property or http-equiv
	types map[string]int

	// subheadings are h2 and h3. credits may name an author, and stamps may hold a date.
	h1s, subheadings, homeLinks, credits, stamps []*html.Node
}

// NewScanner returns a Scanner for one page.
func NewScanner() *Scanner {
	return &Scanner{meta: map[string][]string{}, types: map[string]int{}}
}

// Element takes the page's next element, in document order.
func (s *Scanner) Element(n *html.Node) {
	credit, stamp := false, n.DataAtom == atom.Time
	for _, attr := range n.Attr {
		switch value := attr.Val; attr.Key {
		case "itemtype":
			for kind := range strings.FieldsSeq(dom.Truncate(value, maxNames)) {
				s.types[typeName(kind)]++
			}
		case "itemprop":
			credit, stamp = credit || strings.Contains(value, "author"), stamp || strings.HasPrefix(value, "date")
		case "class", "rel":
			credit = credit || strings.Contains(value, "uthor") || strings.Contains(value, "yline")
			stamp = stamp || strings.Contains(value, "published") || strings.Contains(value, "updated")
		case "href":
			if value == "/" && n.DataAtom == atom.A {
				note(&s.homeLinks, n)
			}
		case "id":
			stamp = stamp || strings.HasSuffix(value, "lastmod")
		}
	}
	if credit {
		note(&s.credits, n)
	}
	if stamp {
		note(&s.stamps, n)
	}
	switch n.DataAtom {
	case atom.Html:
		s.lang = dom.Truncate(cmp.Or(dom.Attr(n, "lang"), dom.Attr(n, "xml:lang")), maxPhrase)
	case atom.Meta:
		s.metaTag(n)
	case atom.Title:
		if s.title == nil && n.Namespace == "" {
			s.title = n
		}
	case atom.H1:
		note(&s.h1s, n)
	case atom.H2, atom.H3:
		note(&s.subheadings, n)
	case atom.Script:
		if n.FirstChild != nil && strings.Contains(dom.Attr(n, "type"), "ld+json") {
			s.LinkedData = append(s.LinkedData, n.FirstChild.Data)
		}
	}
}

func note(list *[]*html.Node, n *html.Node) {
	if len(*list) < maxNoted {
		*list = append(*list, n)
	}
}

func (s *Scanner) metaTag(n *html.Node) {
	content := strings.TrimSpace(dom.Attr(n, "content"))
	for _, attr := range n.Attr {
		if attr.Key != "name" && attr.Key != "property" && attr.Key != "http-equiv" {
			continue
		}
		if name := strings.ToLower(strings.TrimSpace(attr.Val)); content != "" && len(s.meta[name]) < maxNoted {
			s.meta[name] = append(s.meta[name], content)
		}
	}
}

// Meta returns the content of the first of these meta tags that the page has. Names are in lower case.
func (s *Scanner) Meta(names ...string) string {
	for _, name := range names {
		if contents := s.meta[name]; contents != nil {
			return contents[0]
		}
	}
	return ""
}

// Lang returns the language that the html element declares, as it is written.
func (s *Scanner) Lang() string { return s.lang }
