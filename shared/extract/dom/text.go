package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A look at a label or at a neighbour is bounded, so that one for each element of a page takes linear time.
const (
	briefNodes = 48
	briefBytes = 400
)

// Brief returns the trimmed text of a small element, such as a label. ok is false if the element is not small.
func Brief(root *html.Node) (text string, ok bool) {
	nodes := 0
	for n := range Shown(root, root) {
		nodes++
		if nodes > briefNodes || len(text)+len(n.Data) > briefBytes {
			return "", false
		}
		if n.Type == html.TextNode {
			text += n.Data
		}
	}
	return strings.TrimSpace(text), true
}

// TextAfter returns the first piece of text that follows an element closely on its line, or "".
func TextAfter(n *html.Node) string {
	entering := false
	for range briefNodes {
		switch {
		case entering && n.FirstChild != nil && IsText(n.DataAtom):
			n = n.FirstChild
		case n.NextSibling != nil:
			n, entering = n.NextSibling, true
		default:
			n, entering = n.Parent, false
		}
		if n == nil || IsBlock(n.DataAtom) || n.DataAtom == atom.Br {
			break
		}
		if n.Type == html.TextNode && n.Data != "" {
			return n.Data
		}
	}
	return ""
}
