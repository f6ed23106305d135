package office

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A format is the set of properties of a run of text that change what it says.
type format uint8

const (
	superscript format = 1 << iota
	subscript
	struck
	bold
	italic
	code
	hidden
	symbolFont
)

// formatElements has the element for each of the first formats, from the outermost.
var formatElements = [...]atom.Atom{atom.Sup, atom.Sub, atom.Del, atom.B, atom.I, atom.Code}

// A restyle is what a style says of a format. What it neither sets nor clears is inherited.
type restyle struct{ set, clear format }

func (r restyle) apply(f format) format { return f&^r.clear | r.set }

// turn sets or clears a part of the format.
func (r *restyle) turn(f format, on bool) {
	if on {
		r.set |= f
	} else {
		r.clear |= f
	}
}

// node makes an element that is in no tree yet.
func (b *budget) node(a atom.Atom) *html.Node {
	b.spend(nodeCost)
	return &html.Node{Type: html.ElementNode, DataAtom: a, Data: a.String()}
}

// add appends a new element to parent.
func (b *budget) add(parent *html.Node, a atom.Atom) *html.Node {
	n := b.node(a)
	if b.err == nil {
		parent.AppendChild(n)
	}
	return n
}

// extend returns the last child of parent if it is the element a, and else adds one.
func (b *budget) extend(parent *html.Node, a atom.Atom) *html.Node {
	if last := parent.LastChild; last != nil && last.DataAtom == a {
		return last
	}
	return b.add(parent, a)
}

func (b *budget) setAttr(n *html.Node, key, value string) {
	if b.spend(attributeCost) {
		n.Attr = append(n.Attr, html.Attribute{Key: key, Val: value})
	}
}

// write appends a run of text. Runs that touch share their elements, as editors split even a number into runs.
func (b *budget) write(parent *html.Node, text string, f format) {
	if text == "" || f&hidden != 0 || !b.spend(nodeCost+textCost*len(text)) {
		return
	}
	if f&symbolFont != 0 {
		text = strings.Map(fromSymbolFont, text)
	}
	for i, a := range formatElements {
		if f&(1<<i) != 0 {
			parent = b.extend(parent, a)
		}
	}
	parent.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}

// isLink reports whether an address leads out of the document.
func isLink(href string) bool { return href != "" && href[0] != '#' }

// link returns the node in parent that takes the text of a link, which is parent itself if href is no link.
func (b *budget) link(parent *html.Node, href string) *html.Node {
	if !isLink(href) {
		return parent
	}
	if last := parent.LastChild; last != nil && last.DataAtom == atom.A && dom.Attr(last, "href") == href {
		return last
	}
	a := b.add(parent, atom.A)
	b.spend(linkCost + textCost*len(href))
	b.setAttr(a, "href", href)
	return a
}

// cell adds a cell to a row. A cell that a merged one above it covers is written as an empty one.
func (b *budget) cell(row *html.Node, header bool, columns int) *html.Node {
	const widest = 100
	a := atom.Td
	if header {
		a = atom.Th
	}
	cell := b.add(row, a)
	if columns > 1 && b.spend(3*textCost*min(columns, widest)) {
		b.setAttr(cell, "colspan", strconv.Itoa(columns))
	}
	return cell
}

// dropIfBlank removes a row of a table that shows nothing.
func dropIfBlank(row *html.Node) {
	if row.Parent != nil && isBlank(row) {
		row.Parent.RemoveChild(row)
	}
}

// moveChildren appends the children of from to another node.
func moveChildren(to, from *html.Node) {
	for c := from.FirstChild; c != nil; c = from.FirstChild {
		from.RemoveChild(c)
		to.AppendChild(c)
	}
}

func isBlank(n *html.Node) bool { return !dom.ShowsSomething(n.FirstChild, n) }
