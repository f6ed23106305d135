package dom

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Attr returns the value of an attribute, or "".
func Attr(n *html.Node, key string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == key {
			return n.Attr[i].Val
		}
	}
	return ""
}

// HasAttr reports whether an element has an attribute, even an empty one.
func HasAttr(n *html.Node, key string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
}

// Next returns the node after n in document order, or nil at the end of root.
func Next(n, root *html.Node) *html.Node {
	if n.FirstChild != nil {
		return n.FirstChild
	}
	return Skip(n, root)
}

// Skip is like Next, but passes over the children of n.
func Skip(n, root *html.Node) *html.Node {
	for ; n != root; n = n.Parent {
		if n.NextSibling != nil {
			return n.NextSibling
		}
	}
	return nil
}

// Shown yields n and the nodes after it in root, but none from inside an element that IsText rejects.
func Shown(n, root *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for n != nil && yield(n) {
			if IsText(n.DataAtom) {
				n = Next(n, root)
			} else {
				n = Skip(n, root)
			}
		}
	}
}

// ShowsSomething reports whether there is a word or a picture in root, from start on.
func ShowsSomething(start, root *html.Node) bool {
	for n := range Shown(start, root) {
		if n.DataAtom == atom.Img || n.Type == html.TextNode && IsWords(n) {
			return true
		}
	}
	return false
}

// Closest returns n or its nearest ancestor that is the element a, or nil.
func Closest(n *html.Node, a atom.Atom) *html.Node {
	for n != nil && n.DataAtom != a {
		n = n.Parent
	}
	return n
}

// IsBlock reports whether an element starts a new line.
func IsBlock(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center,
		atom.Dd, atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset,
		atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5,
		atom.H6, atom.Header, atom.Hgroup, atom.Hr, atom.Legend, atom.Li, atom.Listing, atom.Main,
		atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Plaintext, atom.Pre, atom.Section, atom.Summary,
		atom.Table, atom.Tbody, atom.Td, atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}

// IsPre reports whether an element keeps its white space.
func IsPre(a atom.Atom) bool {
	return a == atom.Pre || a == atom.Listing || a == atom.Xmp || a == atom.Plaintext
}

// IsText reports whether what is inside an element is text for a reader, and
// not code, a control or the fallback of an embedded object.
func IsText(a atom.Atom) bool {
	switch a {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg,
		atom.Iframe, atom.Noembed, atom.Noframes, atom.Object, atom.Applet, atom.Audio, atom.Video,
		atom.Canvas, atom.Select, atom.Datalist, atom.Textarea, atom.Annotation, atom.AnnotationXml, atom.Rp:
		return false
	}
	return true
}

// HeadingLevel returns 1 to 6 for h1 to h6, and 0 for other elements.
func HeadingLevel(a atom.Atom) int {
	switch a {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(a.String()[1] - '0')
	}
	return 0
}

// Remove takes an element and its contents out of the tree. A table cell, or a block that follows
// text, is replaced by an empty element, so that columns stay aligned and words stay apart.
func Remove(n *html.Node) {
	a := n.DataAtom
	if a == atom.Td || a == atom.Th || IsBlock(a) && IsWords(n.PrevSibling) {
		if a == atom.Hr {
			a = atom.Div
		}
		n.Parent.InsertBefore(&html.Node{Type: html.ElementNode, DataAtom: a, Data: a.String(), Attr: n.Attr}, n)
	}
	n.Parent.RemoveChild(n)
}

// IsWords reports whether n is an inline element, or text other than white space. n may be nil.
func IsWords(n *html.Node) bool {
	return n != nil && !IsBlock(n.DataAtom) && strings.TrimSpace(n.Data) != ""
}

// Contains reports whether n is root or lies inside it.
func Contains(root, n *html.Node) bool {
	for n != nil && n != root {
		n = n.Parent
	}
	return n != nil
}
