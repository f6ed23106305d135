package metadata

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A Scanner notes the elements of a page that may hold metadata.
type Scanner struct {
	// LinkedData holds the text of each JSON-LD script.
	LinkedData []string

	title, h1  *html.Node
	meta       map[string]string // the first value of each lower-case name, property, itemprop or http-equiv
	generators []string
	types      map[string]int
}

// NewScanner returns a Scanner for one page.
func NewScanner() *Scanner {
	return &Scanner{meta: map[string]string{}, types: map[string]int{}}
}

// Element takes the page's next element, in document order.
func (s *Scanner) Element(n *html.Node) {
	for kind := range strings.FieldsSeq(dom.Attr(n, "itemtype")) {
		s.types[typeName(kind)]++
	}
	switch n.DataAtom {
	case atom.Meta:
		s.metaTag(n)
	case atom.Time:
		name := strings.ToLower(dom.Attr(n, "itemprop"))
		if class := strings.Fields(dom.Attr(n, "class")); dom.HasAttr(n, "pubdate") || slices.Contains(class, "published") {
			name = "datepublished"
		} else if slices.Contains(class, "updated") {
			name = "datemodified"
		}
		s.meta[name] = cmp.Or(s.meta[name], dom.Attr(n, "datetime"))
	case atom.Title:
		if s.title == nil && n.Namespace == "" {
			s.title = n
		}
	case atom.H1:
		s.h1 = cmp.Or(s.h1, n)
	case atom.Script:
		if n.FirstChild != nil && strings.Contains(dom.Attr(n, "type"), "ld+json") {
			s.LinkedData = append(s.LinkedData, n.FirstChild.Data)
		}
	}
}

func (s *Scanner) metaTag(n *html.Node) {
	content := strings.TrimSpace(dom.Attr(n, "content"))
	for _, attr := range n.Attr {
		if attr.Key != "name" && attr.Key != "property" && attr.Key != "itemprop" && attr.Key != "http-equiv" {
			continue
		}
		name := strings.ToLower(strings.TrimSpace(attr.Val))
		if name == "generator" {
			s.generators = append(s.generators, content)
		}
		s.meta[name] = cmp.Or(s.meta[name], content)
	}
}

// Meta returns the content of the first of these meta tags that the page has. Names are in lower case.
func (s *Scanner) Meta(names ...string) string {
	for _, name := range names {
		if content := s.meta[name]; content != "" {
			return content
		}
	}
	return ""
}
