package maintext

import "github.com/weftcrawl/weft/shared/extract/dom"

// minCards is the fewest items in a list that is taken for the point of a listing, whatever the model says.
const minCards = 6

// keepItems sees to it that a listing names its items. In its largest list of cards, and in each list of which a third
// is kept, every item keeps its title and its price.
func (s mender) keepItems() {
	partlyKept := map[int32]bool{}
	for _, b := range s.blocks {
		if s.kept[b.box] {
			partlyKept[s.places[b.box].item] = true
		}
	}
	type size struct{ kept, cards, text int32 }
	sizes, titles := map[list]size{}, map[int32]int32{}
	var largest list
	for i := int32(1); int(i) < len(s.places); i++ {
		p := &s.places[i]
		if p.item != i || p.hints&threadNoise != 0 || p.links == 0 || p.blocks > maxItemBlocks {
			continue
		}
		titles[i] = s.titleOf(p)
		n := sizes[p.list]
		n.kept += count(partlyKept[i])
		if titles[i] > 0 && p.images+p.teasers+p.prices > 0 {
			n.cards, n.text = n.cards+1, n.text+min(p.text, 2*minProse)
		}
		sizes[p.list] = n
		if n.cards >= minCards && n.text > sizes[largest].text {
			largest = p.list
		}
	}
	for i, title := range titles {
		if p := &s.places[i]; title > 0 && (p.list == largest || 3*sizes[p.list].kept >= p.like) {
			s.kept[title] = true
			s.keepFirstPrice(s.blocksOf(p), p)
		}
	}
}

// maxItemBlocks bounds the work on lists inside lists. A larger item is a section of the page.
const maxItemBlocks = 200

func (s mender) blocksOf(p *place) []block {
	return s.blocks[p.first:min(int(p.first+p.blocks), len(s.blocks))]
}

// titleOf returns the box with an item's title, which is its first heading or else its longest link, or 0.
func (s mender) titleOf(item *place) (title int32) {
	var longest int32
	for _, b := range s.blocksOf(item) {
		box := &s.boxes[b.box]
		switch links := box.own.links + box.own.near; {
		case s.places[b.box].hints&threadNoise != 0:
		case dom.HeadingLevel(box.node.DataAtom) > 0 || dom.HeadingLevel(s.boxes[box.parent].node.DataAtom) > 0:
			return b.box
		case links > longest && b.copies < 3: // "Read more" is no title
			title, longest = b.box, links
		}
	}
	return title
}
