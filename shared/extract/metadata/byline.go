package metadata

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A headline is the heading that names a page. Its node is nil if the page has none.
type headline struct {
	node *html.Node
	// around holds the node and its ancestors.
	around map[*html.Node]bool
}

func newHeadline(node *html.Node) headline {
	h := headline{node, map[*html.Node]bool{}}
	for n := node; n != nil; n = n.Parent {
		h.around[n] = true
	}
	return h
}

// owns reports whether an element belongs to the page's own content, and not to a comment, a review or a teaser.
func (h headline) owns(n *html.Node) bool {
	inArticle := dom.Closest(h.node, atom.Article) != nil
	for ; n != nil && n.DataAtom != atom.Body && !h.around[n]; n = n.Parent {
		if n.DataAtom == atom.Aside || n.DataAtom == atom.Article && inArticle || isAside(n) || isComments(n) ||
			dom.ContainsAny(namesOf(n), "comment", "review") {
			return false
		}
	}
	return true
}

// byline returns the phrases below the headline and then those just above it.
func (h headline) byline() []phrase {
	if h.node == nil {
		return nil
	}
	root := dom.Closest(h.node, atom.Html)
	return append(h.withoutTeasers(readPhrases(dom.Skip(h.node, root), root, isComments)), h.above()...)
}

// above stays within the headline's own box, as the site's header may show today's date.
func (h headline) above() (phrases []phrase) {
	const maxLevels, maxPhrases = 4, 8
	box, inArticle := h.node, dom.Closest(h.node, atom.Article) != nil
	for range maxLevels {
		if box.DataAtom == atom.Article || box.DataAtom == atom.Main || box.Parent.DataAtom == atom.Body {
			break
		}
		box = box.Parent
		reached := false
		found := readPhrases(box, box, func(n *html.Node) bool {
			reached = n == h.node
			return reached || n.DataAtom == atom.Header && !inArticle && !h.around[n]
		})
		if !reached || len(found) > maxPhrases {
			break
		}
		phrases = found
	}
	return phrases
}

// withoutTeasers ends the phrases where the box of a heading that leads to another page starts.
func (h headline) withoutTeasers(phrases []phrase) []phrase {
	const maxLevels = 3
	for _, ph := range phrases {
		link := dom.Closest(ph.in, atom.A)
		if link == nil || dom.HeadingLevel(ph.line.DataAtom) == 0 || strings.Contains(dom.Attr(link, "href"), "#") ||
			len(wordsOf(ph.text)) < 3 || roleOf(ph.in) == credit {
			continue
		}
		box := ph.line
		for i := 0; i < maxLevels && !h.around[box.Parent]; i++ {
			box = box.Parent
		}
		return phrases[:slices.IndexFunc(phrases, func(ph phrase) bool { return dom.Contains(box, ph.in) })]
	}
	return phrases
}
