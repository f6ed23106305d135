package maintext

import (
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

// missingHeadline returns the page's headline if pruning or the content's edge has
// left it out of box top. A site's name may be an h1 too, so the title decides.
func (f *finder) missingHeadline(top int32, title string) *html.Node {
	var best *box
	bestScore, tried, titleLetters := 0, 0, letters(title)
	for i := int32(0); i < f.boxes[top].end && tried < maxHeadlines; i++ {
		b := &f.boxes[i]
		if b.allHints&headline == 0 || b.hint&comment != 0 {
			i = b.end - 1
			continue
		}
		if b.node.DataAtom != atom.H1 || b.all.text == 0 || b.all.text > maxHeadline {
			continue
		}
		if dom.Contains(f.boxes[top].node, b.node) && (best == nil || !f.article) {
			return nil
		}
		tried++
		score, own := 0, letters(f.ownText(i))
		shared, inMenu := f.commonAncestor(i, top)
		switch {
		case own == "":
		case strings.Contains(titleLetters, own) && 3*len(own) > 2*len(titleLetters),
			strings.HasPrefix(titleLetters, own) && !inMenu:
			score = 1 + len(own)
		case b.all.links == 0 && !inMenu && (f.article || f.boxes[shared].hint&main != 0):
			score = 1
		}
		if score > 0 && score >= bestScore {
			best, bestScore = b, score
		}
	}
	if best == nil || dom.Contains(f.boxes[top].node, best.node) {
		return nil
	}
	return best.node
}

// commonAncestor returns the smallest box that holds both i and top, and whether a menu lies on the way from i.
func (f *finder) commonAncestor(i, top int32) (shared int32, inMenu bool) {
	for ; i > top || f.boxes[i].end <= top; i = f.boxes[i].parent {
		inMenu = inMenu || f.boxes[i].hint&(boilerplate|hidden) != 0
	}
	return i, inMenu
}

// ownText returns the text of a heading, and removes from it what is not shown, such as a permalink's sign.
func (f *finder) ownText(i int32) string {
	root := f.boxes[i].node
	for c := i + 1; c < f.boxes[i].end; c++ {
		if b := &f.boxes[c]; b.hint&(hidden|boilerplate) != 0 && b.node.Parent != nil {
			dom.Remove(b.node)
		}
	}
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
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
