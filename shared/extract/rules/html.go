package rules

import (
	"cmp"
	"iter"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/extract/markdown"
	"github.com/weftcrawl/weft/shared/extract/normalize"
)

// Page is a parsed HTML page.
type Page struct {
	URL  string
	Root *html.Node
	// LinkedData holds the page's JSON-LD, which JSONPath rules read.
	LinkedData []string
	// Absolute resolves the href and src attributes of fields.
	Absolute markdown.Resolver
	// Next returns the URL that an href leads to, or "" if that cannot be the next page.
	Next func(href string) string
}

// HTML applies the rules to a page, and cuts from its tree what remove and stop_at name.
func (s *Set) HTML(p Page) (Result, error) {
	return s.apply(p.URL, maxTime, func(r *run) {
		r.readHTML(p)
		r.Next = r.nextPage(p)
		r.Content = r.cut(p.Root)
	})
}

func (r *run) readHTML(p Page) {
	var linked []any
	for _, value := range r.decode(slices.Values(p.LinkedData)) {
		if list, ok := value.([]any); ok {
			linked = append(linked, list...)
		} else {
			linked = append(linked, value)
		}
	}
	switch {
	case r.eachPath != nil:
		r.readJSON(linked, true)
	case r.each != nil:
		fields := r.fields
		if len(fields) == 0 {
			fields = []field{{Field: config.Field{Name: "text"}}}
		}
		for item := range r.find(r.each, p.Root, true) {
			r.record(fields, func(f field) iter.Seq[any] { return r.values(f, item, p.Absolute) })
		}
	default:
		r.pageFields(func(f field) iter.Seq[any] {
			if f.path != nil {
				return r.query(f.path, linked, true)
			}
			return r.values(f, p.Root, p.Absolute)
		})
	}
}

// values yields what a field matches inside an item, or failing that in the item itself.
func (r *run) values(f field, item *html.Node, absolute markdown.Resolver) iter.Seq[any] {
	return func(yield func(any) bool) {
		found := false
		for n := range r.find(f.css, item, true) {
			found = true
			if value := valueOf(n, f.Attribute, absolute); value != "" && !yield(value) {
				return
			}
		}
		if !found && (f.css == nil || r.matches(f.css, item)) {
			if value := valueOf(item, f.Attribute, absolute); value != "" {
				yield(value)
			}
		}
	}
}

func valueOf(n *html.Node, attribute string, absolute markdown.Resolver) string {
	if attribute == "" && n.DataAtom == atom.Meta {
		attribute = "content"
	}
	if attribute == "" {
		return normalize.Text(n)
	}
	value := dom.Attr(n, attribute)
	if value != "" && (attribute == "href" || attribute == "src") {
		if url, ok := absolute(value); ok {
			return url
		}
	}
	return markdown.Fold(value)
}

// nextPage takes the first usable link that is a match, lies in one, or holds one.
func (r *run) nextPage(p Page) string {
	for match := range r.find(r.next, p.Root, false) {
		link := cmp.Or(dom.Closest(match, atom.A), match)
		for n := link; n != nil; n = dom.Next(n, link) {
			if href := dom.Attr(n, "href"); href != "" && n.Namespace == "" {
				if url := p.Next(href); url != "" {
					return url
				}
			}
		}
	}
	return ""
}
