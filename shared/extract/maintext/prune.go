package maintext

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// keep keeps a box without its noise. It also leaves out the unwanted boxes, up to half of the prose.
func (f *reader) keep(top int32, unwanted func(int32) bool) {
	removable := f.boxes[top].prose / 2
	f.kept[top] = true
	for i := top + 1; i < f.boxes[top].end; i++ {
		switch b := &f.boxes[i]; {
		case f.isNoise(b):
			i = b.end - 1
		case f.headsOnlyNoise(i):
			i = b.end - 1
		case unwanted(i) && b.prose <= removable:
			removable, i = removable-b.prose, b.end-1
		default:
			f.kept[i] = true
		}
	}
}

// headsOnlyNoise reports whether a box is a heading, such as "On this page", with nothing after it in its parent
// but one box of noise.
func (f *reader) headsOnlyNoise(i int32) bool {
	b := &f.boxes[i]
	up := &f.boxes[b.parent]
	return dom.HeadingLevel(b.node.DataAtom) > 1 && b.own.links == 0 && up.own.text == 0 && b.end < up.end &&
		f.boxes[b.end].end == up.end && f.boxes[b.end].hint&boilerplate != 0
}

// isWidget reports whether a box is a form, or a bar of links at the content's edge.
func (f *reader) isWidget(i, top int32) bool {
	b := &f.boxes[i]
	switch b.node.DataAtom {
	case atom.Form:
		return b.prose < minProse
	case atom.Div:
		return b.parent == top && b.prose == 0 && b.structure == 0 && 5*b.all.links > 4*b.all.text
	}
	return false
}

// keepArticle also leaves out the headline, which is the title, teasers, and headings with nothing under them.
func (f *reader) keepArticle(top int32) {
	var heading int32 // the last one, while nothing has followed it
	var before int32  // the text kept so far
	f.keep(top, func(i int32) bool {
		b := &f.boxes[i]
		if b.node.DataAtom == atom.H1 && before < minProse {
			return true
		}
		if isTeaser(b) && b.prose <= f.boxes[top].prose/2 {
			if heading > 0 && b.all.links > 0 && !dom.IsWords(f.boxes[heading].node.NextSibling) {
				f.kept[heading], heading = false, 0
			}
			return true
		}
		if dom.HeadingLevel(b.node.DataAtom) > 0 && b.end == i+1 {
			heading = i
		} else if b.own.text > 0 || b.images > 0 {
			heading, before = 0, before+b.own.text
		}
		return false
	})
	if heading > 0 && !dom.IsWords(f.boxes[heading].node.NextSibling) {
		f.kept[heading] = false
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
