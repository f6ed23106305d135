package maintext

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/markup"
)

// prune removes from a box the noise, and the boxes that stray picks, which may
// take half of its prose at most.
func (f *finder) prune(top int32, stray func(int32) bool) {
	spare := f.boxes[top].prose / 2
	for i := top + 1; i < f.boxes[top].end; i++ {
		b := &f.boxes[i]
		if !f.isNoise(b) {
			if !stray(i) || b.prose > spare {
				continue
			}
			spare -= b.prose
		}
		markup.Remove(b.node)
		i = b.end - 1
	}
}

// isWidget reports whether a box is a form, or a bar of links at the content's edge.
func (f *finder) isWidget(i, top int32) bool {
	b := &f.boxes[i]
	switch b.node.DataAtom {
	case atom.Form:
		return b.prose < enough
	case atom.Div:
		return b.parent == top && b.prose == 0 && b.structure == 0 && 5*b.all.links > 4*b.all.text
	}
	return false
}

// pruneArticle also removes the headline, which is the title, teasers, and the headings that head nothing.
func (f *finder) pruneArticle(top int32) {
	var heading *box // the last one, while no text has followed it
	var before int32 // the text kept so far
	f.prune(top, func(i int32) bool {
		b := &f.boxes[i]
		if b.node.DataAtom == atom.H1 && before < enough {
			return true
		}
		if isTeaser(b) && b.prose <= f.boxes[top].prose/2 {
			if heading != nil && b.all.links > 0 && heading.node.NextSibling != nil && !markup.IsWords(heading.node.NextSibling) {
				markup.Remove(heading.node)
				heading = nil
			}
			return true
		}
		if markup.HeadingLevel(b.node.DataAtom) > 0 && b.end == i+1 {
			heading = b
		} else if b.own.text > 0 {
			heading, before = nil, before+b.own.text
		}
		return false
	})
	if heading != nil && !hasWordsAfter(heading.node, f.boxes[top].node) {
		markup.Remove(heading.node)
	}
}

func hasWordsAfter(n, root *html.Node) bool {
	for n = markup.Skip(n, root); n != nil; {
		if !markup.IsText(n.DataAtom) {
			n = markup.Skip(n, root)
			continue
		}
		if n.DataAtom == atom.Img || n.Type == html.TextNode && markup.IsWords(n) {
			return true
		}
		n = markup.Next(n, root)
	}
	return false
}

// isTeaser reports whether a box of an article leads elsewhere instead of saying something.
func isTeaser(b *box) bool {
	a := b.node.DataAtom
	own := b.all.links - b.all.away
	switch {
	case isTablePart(a) || a == atom.Dt || a == atom.Dd || a == atom.Li || markup.IsPre(a):
		return false
	case a == atom.Form:
		return true
	case b.own.text > 0 && b.all.text < sentence && isAdLabel(onlyWords(b.node)):
		return true
	case a == atom.Figure:
		return b.structure == 0 && b.prose == 0 && b.all.text > 0
	case a == atom.P || markup.HeadingLevel(a) > 0:
		return 4*own > 3*b.all.text
	case a == atom.Ul || a == atom.Ol || a == atom.Table || a == atom.Blockquote:
		return 3*own > 2*b.all.text
	}
	return 2*b.all.links > b.all.text
}

// onlyWords returns the text of an element that holds nothing else.
func onlyWords(n *html.Node) string {
	for n.FirstChild != nil && n.FirstChild == n.LastChild {
		n = n.FirstChild
	}
	if n.Type != html.TextNode {
		return ""
	}
	return n.Data
}
