package normalize

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A test picks nodes.
type test func(*html.Node) bool

func is(a atom.Atom) test { return func(n *html.Node) bool { return n.DataAtom == a } }

// nearNodes bounds a search. The parts of a widget are near its start, and a page may nest widgets deeply.
const nearNodes = 256

// near yields root, which may be nil, and the first of the nodes in it.
func near(root *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for n, i := root, 0; n != nil && i < nearNodes && yield(n); i++ {
			n = dom.Next(n, root)
		}
	}
}

// find returns the first node near the start of root that passes a test, or nil.
func find(root *html.Node, ok test) *html.Node {
	for n := range near(root) {
		if ok(n) {
			return n
		}
	}
	return nil
}

func findAll(root *html.Node, ok test) (found []*html.Node) {
	for n := range near(root) {
		if ok(n) {
			found = append(found, n)
		}
	}
	return found
}

func elementsIn(parent *html.Node) (elements []*html.Node) {
	for n := range parent.ChildNodes() {
		if n.Type == html.ElementNode {
			elements = append(elements, n)
		}
	}
	return elements
}

// startOf bounds the reading of a string that many elements may ask for, such as their parent's class.
func startOf(s string) string {
	const most = 1000
	return s[:min(len(s), most)]
}

func classOf(n *html.Node) string { return startOf(dom.Attr(n, "class")) }

func hasClass(n *html.Node, names ...string) bool {
	for class := range strings.FieldsSeq(classOf(n)) {
		if slices.Contains(names, class) {
			return true
		}
	}
	return false
}

func isOnlyChild(n *html.Node) bool { return previousElement(n) == nil && nextElement(n) == nil }

// previousElement returns the element before n, or nil if there is none or text lies between them.
func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; isBlank(n); {
		n = n.PrevSibling
	}
	return asElement(n)
}

// nextElement returns the element after n, or nil if there is none or text lies between them.
func nextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; isBlank(n); {
		n = n.NextSibling
	}
	return asElement(n)
}

func asElement(n *html.Node) *html.Node {
	if n == nil || n.Type != html.ElementNode {
		return nil
	}
	return n
}

func isBlank(n *html.Node) bool {
	return n != nil && n.Type == html.TextNode && strings.TrimSpace(startOf(n.Data)) == ""
}

func isWords(n *html.Node) bool { return n != nil && n.Type == html.TextNode && !isBlank(n) }

func element(a atom.Atom, children ...*html.Node) *html.Node {
	n := rename(&html.Node{Type: html.ElementNode}, a)
	setChildren(n, children...)
	return n
}

func text(s string) *html.Node { return &html.Node{Type: html.TextNode, Data: s} }

func clone(n *html.Node) *html.Node {
	copied := &html.Node{Type: n.Type, DataAtom: n.DataAtom, Data: n.Data, Namespace: n.Namespace, Attr: n.Attr}
	for c := range n.ChildNodes() {
		copied.AppendChild(clone(c))
	}
	return copied
}

func rename(n *html.Node, a atom.Atom) *html.Node {
	n.DataAtom, n.Data, n.Namespace = a, a.String(), ""
	return n
}

// setAttr copies the attributes, which the parser shares between the copies of an element.
func setAttr(n *html.Node, key, value string) {
	removeAttrs(n, key)
	n.Attr = append(n.Attr, html.Attribute{Key: key, Val: value})
}

func removeAttrs(n *html.Node, keys ...string) {
	n.Attr = slices.DeleteFunc(slices.Clone(n.Attr), func(a html.Attribute) bool { return slices.Contains(keys, a.Key) })
}

// remove takes a node out of its tree, if it is in one.
func remove(n *html.Node) {
	if n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
}

func takeChildren(n *html.Node) []*html.Node {
	children := slices.Collect(n.ChildNodes())
	for _, c := range children {
		n.RemoveChild(c)
	}
	return children
}

func setChildren(n *html.Node, children ...*html.Node) {
	for n.FirstChild != nil {
		n.RemoveChild(n.FirstChild)
	}
	for _, c := range children {
		remove(c)
		n.AppendChild(c)
	}
}

func wrapChildren(n *html.Node, a atom.Atom) { setChildren(n, element(a, takeChildren(n)...)) }

func insertAfter(n *html.Node, nodes ...*html.Node) {
	for _, next := range nodes {
		remove(next)
		n.Parent.InsertBefore(next, n.NextSibling)
		n = next
	}
}
