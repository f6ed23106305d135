package maintext

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

const (
	// maxHeadlines is how many of a page's h1 elements are compared with its title.
	maxHeadlines = 16
	// maxHeadline is the most text in a headline. An unclosed h1 holds more.
	maxHeadline = 400
)

// headline keeps the page's headline. If the page has no h1 but is an article, it returns a new one with the title.
// An article's headline is left out of its plain text, since the title is a field of its own.
func (l *Layout) headline(kept []bool, article bool) (added *html.Node) {
	i := l.findHeadline(kept, article)
	first := slices.IndexFunc(l.runs, func(r run) bool { return kept[r.box] })
	if first < 0 {
		return nil
	}
	switch start := l.runs[first].box; {
	case i > 0:
		l.keepShown(kept, i)
		if article && slices.ContainsFunc(l.runs, func(r run) bool { return kept[r.box] && !l.holds(i, r.box) }) {
			dom.Aside.Set(l.boxes[i].node)
		}
	case article && l.page.Title != "" && dom.HeadingLevel(l.boxes[start].node.DataAtom) == 0:
		added = &html.Node{Type: html.ElementNode, DataAtom: atom.H1, Data: "h1"}
		added.AppendChild(&html.Node{Type: html.TextNode, Data: l.page.Title})
		dom.Aside.Set(added)
	}
	return added
}

// withHeadline returns a tree that has the headline, if there is one, above the content.
func withHeadline(root, headline *html.Node) *html.Node {
	if headline == nil {
		return root
	}
	// A table or a list has no place for a heading.
	for root.Parent != nil && root.DataAtom != atom.Div && root.DataAtom != atom.Body {
		for root.PrevSibling != nil || root.NextSibling != nil {
			root.Parent.RemoveChild(cmp.Or(root.PrevSibling, root.NextSibling))
		}
		root = root.Parent
	}
	root.InsertBefore(headline, root.FirstChild)
	return root
}

// findHeadline returns the h1 that heads the content, or 0. A site's name may be an h1 too, so the title decides.
func (l *Layout) findHeadline(kept []bool, article bool) (best int32) {
	bestScore, tried, title, fullTitle := 0, 0, letters(l.page.Title), letters(l.page.FullTitle)
	for i := int32(0); int(i) < len(l.boxes) && tried < maxHeadlines; i++ {
		b := &l.boxes[i]
		if b.allHints&headline == 0 {
			i = b.end - 1
			continue
		}
		if b.node.DataAtom != atom.H1 || b.total.text == 0 || b.total.text > maxHeadline {
			continue
		}
		tried++
		score, own, inMenu := 0, letters(l.shownText(i)), l.isIn(i, chapterNoise)
		inMain := l.boxes[0].allHints&main == 0 || l.isIn(i, main)
		switch {
		case own == "":
		case strings.Contains(fullTitle, own) && 3*len(own) > 2*len(fullTitle),
			strings.HasPrefix(fullTitle, own) && !inMenu, own == title && (inMain || article):
			score = 4 + int(count(!inMenu))
		case kept[i]:
			score = 2
		case b.total.links == 0 && !inMenu && (article || l.isIn(i, main)):
			score = 1
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

func (l *Layout) holds(outer, inner int32) bool { return outer <= inner && inner < l.boxes[outer].end }

// isIn reports whether a box or one around it has any of these hints.
func (l *Layout) isIn(i int32, h hint) bool {
	for i > 0 && l.boxes[i].hint&h == 0 {
		i = l.boxes[i].parent
	}
	return i > 0
}

// shownText returns the text of a box without what is hidden in it, such as a permalink's sign.
func (l *Layout) shownText(i int32) string {
	var text strings.Builder
	for _, r := range l.runs {
		if r.box == i || l.holds(i, r.box) && l.boxes[r.box].hint&threadNoise == 0 {
			text.WriteString(r.text)
		}
	}
	return text.String()
}

// letters leaves out what a title and its headline often spell differently: case, quotes, dashes and spaces.
func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}
