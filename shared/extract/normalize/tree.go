package normalize

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A test picks nodes.
type test func(*html.Node) bool

func is(a atom.Atom) test { return func(n *html.Node) bool { return n.DataAtom == a } }

// find returns the first node in root that passes a test, or nil. root may be that node, or nil.
func find(root *html.Node, ok test) *html.Node {
	for n := root; n != nil; n = dom.Next(n, root) {
		if ok(n) {
			return n
		}
	}
	return nil
}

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
	return n != nil && n.Type == html.TextNode && strings.TrimSpace(n.Data) == ""
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func element(a atom.Atom, children ...*html.Node) *html.Node {
	n := rename(&html.Node{Type: html.ElementNode}, a)
	setChildren(n, children...)
	return n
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

func insertAfter(n *html.Node, nodes ...*html.Node) {
	for _, next := range nodes {
		remove(next)
		n.Parent.InsertBefore(next, n.NextSibling)
		n = next
	}
}
