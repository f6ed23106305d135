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
func (l *Layout) keepFootnotes(kept []bool) {
	wanted := map[string]bool{}
	for _, marker := range l.markers {
		if kept[marker.box] {
			wanted[marker.text] = true
		}
	}
	for i := int32(0); int(i) < len(l.boxes) && len(wanted) > 0; i++ {
		b := &l.boxes[i]
		if a := b.node.DataAtom; !kept[i] && wanted[dom.Attr(b.node, "id")] && b.allHints&(headline|main|body) == 0 &&
			dom.HeadingLevel(a) == 0 && b.total.text < strongProse {
			l.keepShown(kept, i)
			i = b.end - 1
		}
	}
}

// keepFigures keeps the pictures that stand in the kept text with nothing but a caption. A caption that was not kept
// for its own sake is left out of the plain text.
func (l *Layout) keepFigures(kept []bool) {
	for i := int32(1); int(i) < len(l.boxes); i++ {
		b := &l.boxes[i]
		switch {
		case kept[i] || !kept[b.parent]:
		case b.allHints&caption != 0 && b.allHints&headline == 0 && b.hint&threadNoise == 0 && l.isFigure(kept, i):
			l.keepShown(kept, i)
			dom.Aside.Set(b.node)
			fallthrough
		default:
			i = b.end - 1
		}
	}
}

// isFigure reports whether all the text of a box is in captions, none of which is kept yet.
func (l *Layout) isFigure(kept []bool, i int32) bool {
	captionEnd := i
	for c := i; c < l.boxes[i].end; c++ {
		b := &l.boxes[c]
		if b.hint&(caption|threadNoise) != 0 || b.node.DataAtom == atom.Figure && b.total.links == 0 {
			captionEnd = max(captionEnd, b.end)
		}
		if kept[c] && b.own.text > 0 || c >= captionEnd && b.own.text > 0 {
			return false
		}
	}
	return true
}

// keepShown keeps a box and all in it but menus and what is hidden.
func (l *Layout) keepShown(kept []bool, i int32) {
	kept[i] = true
	for c := i + 1; c < l.boxes[i].end; c++ {
		kept[c] = kept[l.boxes[c].parent] && l.boxes[c].hint&threadNoise == 0
	}
}
