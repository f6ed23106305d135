package maintext

import (
	"hash/maphash"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A place describes where a box lies.
type place struct {
	tally
	first  int32  // its first block
	hints  hint   // its own and its ancestors'
	inside uint16 // bit i is set if it is in landmarks[i]
	inGrid bool   // it is in a table that has column headings, and so holds data

	list       list
	like, rank int32 // how many boxes with text its list has, and how many of them come before it
	likeText   int32 // the text in them

	// Each of these is the nearest such box around it, or 0.
	larger          int32 // has more text
	item            int32 // is one of three or more alike, each of several blocks
	post            int32 // is one of several alike, and names its writer
	withTitle       int32 // holds the headline
	withDescription int32 // holds the description

	name, names int32 // the model's weight of its name, and the sum with its ancestors'
	worst, best int32 // the extremes among those weights
}

// A list is the children of one box that have one shape.
type list struct {
	parent int32
	shape  uint64
}

var landmarks = [...]atom.Atom{
	atom.Article, atom.Header, atom.Footer, atom.Aside, atom.Nav, atom.Form, atom.Li, atom.Table, atom.Blockquote,
	atom.Figure, atom.Details, atom.Dl, atom.A, atom.Button,
}

var seed = maphash.MakeSeed()

// shapeOf returns a hash of an element's tag and first class, which the items of a list share.
func shapeOf(n *html.Node) uint64 {
	class, _, _ := strings.Cut(strings.TrimSpace(dom.Attr(n, "class")), " ")
	return maphash.String(seed, strings.TrimRight(class, "0123456789")) + uint64(n.DataAtom)
}

func (s *survey) findLists() {
	type size struct{ boxes, text int32 }
	sizes := make(map[list]size, len(s.boxes))
	for i := 1; i < len(s.boxes); i++ {
		if p := &s.places[i]; p.text > 0 {
			p.list = list{s.boxes[i].parent, shapeOf(s.boxes[i].node)}
			n := sizes[p.list]
			p.rank, sizes[p.list] = n.boxes, size{n.boxes + 1, n.text + p.text}
		}
	}
	for i := 1; i < len(s.boxes); i++ {
		n := sizes[s.places[i].list]
		s.places[i].like, s.places[i].likeText = n.boxes, n.text
	}
}

// locate fills in what each place takes from its ancestors.
func (s *survey) locate(m *Model) {
	var title, description int32
	if s.headline >= 0 {
		title = s.blocks[s.headline].box
	}
	if i := slices.IndexFunc(s.blocks, func(b block) bool { return b.description }); i >= 0 {
		description = s.blocks[i].box
	}
	nearest := func(is bool, i, outer int32) int32 {
		if is {
			return i
		}
		return outer
	}
	for i := int32(1); int(i) < len(s.boxes); i++ {
		b, p := &s.boxes[i], &s.places[i]
		up := &s.places[b.parent]
		p.hints, p.inside, p.inGrid = up.hints|b.hint, up.inside, up.inGrid || isGrid(&s.boxes[b.parent])
		if p.text == 0 {
			continue
		}
		if bit := slices.Index(landmarks[:], b.node.DataAtom); bit >= 0 {
			p.inside |= 1 << bit
		}
		// A list inside an item, such as a card's labels, is part of that item unless it is most of it.
		isItem := p.like >= 3 && p.blocks > 1 && (up.item == 0 || p.likeText > s.places[up.item].text*2/3)
		isArticle := b.node.DataAtom == atom.Article
		isPost := b.allHints&person != 0 && p.hints&person == 0 && p.blocks > 2 &&
			(p.like > max(s.places[up.post].like, 1) || p.prose > 0 && p.like > 2 || up.post == 0 && isArticle)
		p.larger = nearest(up.text > p.text, b.parent, up.larger)
		p.item, p.post = nearest(isItem, i, up.item), nearest(isPost, i, up.post)
		p.withTitle = nearest(i <= title && title < b.end, i, up.withTitle)
		p.withDescription = nearest(i <= description && description < b.end, i, up.withDescription)
		for word := range NameWords(b.node) {
			p.name += m.Names[string(word)]
		}
		p.names, p.worst, p.best = up.names+p.name, min(up.worst, p.name), max(up.best, p.name)
	}
}

func isGrid(b *box) bool {
	return b.node.DataAtom == atom.Table && b.allHints&(columnHeading|person|headline) == columnHeading
}

func (s *survey) findPeers() {
	peers := map[uint64]*tally{}
	for i := range s.blocks {
		b := &s.blocks[i]
		for at, steps := b.box, 0; at > 0 && steps < 3; at, steps = s.boxes[at].parent, steps+1 {
			b.path = b.path*31 + s.places[at].list.shape
		}
		if peers[b.path] == nil {
			peers[b.path] = new(tally)
		}
		t := s.tallyOf(b)
		b.peers = peers[b.path]
		b.peers.add(&t)
	}
}
