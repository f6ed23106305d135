package maintext

import (
	"cmp"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A mender corrects the model's choice of boxes.
type mender struct {
	*survey
	kept []bool
}

// mend adds what a reader expects of each type of page, and what the model cannot see from one block.
func (s mender) mend(kind Type) {
	switch kind {
	case Forum:
		s.keepDescribed()
		s.keepPosters()
	case Listing:
		s.keepItems()
		s.dropTwins()
	case Product:
		s.keepDescribed()
		if s.headline >= 0 {
			near := s.blocks[s.headline:min(s.headline+priceReach, len(s.blocks))]
			s.keepFirstPrice(near, &s.places[near[0].box])
		}
		s.dropTwins()
	case Other:
		s.dropTwins()
	}
	s.matchHeadings(kind)
}

// keepDescribed keeps the paragraph that the page's description quotes, and those that go on from it. That is a
// thread's opening post, or what a shop says of its product.
func (s mender) keepDescribed() {
	rest := s.blocks[s.headline+1:]
	first := slices.IndexFunc(rest, func(b block) bool { return b.description && s.places[b.box].hints&threadNoise == 0 })
	if first < 0 {
		return
	}
	parent := s.boxes[rest[first].box].parent
	for _, b := range rest[first:] {
		if b.peers != rest[first].peers || s.boxes[b.box].parent != parent {
			return
		}
		s.kept[b.box] = true
	}
}

// keepPosters gives each kept post its writer's name and its date, and no signature.
func (s mender) keepPosters() {
	posts := map[int32]bool{}
	for _, b := range s.blocks {
		switch hints := s.places[b.box].hints; {
		case s.boxes[b.box].hint&signature != 0 || hints&signature != 0 && b.copies > 1:
			s.kept[b.box] = false
		case b.copies >= 3 && s.boxes[b.box].own.links == s.boxes[b.box].own.text && hints&(person|date) == 0:
			s.kept[b.box] = false // "Reply" or "Quote"
		case s.kept[b.box] && hints&(person|date) == 0:
			posts[s.places[b.box].post] = true
		}
	}
	delete(posts, 0)
	named, dated := map[int32]bool{}, map[int32]bool{}
	for _, b := range s.blocks {
		p := &s.places[b.box]
		if !posts[p.post] || p.hints&(hidden|signature) != 0 || s.boxes[b.box].own.text > minSentence {
			continue
		}
		switch isDate := p.hints&date != 0 || b.year && p.hints&person == 0; {
		case isDate && !dated[p.post]:
			s.kept[b.box], dated[p.post] = true, true
		case !isDate && !named[p.post] && p.hints&person != 0 && s.boxes[b.box].own.text > 2:
			s.kept[b.box], named[p.post] = true, true
		}
	}
}

// priceReach is how many blocks after the headline a product's price may stand.
const priceReach = 25

// keepFirstPrice keeps the first price among some blocks, and any that follow it at once, as one that is struck out
// does. It passes over those that are more hidden than the thing that they are the price of.
func (s mender) keepFirstPrice(blocks []block, of *place) {
	isPrice := func(b block) bool { return b.price && s.places[b.box].hints&^of.hints&threadNoise == 0 }
	for i := slices.IndexFunc(blocks, isPrice); 0 <= i && i < len(blocks) && isPrice(blocks[i]); i++ {
		s.kept[blocks[i].box] = true
	}
}

// dropTwins drops the second copy of a block that a page has twice, for wide and for narrow screens.
func (s mender) dropTwins() {
	first := map[string]int{}
	for i, b := range s.blocks {
		box := &s.boxes[b.box]
		a := box.node.DataAtom
		if !s.kept[b.box] || b.copies == 1 || s.places[b.box].inGrid || a == atom.Td || dom.IsPre(a) {
			continue
		}
		// The items of a list may well say the same, each of itself.
		at, seen := first[b.text]
		sameItem := s.places[b.box].item == s.places[s.blocks[at].box].item
		// A sentence that a text only repeats stands far from the first, and between blocks that are no copies.
		inCopy := seen && (i-at <= 4 || s.blocks[i-1].earlier > 0 || s.blocks[min(i+1, len(s.blocks)-1)].earlier > 0)
		switch {
		case inCopy && sameItem && (box.own.text >= minSentence || dom.HeadingLevel(a) > 0 && i-at <= 4),
			inCopy && box.own.text >= 2*minSentence && b.copies <= 3:
			s.kept[b.box] = false
		default:
			first[b.text] = i
		}
	}
}

// matchHeadings keeps a heading if the block under it is kept, and drops it if all that it heads is dropped.
func (s mender) matchHeadings(kind Type) {
	// next is the level of the next kept block: 0 at the page's end, and 7 for one that is no heading.
	next, nextIsKept, dropped := 0, false, false
	for _, b := range slices.Backward(s.blocks) {
		box := &s.boxes[b.box]
		level := dom.HeadingLevel(box.node.DataAtom)
		switch {
		case level < 2 || box.own.links > 0:
		case next <= level && dropped && kind != Listing:
			s.kept[b.box] = false
		case next > level && nextIsKept && s.places[b.box].hints&chapterNoise == 0:
			s.kept[b.box] = true
		}
		nextIsKept, dropped = s.kept[b.box], dropped || !s.kept[b.box]
		if s.kept[b.box] {
			next, dropped = cmp.Or(level, 7), false
		}
	}
}
