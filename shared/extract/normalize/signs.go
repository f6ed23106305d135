package normalize

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

func byStyle(n *html.Node, style string) verdict {
	for declaration := range strings.SplitSeq(style, ";") {
		property, value, _ := strings.Cut(declaration, ":")
		switch strings.TrimSpace(property) {
		case "text-decoration", "text-decoration-line":
			strikeIf(n, strings.Contains(value, "line-through"))
		case "vertical-align":
			if strings.Contains(value, "super") {
				shift(n, atom.Sup)
			} else if strings.Contains(value, "sub") {
				shift(n, atom.Sub)
			}
		case "display":
			if strings.Contains(value, "none") {
				return hidden(n)
			}
		}
	}
	return enter
}

// shift makes a sup or sub element of a span that a style raises or lowers. Editors may write both.
func shift(n *html.Node, to atom.Atom) {
	if n.DataAtom == atom.Span && n.Parent.DataAtom != to && find(n, is(to)) == nil {
		rename(n, to)
	}
}

func strikeIf(n *html.Node, struck bool) {
	switch {
	case !struck || n.FirstChild == nil:
	case isTablePart(n) || n.DataAtom == atom.Ul || n.DataAtom == atom.Ol:
		for _, c := range elementsIn(n) {
			strikeIf(c, true)
		}
	case n.FirstChild.DataAtom != atom.Del || n.FirstChild != n.LastChild:
		wrapChildren(n, atom.Del)
	}
}

// image turns a picture of a formula or of an emoji into its text.
func image(img *html.Node) verdict {
	if tex, display := imageFormula(img); tex != "" {
		return setFormula(img, tex, display)
	}
	if alt := dom.Attr(img, "alt"); alt != "" && hasClass(img, "emoji", "wp-smiley") {
		setText(img, alt)
	}
	return done
}

// setText turns an element into a plain span of text.
func setText(n *html.Node, s string) {
	n.Attr = nil
	setChildren(rename(n, atom.Span), text(s))
}

// labelIcons writes out the label of an icon that is all that a table's cell shows.
func labelIcons(cell *html.Node) {
	var icon *html.Node
	var name string
	for n, i := cell.FirstChild, 0; n != nil; i++ {
		if i == nearNodes || isWords(n) || n.DataAtom == atom.Img || n.DataAtom == atom.Input {
			return
		}
		switch label := iconLabel(n); {
		case label == "" && dom.IsText(n.DataAtom) && n.DataAtom != atom.Button:
			n = dom.Next(n, cell)
			continue
		case label != "" && (icon == nil || isSign(name)):
			icon, name = n, label
		}
		n = dom.Skip(n, cell)
	}
	if icon != nil {
		setText(icon, name)
		// What is around the icon may hide it from screen readers, or show it only to them.
		for n := icon.Parent; n != cell; n = n.Parent {
			removeAttrs(n, "aria-hidden")
		}
	}
}

const tick, cross = "✓", "✗"

func isSign(label string) bool { return label == tick || label == cross }

func iconLabel(n *html.Node) string {
	if n.Type != html.ElementNode || n.DataAtom == atom.Button || n.DataAtom == atom.A || isHidden(n) {
		return ""
	}
	words, brief := dom.Brief(n)
	switch {
	case hasClass(n, "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"):
		return words
	case words != "" || !brief && n.DataAtom != atom.Svg:
		return ""
	}
	if title := find(n, is(atom.Title)); title != nil && title.FirstChild != nil && n.DataAtom == atom.Svg {
		words = title.FirstChild.Data
	}
	return cmp.Or(strings.TrimSpace(cmp.Or(dom.Attr(n, "aria-label"), words, dom.Attr(n, "title"))), signOf(n))
}

// signOf knows the ticks and crosses of the common icon sets, whose classes have the form "fa-check".
func signOf(icon *html.Node) string {
	for class := range strings.FieldsSeq(classOf(icon)) {
		set, name, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(class, "-fill"), "-circle"), "-")
		switch set {
		case "fa", "bi", "icon", "lucide", "feather", "octicon", "glyphicon", "mdi":
			switch name {
			case "check", "checkmark", "tick", "ok", "circle-check":
				return tick
			case "x", "xmark", "times", "cross", "close", "circle-xmark":
				return cross
			}
		}
	}
	return ""
}

// input keeps the checkboxes that say something, and drops those that only switch a menu or a style.
func input(n *html.Node) verdict {
	if !strings.EqualFold(dom.Attr(n, "type"), "checkbox") {
		return done
	}
	holder := n.Parent
	if holder.DataAtom == atom.Label && strings.Contains(classOf(holder), "task-list") {
		rename(holder, atom.Span).Attr = nil
	}
	if isHidden(n) || dom.ContainsAny(classOf(n)+dom.Attr(n, "id"), "toggle", "hidden", "switch", "trigger") {
		return drop
	}
	switch holder.DataAtom {
	case atom.Li, atom.Td, atom.P, atom.Label:
		return done
	}
	if dom.HasAttr(n, "disabled") || dom.HasAttr(n, "readonly") || isWords(n.NextSibling) {
		return done
	}
	if label := nextElement(n); label != nil && label.DataAtom == atom.Label && nextElement(label) == nil {
		return done
	}
	return drop
}

func ariaCheckbox(n *html.Node) {
	state := dom.Attr(n, "aria-checked")
	if n.DataAtom == atom.Input || state != "true" && state != "false" {
		return
	}
	box := element(atom.Input)
	setAttr(box, "type", "checkbox")
	setAttr(box, "disabled", "")
	if state == "true" {
		setAttr(box, "checked", "")
	}
	n.InsertBefore(box, n.FirstChild)
}

// numberList gives a list the numbering that its style asks for, which may be none.
func numberList(list *html.Node) {
	look := classOf(list) + " " + dom.Attr(list, "style")
	for _, kind := range [...][3]string{{"a", "lower-alpha", "loweralpha"}, {"A", "upper-alpha", "upperalpha"},
		{"i", "lower-roman", "lowerroman"}, {"I", "upper-roman", "upperroman"}} {
		if dom.ContainsAny(look, kind[1], kind[2]) {
			setAttr(list, "type", kind[0])
		}
	}
	// A list of posts, products or slides is laid out without numbers.
	if dom.ContainsAny(look, "list-style:none", "list-style: none", "list-style-type:none", "list-style-type: none",
		"list-none", "unstyled", "comment", "children", "breadcrumb", "product", "result", "message", "posts", "grid",
		"carousel", "flex") || find(list, is(atom.Article)) != nil || numbersItself(list) {
		rename(list, atom.Ul)
	}
}

func numbersItself(list *html.Node) bool {
	first := find(list, isWords)
	if first == nil {
		return false
	}
	word, _, _ := strings.Cut(strings.TrimSpace(first.Data), " ")
	return word == "1." || word == "1)" || word == "[1]" || word == "(1)"
}
