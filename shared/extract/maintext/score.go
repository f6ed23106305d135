package maintext

import (
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

func (f *reader) isNoise(b *box) bool { return b.hint&f.noise != 0 }

// dropMisleadingHints drops the hints of a box such as
// "page-ads-on" that holds the content, and those of a few words in a sentence.
func dropMisleadingHints(boxes []box) {
	f := reader{boxes: boxes}
	if f.boxes[0].allHints&(boilerplate|hidden|comment|articleMeta|toc) == 0 {
		return
	}
	f.sumScores(0)
	all := f.boxes[0].prose
	for i := 1; i < len(f.boxes); i++ {
		b := &f.boxes[i]
		up := f.boxes[b.parent].own
		switch {
		case b.allHints&(main|body|headline) != 0 && b.prose >= minProse && b.prose > all/3,
			b.allHints&main != 0 && b.all.text > f.boxes[0].all.text/3:
			b.hint &^= boilerplate | hidden | comment | articleMeta | toc
		case b.prose >= strongProse && b.prose > all/10*8 && b.allHints&comment == 0:
			b.hint &^= boilerplate | hidden | articleMeta | toc
		case b.node.DataAtom == atom.Table && b.structure > 0 && b.all.near > b.all.links &&
			f.boxes[b.parent].prose > b.prose:
			b.hint &^= boilerplate // a headed table among paragraphs, such as a manual's "related" one
		case !dom.IsBlock(b.node.DataAtom) && b.all.text < minSentence && up.text-up.links >= minSentence &&
			b.node.DataAtom != atom.Button:
			b.hint &= hidden
		case !dom.IsBlock(b.node.DataAtom) && b.hint&date != 0 && up.text > up.links && b.node.Parent.DataAtom == atom.P:
			b.hint &^= articleMeta // the date in a short sentence
		}
	}
}

// sumScores sums each box's amounts and score from the leaves up, without the boxes
// that have a hint of noise.
func (f *reader) sumScores(noise hint) {
	f.noise = noise
	for i := range f.boxes {
		f.boxes[i].scoreOwnText()
	}
	for i := len(f.boxes) - 1; i > 0; i-- {
		if b := &f.boxes[i]; !f.isNoise(b) {
			up := &f.boxes[b.parent]
			up.all.add(b.all)
			up.prose += b.prose
			up.score += max(b.score, -b.all.text)
			up.structure += b.structure
			up.teasers += b.teasers
		}
	}
}

func (b *box) scoreOwnText() {
	b.all, b.prose, b.score, b.structure, b.teasers = b.own, 0, 0, 0, 0
	a, own := b.node.DataAtom, b.own
	unlinked := own.text - own.links - own.near
	switch {
	case dom.HeadingLevel(a) > 0:
		b.score, b.structure = -2*own.links, 1
		if own.links > unlinked {
			b.teasers = 1
		}
	case 3*own.links > 2*own.text:
		b.score = -own.links
	case unlinked >= minSentence || dom.IsPre(a) || a == atom.Td:
		b.prose, b.score = unlinked, unlinked
	}
	if dom.IsPre(a) || a == atom.Dl || a == atom.Th || b.hint&toc != 0 {
		b.structure = 1
	}
}
