package maintext

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// prune removes the noise from a box. It also removes the unwanted boxes, up to half of the prose.
func (f *finder) prune(top int32, unwanted func(int32) bool) {
	removable := f.boxes[top].prose / 2
	for i := top + 1; i < f.boxes[top].end; i++ {
		b := &f.boxes[i]
		if !f.isNoise(b) {
			if !unwanted(i) || b.prose > removable {
				continue
			}
			removable -= b.prose
		}
		dom.Remove(b.node)
		i = b.end - 1
	}
}

// isWidget reports whether a box is a form, or a bar of links at the content's edge.
func (f *finder) isWidget(i, top int32) bool {
	b := &f.boxes[i]
	switch b.node.DataAtom {
	case atom.Form:
		return b.prose < minProse
	case atom.Div:
		return b.parent == top && b.prose == 0 && b.structure == 0 && 5*b.all.links > 4*b.all.text
	}
	return false
}

// pruneArticle also removes the headline, which is the title, teasers, and headings with nothing under them.
func (f *finder) pruneArticle(top int32) {
	var heading *box // the last one, while no text has followed it
	var before int32 // the text kept so far
	f.prune(top, func(i int32) bool {
		b := &f.boxes[i]
		if b.node.DataAtom == atom.H1 && before < minProse {
			return true
		}
		if isTeaser(b) && b.prose <= f.boxes[top].prose/2 {
			if heading != nil && b.all.links > 0 && heading.node.NextSibling != nil &&
				!dom.IsWords(heading.node.NextSibling) {
				dom.Remove(heading.node)
				heading = nil
			}
			return true
		}
		if dom.HeadingLevel(b.node.DataAtom) > 0 && b.end == i+1 {
			heading = b
		} else if b.own.text > 0 {
			heading, before = nil, before+b.own.text
		}
		return false
	})
	root := f.boxes[top].node
	if heading != nil && !dom.ShowsSomething(dom.Skip(heading.node, root), root) {
		dom.Remove(heading.node)
	}
}

// isTeaser reports whether a box of an article is mostly links, or is a form or an advert's label.
func isTeaser(b *box) bool {
	a := b.node.DataAtom
	own := b.all.links - b.all.external
	switch {
	case isTablePart(a) || a == atom.Dt || a == atom.Dd || a == atom.Li || dom.IsPre(a):
		return false
	case a == atom.Form:
		return true
	case b.own.text > 0 && b.all.text < minSentence && isAdLabel(onlyWords(b.node)):
		return true
	case a == atom.Figure:
		return b.structure == 0 && b.prose == 0 && b.all.text > 0
	case a == atom.P || dom.HeadingLevel(a) > 0:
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
