package maintext

import (
	"iter"
	"math/bits"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// Levels is how many values a feature can have.
const Levels = 64

// A row holds the features of one block. A model knows them by position, so any change needs a new model.
type row []byte

func (r *row) level(n int32) { *r = append(*r, byte(min(max(n, 0), Levels-1))) }

func (r *row) flags(all ...bool) {
	for _, flag := range all {
		r.level(count(flag))
	}
}

// sizes adds amounts on a logarithmic scale, with four levels to each doubling.
func (r *row) sizes(all ...int32) {
	for _, n := range all {
		doublings := int32(max(bits.Len32(uint32(max(n, 0)))-3, 0))
		r.level(4*doublings + n>>doublings)
	}
}

func (r *row) share(part, whole int32) {
	r.level(int32(int64(part) * (Levels - 1) / int64(max(whole, 1))))
}

func (r *row) weights(all ...int32) {
	for _, weight := range all {
		r.level(Levels/2 + weight*6/Unit)
	}
}

func (r *row) tally(t *tally) {
	r.sizes(t.text, t.blocks, t.text/max(t.blocks, 1), t.images, t.controls, t.prices)
	r.share(t.links, t.text)
	r.share(t.prose, t.text)
	r.share(t.copies, t.blocks)
	r.share(t.years, t.blocks)
	r.share(t.article, t.text)
}

// rows yields the features of each block. A row is valid until the next.
func (s *survey) rows() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		// before[i] sums the blocks before block i.
		before := make([]tally, len(s.blocks)+1)
		for i := range s.blocks {
			before[i+1] = s.tallyOf(&s.blocks[i])
			before[i+1].add(&before[i])
		}
		var r row
		heading := -1
		for i := range s.blocks {
			r = r[:0]
			s.addText(&r, i)
			s.addPlace(&r, i)
			s.addFlow(&r, i, heading, before)
			s.addPage(&r)
			if !yield(i, r) {
				return
			}
			if dom.HeadingLevel(s.boxes[s.blocks[i].box].node.DataAtom) > 0 {
				heading = i
			}
		}
	}
}

// addText describes the block itself.
func (s *survey) addText(r *row, i int) {
	b := &s.blocks[i]
	own, a := s.boxes[b.box].own, s.boxes[b.box].node.DataAtom
	r.sizes(own.text, b.stops, b.commas, b.copies, b.earlier, int32(dom.HeadingLevel(a)))
	for _, part := range []int32{own.links, own.external, own.near, b.digits, 4 * b.capitals} {
		r.share(part, own.text)
	}
	r.flags(b.endsSentence, b.price, b.year, b.title, b.description, i == s.headline, s.article[b.box], s.chapter[b.box])
	r.flags(a == atom.P, a == atom.Div, a == atom.Li, isTablePart(a), dom.IsPre(a), a == atom.Time, !dom.IsBlock(a))
	r.weights(b.words)
	r.tally(b.peers)
}

// addPlace describes the boxes around the block.
func (s *survey) addPlace(r *row, i int) {
	p, page := &s.places[s.blocks[i].box], &s.places[0]
	for _, h := range []hint{boilerplate, comment, articleMeta, hidden, toc, body, main, person, signature, caption} {
		r.flags(p.hints&h != 0)
	}
	for bit := range landmarks {
		r.flags(p.inside>>bit&1 != 0)
	}
	parent := &s.places[p.larger]
	r.weights(p.names/2, p.names-parent.names, p.names-s.places[parent.larger].names, 2*p.worst, 2*p.best)
	r.sizes(p.like, parent.like)
	for _, around := range s.around(p) {
		r.tally(&around.tally)
		r.share(around.prose, page.prose)
	}
	item := &s.places[p.item]
	r.tally(&item.tally)
	r.sizes(item.like, item.rank, int32(i)-item.first, item.first+item.blocks-int32(i), item.teasers)
	r.share(item.likeText, page.text)
	for _, shared := range []int32{p.withTitle, p.withDescription} {
		r.share(s.places[shared].text, page.text)
		r.share(s.places[shared].prose, page.prose)
	}
}

// around returns ancestors of a place at three scales.
func (s *survey) around(p *place) (around [3]*place) {
	for i, blocks := range []int32{2, 8, 40} {
		p = &s.places[p.larger]
		for p.blocks < blocks && p != &s.places[0] {
			p = &s.places[p.larger]
		}
		around[i] = p
	}
	return around
}

// addFlow describes what comes before and after the block.
func (s *survey) addFlow(r *row, i, heading int, before []tally) {
	last := len(s.blocks)
	for _, j := range []int{i - 1, i + 1} {
		b := &s.blocks[min(max(j, 0), last-1)]
		own := s.boxes[b.box].own
		r.sizes(own.text, int32(dom.HeadingLevel(s.boxes[b.box].node.DataAtom)))
		r.share(own.links, own.text)
		r.flags(s.article[b.box])
		r.weights(b.words)
	}
	for _, span := range [][2]int{{max(i-6, 0), i}, {i + 1, min(i+7, last)}} {
		from, to := &before[span[0]], &before[span[1]]
		r.sizes(to.prose-from.prose, to.article-from.article)
		r.share(to.links-from.links, to.text-from.text)
	}
	r.share(before[i].text, before[last].text)
	r.share(before[i].prose, before[last].prose)
	r.share(before[i].article, before[last].article)
	top := max(s.headline, 0)
	r.sizes(int32(i-top), int32(top-i), before[i].prose-before[top].prose, before[last].prose-before[i+1].prose)
	var above block
	if heading >= 0 {
		above = s.blocks[heading]
	}
	r.weights(above.words)
	r.sizes(int32(i-heading), int32(dom.HeadingLevel(s.boxes[above.box].node.DataAtom)))
}

func (s *survey) addPage(r *row) {
	page := &s.places[0]
	r.sizes(page.prose, page.article, page.chapter)
	best := slices.Max(s.types[:])
	for _, score := range s.types {
		r.weights(score - best + 5*Unit)
	}
}
