package maintext

import (
	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A tally sums up the blocks in a part of the page.
type tally struct {
	text, links, prose, blocks, teasers, images, controls, prices, years, copies int32
	// These count the bytes of text that each reading keeps.
	article, chapter int32
}

func (t *tally) add(u *tally) {
	*t = tally{
		t.text + u.text, t.links + u.links, t.prose + u.prose, t.blocks + u.blocks,
		t.teasers + u.teasers, t.images + u.images, t.controls + u.controls, t.prices + u.prices, t.years + u.years,
		t.copies + u.copies, t.article + u.article, t.chapter + u.chapter,
	}
}

// A survey is what the model is told of a page.
type survey struct {
	boxes            []box
	places           []place
	blocks           []block
	article, chapter []bool // the readings
	types            TypeScores
	headline         int // the block that is the headline, or -1
}

func (l *Layout) survey(m *Model, types TypeScores) *survey {
	s := &survey{
		boxes: l.boxes, places: make([]place, len(l.boxes)), blocks: l.blocks(), types: types,
		article: read(l.boxes, articleNoise), chapter: read(l.boxes, threadNoise),
	}
	s.describeBlocks(m, l.page)
	s.sumUp()
	s.findLists()
	s.locate(m)
	s.findPeers()
	return s
}

// sumUp fills in each place's tally, from the leaves up.
func (s *survey) sumUp() {
	for i := range s.places {
		s.places[i].first = int32(len(s.blocks))
		s.places[i].images, s.places[i].controls = s.boxes[i].images, s.boxes[i].controls
	}
	for i := range s.blocks {
		t := s.tallyOf(&s.blocks[i])
		s.places[s.blocks[i].box].add(&t)
		s.places[s.blocks[i].box].first = int32(i)
	}
	for i := len(s.boxes) - 1; i > 0; i-- {
		up := &s.places[s.boxes[i].parent]
		up.add(&s.places[i].tally)
		up.first = min(up.first, s.places[i].first)
	}
}

func (s *survey) tallyOf(b *block) tally {
	own := s.boxes[b.box].own
	t := tally{
		text: own.text, links: own.links + own.near, blocks: 1, prices: count(b.price), copies: count(b.copies > 1),
		years: count(b.year && own.text < 2*minSentence), article: own.text * count(s.article[b.box]),
		chapter: own.text * count(s.chapter[b.box]),
	}
	if t.text-t.links >= 2*minSentence {
		t.prose = t.text - t.links
	}
	if dom.HeadingLevel(s.boxes[b.box].node.DataAtom) > 0 {
		t.teasers = count(2*t.links > t.text)
	}
	return t
}

func count(yes bool) int32 {
	if yes {
		return 1
	}
	return 0
}
