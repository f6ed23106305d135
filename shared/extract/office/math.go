package office

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// mathLayout gives, for each layout of Office's equations that MathML has too, its name there and its
// arguments in MathML's order.
func mathLayout(name string) (layout string, arguments []string) {
	switch name {
	case "f":
		return "mfrac", []string{"num", "den"}
	case "sSup":
		return "msup", []string{"e", "sup"}
	case "sSub":
		return "msub", []string{"e", "sub"}
	case "sSubSup":
		return "msubsup", []string{"e", "sub", "sup"}
	case "rad":
		return "mroot", []string{"e", "deg"}
	case "limLow":
		return "munder", []string{"e", "lim"}
	case "limUpp":
		return "mover", []string{"e", "lim"}
	}
	return "", nil
}

// A mathWriter writes equations as MathML, so that they come out as those of a web page do.
type mathWriter struct{ *budget }

// equation writes an equation in Office's own markup, or a paragraph of them.
func (m mathWriter) equation(e *element, out *html.Node) {
	if e.tag == "oMath" {
		m.row(e, m.tag(out, "math"))
		return
	}
	for inner := range e.all("oMath") {
		math := m.tag(out, "math")
		if e.tag == "oMathPara" {
			m.setAttr(math, "display", "block")
		}
		m.row(inner, math)
	}
}

func (m mathWriter) tag(parent *html.Node, name string) *html.Node {
	n := m.add(parent, atom.Lookup([]byte(name)))
	n.Data, n.Namespace = name, "math"
	return n
}

func (m mathWriter) token(parent *html.Node, name, text string) {
	// An editor may split a number into runs.
	if last := parent.LastChild; name == "mn" && last != nil && last.Data == name {
		m.write(last, text, 0)
	} else if text != "" {
		m.write(m.tag(parent, name), spacingAccent(text), 0)
	}
}

// spacingAccent returns MathML's usual form of a combining accent, and any other text as it is.
func spacingAccent(text string) string {
	switch text {
	case "\u0302":
		return "^"
	case "\u0303":
		return "~"
	case "\u0304", "\u0305":
		return "¯"
	case "\u0307":
		return "˙"
	case "\u0308":
		return "¨"
	}
	return text
}

func (m mathWriter) row(parent *element, out *html.Node) {
	row := m.tag(out, "mrow")
	for _, e := range parent.nodes() {
		if e.tag != "" && e.tag != "del" && e.tag != "moveFrom" && !strings.HasSuffix(e.tag, "Pr") {
			m.item(e, row)
		}
	}
}

func (m mathWriter) item(e *element, out *html.Node) {
	properties := e.child(e.tag + "Pr")
	character := func(name, otherwise string) string {
		if c := properties.child(name); c != nil {
			return c.attr("val")
		}
		return otherwise
	}
	switch layout, arguments := mathLayout(e.tag); {
	case e.tag == "r":
		m.text(e.child("t").text(), isOn(properties.child("nor")), properties.val("sty") == "p", out)
	case e.tag == "rad" && e.child("deg", "r") == nil:
		m.row(e.child("e"), m.tag(out, "msqrt"))
	case layout != "":
		n := m.tag(out, layout)
		if properties.val("type") == "noBar" {
			m.setAttr(n, "linethickness", "0")
		}
		for _, name := range arguments {
			m.row(e.child(name), n)
		}
	case e.tag == "nary" || e.tag == "sPre":
		n := m.tag(out, "msubsup")
		if base := m.tag(n, "mrow"); e.tag == "nary" {
			m.token(base, "mo", character("chr", "∫"))
		}
		m.row(e.child("sub"), n)
		m.row(e.child("sup"), n)
		m.row(e.child("e"), out)
	case e.tag == "acc" || e.tag == "bar":
		n := m.tag(out, "mover")
		m.row(e.child("e"), n)
		m.token(n, "mo", character("chr", map[string]string{"acc": "^", "bar": "¯"}[e.tag]))
	case e.tag == "d":
		m.token(out, "mo", character("begChr", "("))
		separator, between := "", character("sepChr", "|")
		for item := range e.all("e") {
			m.token(out, "mo", separator)
			m.row(item, out)
			separator = cmp.Or(between, ",")
		}
		m.token(out, "mo", character("endChr", ")"))
	case e.tag == "m" || e.tag == "eqArr":
		m.table(e, m.tag(out, "mtable"))
	default:
		m.row(e, out)
	}
}

// table writes a matrix, whose rows hold cells, or an array of equations, whose rows are cells.
func (m mathWriter) table(e *element, table *html.Node) {
	for _, row := range e.children {
		switch row.tag {
		case "e":
			m.row(row, m.tag(m.tag(table, "mtr"), "mtd"))
		case "mr":
			tr := m.tag(table, "mtr")
			for cell := range row.all("e") {
				m.row(cell, m.tag(tr, "mtd"))
			}
		}
	}
}

// text splits a run into numbers, names and operators. Only upright letters make a name together.
func (m mathWriter) text(text string, prose, upright bool, out *html.Node) {
	if prose {
		m.token(out, "mtext", text)
		return
	}
	for text != "" && m.err == nil {
		r, size := utf8.DecodeRuneInString(text)
		name, rest := "mo", text[size:]
		switch {
		case '0' <= r && r <= '9':
			name, rest = "mn", strings.TrimLeft(text, "0123456789.")
		case unicode.IsLetter(r) && upright:
			name, rest = "mi", strings.TrimLeftFunc(text, unicode.IsLetter)
		case unicode.IsLetter(r):
			name = "mi"
		case unicode.IsSpace(r):
			name = "mtext"
		}
		m.token(out, name, text[:len(text)-len(rest)])
		text = rest
	}
}

// copyMathML copies an element of a formula that is MathML already.
func (m mathWriter) copyMathML(e *element, out *html.Node) {
	if e.tag == "" {
		m.write(out, spacingAccent(e.data), 0)
		return
	}
	// An annotation holds the formula again in the editor's own language. No element of HTML may pass.
	if e.tag != "semantics" && (e.tag[0] != 'm' && e.tag != "none") {
		return
	}
	n := m.tag(out, e.tag)
	for _, name := range []string{"open", "close", "separators", "linethickness"} {
		if value := e.attr(name); value != "" {
			m.setAttr(n, name, value)
		}
	}
	for _, c := range e.children {
		m.copyMathML(c, n)
	}
}
