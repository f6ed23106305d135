package maintext

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A hint is what an element's name, role, class or id says of its contents.
type hint uint32

const (
	boilerplate   hint = 1 << iota // surrounds the content: menus, adverts, footers
	comment                        // readers' words, which are the content of a forum
	articleMeta                    // belongs to an article but is not its text: dates, captions
	hidden                         // is not shown
	toc                            // is a table of contents
	note                           // is a footnote or a warning, and so is content even in an aside
	caption                        // is a picture's caption or credit
	byline                         // names an author, as only articles do
	body                           // is the text of an article
	main                           // is the page's main part
	headline                       // is an h1
	person                         // names who wrote a post
	date                           // says when
	signature                      // follows each post of a writer, or describes the writer
	columnHeading                  // is a th
	cardPart                       // is a heading or has a picture
)

// hintOf returns an element's hints. cache holds those of the class attributes seen so far.
func hintOf(n *html.Node, cache map[string]hint) hint {
	if n.DataAtom == atom.Html || n.DataAtom == atom.Body {
		return 0
	}
	h := tagHint(n)
	for i := range n.Attr {
		switch value := n.Attr[i].Val; n.Attr[i].Key {
		case "class":
			known, ok := cache[value]
			if !ok {
				known = classHint(value)
				cache[value] = known
			}
			h |= known
		case "id":
			if idIsRole(n) {
				h |= nameHint(value)
			}
		case "role":
			h |= roleHints[value]
		case "itemprop":
			h |= propertyHints[value]
		case "hidden", "style":
			if hides(n.Attr[i]) && dom.Attr(n, "role") != "tabpanel" {
				h |= hidden
			}
		}
	}
	if h&note != 0 && n.DataAtom == atom.Aside || h&toc != 0 && n.DataAtom == atom.Nav {
		h &^= boilerplate
	}
	if isTablePart(n.DataAtom) || dom.HeadingLevel(n.DataAtom) > 1 && h&byline == 0 {
		h &^= articleMeta // a column of dates, or a "section-header"
	}
	return h &^ note
}

func tagHint(n *html.Node) hint {
	switch n.DataAtom {
	case atom.Nav, atom.Aside, atom.Dialog:
		return boilerplate
	case atom.Button:
		// A button that unfolds a section, and is a heading or has lines of its own, is that section's title.
		if !dom.HasAttr(n, "aria-expanded") || !holdsBlock(n) && dom.HeadingLevel(n.Parent.DataAtom) == 0 {
			return boilerplate
		}
	case atom.Footer:
		if n.Parent.DataAtom != atom.Blockquote {
			return boilerplate
		}
	case atom.Header:
		if n.Parent.DataAtom == atom.Body && !hasChild(n, atom.H1) {
			return boilerplate
		}
		if n.Parent.DataAtom != atom.Section || hasChild(n, atom.H1) { // else it has a section's heading
			return articleMeta
		}
	case atom.Figcaption:
		return articleMeta | caption
	case atom.Time:
		return articleMeta | date
	case atom.Th:
		return columnHeading
	case atom.Label:
		if n.Parent.DataAtom != atom.Li { // else it is an item of a checklist
			return articleMeta
		}
	case atom.H2, atom.H3, atom.H4, atom.H5:
		return cardPart
	case atom.Main:
		return main
	case atom.H1:
		return headline
	}
	return 0
}

func hasChild(n *html.Node, a atom.Atom) bool {
	for c := range n.ChildNodes() {
		if c.DataAtom == a {
			return true
		}
	}
	return false
}

func isTablePart(a atom.Atom) bool {
	return a == atom.Td || a == atom.Th || a == atom.Tr || a == atom.Tbody || a == atom.Thead || a == atom.Tfoot ||
		a == atom.Caption
}

func hides(a html.Attribute) bool {
	if a.Key == "hidden" {
		return a.Val != "until-found"
	}
	return strings.Contains(a.Val, "display:none") || strings.Contains(a.Val, "display: none") ||
		strings.Contains(a.Val, "visibility:hidden") || strings.Contains(a.Val, "visibility: hidden")
}

// idIsRole reports whether an element's id tells its part in the layout. In a
// manual an id is made from the heading, and "cookie-objects" is a chapter.
func idIsRole(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Ul, atom.Ol, atom.Form, atom.Table, atom.Td, atom.P, atom.Nav:
		return true
	case atom.Section:
		return dom.Attr(n, "class") != "" || hasChild(n, atom.Form)
	case atom.Div:
		// The classes that Docutils and DocBook give to the parts of a document.
		switch strings.TrimRight(dom.Attr(n, "class"), "12345") {
		case "section", "sect", "refsect", "refentry", "chapter", "appendix", "part", "table", "example":
			return false
		}
		return true
	}
	return false
}

var roleHints = map[string]hint{
	"navigation": boilerplate, "banner": boilerplate, "complementary": boilerplate, "contentinfo": boilerplate,
	"search": boilerplate, "menu": boilerplate, "menubar": boilerplate, "toolbar": boilerplate,
	"dialog": boilerplate, "alertdialog": boilerplate, "tooltip": boilerplate,
	"main": main, "note": note, "doc-footnote": note, "doc-endnotes": note, "doc-toc": toc,
}

var propertyHints = map[string]hint{
	"articleBody": body, "comment": comment, "author": articleMeta | person, "publisher": articleMeta,
	"datePublished": articleMeta, "dateModified": articleMeta, "caption": articleMeta | caption,
}
