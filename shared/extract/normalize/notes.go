package normalize

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// admonition makes a block quote of a warning or a note, with its title in bold.
func admonition(n *html.Node) {
	switch n.DataAtom {
	case atom.Div, atom.Aside, atom.Section, atom.Details, atom.Blockquote:
	case atom.P:
		wrapChildren(n, atom.P)
	default:
		return
	}
	if dom.Whole.On(n) || isHidden(n) || n.Parent.DataAtom == atom.Blockquote && dom.Whole.On(n.Parent) && isOnlyChild(n) {
		return
	}
	// Asciidoctor lays the title and the text out in a table.
	if table := find(n, is(atom.Table)); table != nil && hasClass(n, "admonitionblock") {
		if icon := find(table, is(atom.I)); icon != nil && icon.FirstChild == nil {
			setChildren(icon, text(dom.Attr(icon, "title")))
			setAttr(rename(icon, atom.Div), "class", "title")
		}
		flattenTable(table)
	}
	if title := titleOf(n); title != nil && title.DataAtom != atom.Summary {
		title.Attr = nil
		embolden(rename(title, atom.Div))
	}
	removeAttrs(n, "role")
	dom.Whole.Set(rename(n, atom.Blockquote))
}

// titleOf returns the element around the first words of an admonition, if that is a title.
func titleOf(admonition *html.Node) *html.Node {
	first := find(admonition, func(n *html.Node) bool { return isWords(n) && dom.IsText(n.Parent.DataAtom) })
	for n := first; n != nil && n != admonition; n = n.Parent {
		if isHeading(n) || dom.ContainsAny(classOf(n), "title", "Title", "heading", "Heading") && n.DataAtom != atom.A {
			if _, brief := dom.Brief(n); brief {
				return n
			}
		}
	}
	return nil
}

// isShortNote reports whether an element with a common word for its class can be an admonition.
// A page about notes may give that class to the whole of its content.
func isShortNote(n *html.Node) bool {
	const longest = 3000
	nodes, size := 0, 0
	for c := range near(n) {
		switch c.DataAtom {
		case atom.H1, atom.Form, atom.Nav, atom.Article, atom.Button, atom.Time:
			return false
		}
		nodes, size = nodes+1, size+len(c.Data)
	}
	return nodes < nearNodes && size < longest && hasContent(n)
}

// noteReference raises a link to a footnote, which a style sheet would.
func noteReference(link *html.Node) {
	if link.DataAtom == atom.A && link.Parent.DataAtom != atom.Sup && find(link, is(atom.Sup)) == nil {
		wrapChildren(link, atom.Sup)
	}
}

// backlink drops a link that is only a sign, such as "↩" or "¶". One with the number of its note is plain text.
func backlink(link *html.Node) verdict {
	label, brief := dom.Brief(link)
	switch {
	case link.DataAtom != atom.A:
	case brief && (!strings.ContainsFunc(label, isAlphanumeric) && find(link, isPicture) == nil ||
		strings.HasPrefix(label, "↩")):
		return drop
	case strings.HasPrefix(dom.Attr(link, "href"), "#"):
		rename(link, atom.Span).Attr = nil
	}
	return enter
}

func isPicture(n *html.Node) bool {
	return n.DataAtom == atom.Img && !strings.Contains(dom.Attr(n, "src"), ".svg")
}

// joinNoteLabel puts the number of one of Docutils' footnotes in the note's first paragraph.
func joinNoteLabel(note *html.Node) {
	parts := elementsIn(note)
	if len(parts) < 2 || parts[0].DataAtom != atom.Span || !hasClass(parts[0], "label") {
		return
	}
	if hasClass(parts[1], "backrefs") {
		remove(parts[1])
	}
	if p := nextElement(parts[0]); p != nil && p.DataAtom == atom.P {
		remove(parts[0])
		p.InsertBefore(text(" "), p.FirstChild)
		p.InsertBefore(parts[0], p.FirstChild)
	}
}

// trimHeading removes the links that edit a section or give its address, and unlinks a heading that links to itself.
func trimHeading(heading *html.Node) {
	whole, _ := dom.Brief(heading)
	for _, link := range findAll(heading, is(atom.A)) {
		label, brief := dom.Brief(link)
		href := dom.Attr(link, "href")
		switch {
		case !brief || href == "" || link.Parent.DataAtom == atom.Sup || find(link, is(atom.Sup)) != nil ||
			strings.Contains(classOf(link), "footnote"):
		case label != whole && isHeadingTool(link, label):
			remove(link)
		case href[0] == '#' && len(href) > 1:
			rename(link, atom.Span).Attr = nil
		}
	}
}

func isHeadingTool(link *html.Node, label string) bool {
	switch strings.ToLower(strings.Trim(label, "[] ")) {
	case "edit", "edit source", "permalink":
		return true
	case "top", "link", "anchor":
		return strings.HasPrefix(dom.Attr(link, "href"), "#")
	}
	return strings.Contains(dom.Attr(link, "href"), "#") && (!strings.ContainsFunc(label, isAlphanumeric) ||
		dom.ContainsAny(classOf(link), "anchor", "permalink", "headerlink", "hash-link"))
}
