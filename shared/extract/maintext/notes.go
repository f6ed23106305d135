package maintext

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// maxMarker is the length of the longest footnote marker, such as "[note 12]".
const maxMarker = 9

func isMarker(text string) bool {
	return len(text) <= maxMarker && strings.ContainsAny(text, "0123456789*†‡[")
}

// keepFootnotes keeps the notes that the kept text refers to, wherever they stand.
func (s selection) keepFootnotes() {
	wanted := map[string]bool{}
	for _, marker := range s.markers {
		if s.kept[marker.box] {
			wanted[marker.text] = true
		}
	}
	for i := int32(0); int(i) < len(s.boxes) && len(wanted) > 0; i++ {
		b := &s.boxes[i]
		if a := b.node.DataAtom; !s.kept[i] && wanted[dom.Attr(b.node, "id")] && b.allHints&(headline|main|body) == 0 &&
			dom.HeadingLevel(a) == 0 && b.total.text < strongProse {
			s.keepShown(i)
			i = b.end - 1
		}
	}
}

// keepFigures keeps the pictures that stand in the kept text with nothing but a caption. A caption that was not kept
// for its own sake is left out of the plain text.
func (s selection) keepFigures() {
	for i := int32(1); int(i) < len(s.boxes); i++ {
		b := &s.boxes[i]
		switch {
		case s.kept[i] || !s.kept[b.parent]:
		case b.allHints&caption != 0 && b.allHints&headline == 0 && b.hint&threadNoise == 0 && s.isFigure(i):
			s.keepShown(i)
			dom.Aside.Set(b.node)
			fallthrough
		default:
			i = b.end - 1
		}
	}
}

// isFigure reports whether all the text of a box is in captions, none of which is kept yet.
func (s selection) isFigure(i int32) bool {
	captionEnd := i
	for c := i; c < s.boxes[i].end; c++ {
		b := &s.boxes[c]
		if b.hint&(caption|threadNoise) != 0 || b.node.DataAtom == atom.Figure && b.total.links == 0 {
			captionEnd = max(captionEnd, b.end)
		}
		if s.kept[c] && b.own.text > 0 || c >= captionEnd && b.own.text > 0 {
			return false
		}
	}
	return true
}

// keepShown keeps a box and all in it but menus and what is hidden.
func (s selection) keepShown(i int32) {
	s.kept[i] = true
	for c := i + 1; c < s.boxes[i].end; c++ {
		s.kept[c] = s.kept[s.boxes[c].parent] && s.boxes[c].hint&threadNoise == 0
	}
}
