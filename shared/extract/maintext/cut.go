package maintext

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A selection is a layout with the boxes that are kept.
type selection struct {
	*Layout
	kept []bool
}

// cut removes from the tree what is not kept. It returns the smallest box that holds the rest, and its amount of text.
func (s selection) cut() (root *html.Node, size int) {
	var top int32
	holds := make([]int32, len(s.boxes)) // the kept text in each box
	for i := len(s.boxes) - 1; i >= 0; i-- {
		holds[i] += s.boxes[i].own.text * count(s.kept[i])
		if i > 0 {
			holds[s.boxes[i].parent] += holds[i]
		}
	}
	for i := int32(0); int(i) < len(s.boxes) && !s.kept[top]; i++ {
		if holds[i] == holds[0] {
			top = i
		}
	}
	for i := top; i < s.boxes[top].end; i++ {
		switch b := &s.boxes[i]; {
		case s.kept[i]:
		case holds[i] == 0 && i > top:
			dom.Remove(b.node)
			i = b.end - 1
		case b.own.text > 0 || b.images > 0:
			s.removeOwn(b.node, i+1)
		}
	}
	return s.boxes[top].node, int(holds[0])
}

// removeOwn removes the text and pictures in n that are in no smaller box. next is the first box that it may meet,
// and it returns the first box after n.
func (s selection) removeOwn(n *html.Node, next int32) int32 {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case int(next) < len(s.boxes) && c == s.boxes[next].node:
			next = s.boxes[next].end
		case c.Type == html.TextNode || c.DataAtom == atom.Img:
			c.Type, c.DataAtom, c.Data = html.TextNode, 0, " "
		default:
			next = s.removeOwn(c, next)
		}
	}
	return next
}
