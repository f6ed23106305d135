package rules

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// cut applies remove and stop_at to the tree, and returns what select picks of
// the rest. All three match the page as it came, so none changes another's meaning.
func (r *run) cut(root *html.Node) *html.Node {
	picked := slices.Collect(r.find(r.selects, root, false))
	removed := slices.Collect(r.find(r.remove, root, false))
	for marker := range r.find(r.stopAt, root, false) {
		endBefore(marker)
		break
	}
	for _, n := range removed {
		if n.Parent != nil {
			dom.Remove(n)
		}
	}
	if r.selects == nil {
		return nil
	}
	picked = slices.DeleteFunc(picked, func(n *html.Node) bool { return !dom.Contains(root, n) })
	if !slices.ContainsFunc(picked, func(n *html.Node) bool { return dom.ShowsSomething(n, n) }) {
		r.warn(SelectMatchedNothing)
		return nil
	}
	return gather(picked)
}

// endBefore removes an element and all that follows it in the page.
func endBefore(marker *html.Node) {
	for n := marker; n.Parent != nil; n = n.Parent {
		for n.NextSibling != nil {
			n.Parent.RemoveChild(n.NextSibling)
		}
	}
	marker.Parent.RemoveChild(marker)
}

// gather moves elements into a new tree, each in a parent in which it is valid.
// Rows of one table, and items of one list, stay together.
func gather(picked []*html.Node) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	var from, wrapper *html.Node
	for _, n := range picked {
		kind, parent := wrapperOf(n), n.Parent
		if kind == atom.Div || parent != from || wrapper.DataAtom != kind {
			// The parent's class may name the language of a code block.
			from, wrapper = parent, &html.Node{Type: html.ElementNode, DataAtom: kind, Data: kind.String(),
				Attr: parent.Attr}
			root.AppendChild(wrapper)
		}
		if a := n.DataAtom; a == atom.Td || a == atom.Th || a == atom.Caption {
			n.DataAtom, n.Data = atom.Div, "div"
		}
		parent.RemoveChild(n)
		wrapper.AppendChild(n)
	}
	return root
}

func wrapperOf(n *html.Node) atom.Atom {
	switch n.DataAtom {
	case atom.Tr, atom.Thead, atom.Tbody, atom.Tfoot:
		return atom.Table
	case atom.Dt, atom.Dd:
		return atom.Dl
	case atom.Li:
		if n.Parent.DataAtom == atom.Ol {
			return atom.Ol
		}
		return atom.Ul
	}
	return atom.Div
}
