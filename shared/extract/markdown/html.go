package markdown

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// HTML renders a tree as well-formed HTML with absolute URLs. Only elements and
// attributes that carry structure are written, so none can run or style anything.
func HTML(root *html.Node, resolve Resolver) (string, error) {
	// A part of a table cannot stand alone.
	switch root.DataAtom {
	case atom.Tr, atom.Tbody, atom.Thead, atom.Tfoot:
		return finish(append(appendNode([]byte("<table>"), root, resolve), "</table>"...))
	case atom.Td, atom.Th, atom.Li, atom.Dd:
		return finish(appendChildren(nil, root, resolve))
	}
	return finish(appendNode(nil, root, resolve))
}

func finish(out []byte) (string, error) {
	if len(out) > maxOutput {
		return "", errTooLarge
	}
	return strings.TrimSpace(string(out)), nil
}

func appendChildren(out []byte, n *html.Node, resolve Resolver) []byte {
	for c := n.FirstChild; c != nil && len(out) <= maxOutput; c = c.NextSibling {
		out = appendNode(out, c, resolve)
	}
	return out
}

func appendNode(out []byte, n *html.Node, resolve Resolver) []byte {
	if n.Type == html.TextNode {
		return appendHTMLText(out, Clean(n.Data))
	}
	if !dom.IsText(n.DataAtom) {
		return out
	}
	switch n.DataAtom {
	case atom.Math:
		tex, _ := formula(n)
		return appendHTMLText(out, tex)
	case atom.Input:
		return append(out, checkbox(n)...)
	}
	a := safeElement(n.DataAtom)
	switch a {
	case 0:
		return appendChildren(out, n, resolve)
	case atom.Br, atom.Hr:
		return append(out, "<"+a.String()+">"...)
	case atom.Img:
		if src, ok := imageSource(n, resolve); ok {
			out = appendAttr(append(out, "<img"...), "src", src)
			out = append(appendAttr(out, "alt", Fold(dom.Attr(n, "alt"))), '>')
		}
		return out
	}
	out = append(append(out, '<'), a.String()...)
	switch a {
	case atom.A:
		if url, ok := linkTarget(n, resolve); ok {
			out = appendAttr(out, "href", url)
		}
	case atom.Pre:
		if language := codeLanguage(n); language != "" {
			out = appendAttr(out, "class", "language-"+language)
		}
	case atom.Td, atom.Th, atom.Ol, atom.Li:
		for _, attr := range n.Attr {
			if isStructural(attr) {
				out = appendAttr(out, attr.Key, attr.Val)
			}
		}
	}
	out = appendChildren(append(out, '>'), n, resolve)
	return append(append(append(out, "</"...), a.String()...), '>')
}

// isStructural reports whether an attribute lays out a table or numbers a list.
func isStructural(attr html.Attribute) bool {
	switch attr.Key {
	case "colspan", "rowspan", "start", "value":
		number := strings.TrimPrefix(attr.Val, "-")
		return digits(number) == len(number)
	case "type":
		return strings.EqualFold(attr.Val, "a") || attr.Val == "i" || attr.Val == "I"
	}
	return attr.Key == "reversed" && (attr.Val == "" || attr.Val == "reversed")
}

// safeElement returns the element to write for a, or 0 for only its children.
func safeElement(a atom.Atom) atom.Atom {
	switch a {
	case atom.A, atom.Abbr, atom.B, atom.Br, atom.Cite, atom.Code, atom.Del, atom.Dfn, atom.Em, atom.I,
		atom.Img, atom.Ins, atom.Kbd, atom.Mark, atom.Q, atom.Rt, atom.Ruby, atom.S, atom.Samp,
		atom.Small, atom.Strong, atom.Sub, atom.Sup, atom.U, atom.Var:
		return a
	case atom.Strike:
		return atom.S
	case atom.Tt:
		return atom.Code
	case atom.Listing, atom.Xmp, atom.Plaintext:
		return atom.Pre
	case atom.Menu, atom.Dir:
		return atom.Ul
	case atom.Body, atom.Form, atom.Fieldset, atom.Legend, atom.Dialog, atom.Center:
		return atom.Div
	}
	if dom.IsBlock(a) {
		return a
	}
	return 0
}

func appendAttr(out []byte, key, value string) []byte {
	return append(appendHTMLText(append(out, " "+key+`="`...), value), '"')
}

func appendHTMLText(out []byte, s string) []byte {
	for len(out) <= maxOutput {
		i := strings.IndexAny(s, `<>&"`)
		if i < 0 {
			return append(out, s...)
		}
		entity := [...]string{"&lt;", "&gt;", "&amp;", "&quot;"}[strings.IndexByte(`<>&"`, s[i])]
		out, s = append(append(out, s[:i]...), entity...), s[i+1:]
	}
	return out
}
