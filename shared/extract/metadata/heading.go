package metadata

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// maxHeadline is the most bytes in a headline. An unclosed h1 holds more.
const maxHeadline = 300

// A heading is an h1, h2 or h3 as a reader sees it.
type heading struct {
	node *html.Node
	text string
	logo bool
	// hasNotation is true if text lacks a meaning that the markup has, as with an exponent.
	hasNotation bool
}

func readHeading(root *html.Node) heading {
	h := heading{node: root, logo: isLogo(root) || isLogo(root.Parent)}
	var text strings.Builder
	for n, left := root.FirstChild, maxHeadline; n != nil; left-- {
		switch {
		case left == 0 || text.Len()+len(n.Data) > 8*maxLine:
			return heading{}
		case n.Type == html.TextNode:
			text.WriteString(n.Data)
		case isHidden(n) || isControl(n):
			n = dom.Skip(n, root)
			continue
		case n.DataAtom == atom.Br || dom.IsBlock(n.DataAtom) || n.PrevSibling != nil && n.PrevSibling.DataAtom != 0:
			text.WriteByte(' ')
		}
		switch n.DataAtom {
		case atom.Sup, atom.Sub, atom.Math, atom.S, atom.Del, atom.Strike, atom.Rt:
			h.hasNotation = true
		}
		h.logo = h.logo || n.DataAtom == atom.A && isLogo(n)
		n = dom.Next(n, root)
	}
	if h.text = strings.Trim(Line(strings.ReplaceAll(text.String(), "\u00ad", "")), " ¶§🔗\u200b"); len(h.text) > maxHeadline {
		return heading{}
	}
	return h
}

// isLogo reports whether an element is marked as the site's name, or is a link to the home page.
func isLogo(n *html.Node) bool {
	href := dom.Attr(n, "href")
	_, afterScheme, absolute := strings.Cut(strings.TrimSuffix(href, "/"), "//")
	return href == "/" || absolute && !strings.ContainsAny(afterScheme, "/?#") || dom.Attr(n, "rel") == "home" ||
		n.DataAtom != atom.Body && dom.ContainsAny(namesOf(n), "logo", "site-title", "site-name", "sitename", "blog-title")
}

// isControl reports whether an element in a heading is a button, a permalink or a link to edit.
func isControl(n *html.Node) bool {
	if c := n.FirstChild; n.DataAtom == atom.A && c != nil && c == n.LastChild && c.Type == html.TextNode {
		return letters(c.Data) == ""
	}
	return n.DataAtom == atom.Button || dom.ContainsAny(namesOf(n), "editsection", "headerlink", "badge", "material-icons")
}
