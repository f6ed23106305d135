package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// strike stands around struck text, also in the plain text, where it would else read as current.
const strike = "~~"

func (w *writer) inSpan(kind span) bool {
	return slices.ContainsFunc(w.spans, func(s span) bool { return s.open == kind.open && s.stars == kind.stars })
}

func writeSpan(w *writer, n *html.Node, s span, body func(*writer, *html.Node)) {
	if w.inSpan(s) {
		body(w, n)
		return
	}
	w.spans = append(w.spans, s)
	body(w, n)
	w.closeSpans(len(w.spans) - 1)
	w.spans = w.spans[:len(w.spans)-1]
}

// writeStruck sets struck text off from what touches it, unless it is some letters of a word.
func writeStruck(w *writer, n *html.Node) {
	s := span{open: strike, close: strike}
	if words, brief := dom.Brief(n); w.inSpan(s) || brief && words == "" {
		writeChildren(w, n)
		return
	}
	text := ""
	if n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode {
		text = n.FirstChild.Data
	}
	touches := func(outside, inside rune) bool {
		return !unicode.IsPunct(outside) && (!unicode.IsLetter(outside) || !unicode.IsLetter(inside))
	}
	if before, _ := utf8.DecodeLastRune(w.text); touches(before, firstRune(text)) {
		w.addGap(spaceGap)
	}
	writeSpan(w, n, s, writeChildren)
	replaced := n.NextSibling != nil && n.NextSibling.Type == html.ElementNode
	if replaced || touches(firstRune(dom.TextAfter(n)), lastRune(text)) {
		w.addGap(spaceGap)
	}
}

// writeRuby keeps the words whole. Their readings follow in parentheses, but not in the text, where
// they would keep a search from finding a phrase.
func writeRuby(w *writer, n *html.Node) {
	var reading strings.Builder
	for c := range n.ChildNodes() {
		if c.DataAtom == atom.Rt || c.DataAtom == atom.Rtc {
			reading.WriteString(RawText(c))
		} else {
			writeNode(w, c)
		}
	}
	if words := Fold(reading.String()); words != "" {
		w.begin()
		text := len(w.text)
		w.words("(" + words + ")")
		w.text = w.text[:text]
	}
}

// checkbox returns how a checkbox looks in text, or "" for another input.
func checkbox(n *html.Node) string {
	switch {
	case !strings.EqualFold(dom.Attr(n, "type"), "checkbox"):
		return ""
	case dom.HasAttr(n, "checked"):
		return "[x]"
	}
	return "[ ]"
}

func writeCheckbox(w *writer, n *html.Node) {
	if box := checkbox(n); box != "" {
		w.addGap(spaceGap)
		w.begin()
		w.md, w.text = append(w.md, box...), append(w.text, box...)
		w.addGap(spaceGap)
	}
}

func writeLink(w *writer, n *html.Node, body func(*writer, *html.Node)) {
	if url, ok := linkTarget(n, w.resolve); ok {
		writeSpan(w, n, span{open: "[", close: "](" + destination.Replace(url) + ")"}, body)
	} else {
		body(w, n)
	}
}

// destination percent-encodes what would end a link early, or a table's cell.
var destination = strings.NewReplacer(
	"(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60", "|", "%7C", " ", "%20", `"`, "%22")

func writeImage(w *writer, n *html.Node) {
	src, ok := imageSource(n, w.resolve)
	if !ok {
		return
	}
	w.begin()
	w.md = append(w.md, "!["...)
	text := len(w.text)
	w.words(Fold(dom.Attr(n, "alt")))
	if !w.inCell || !isAloneInCell(n) {
		w.text = w.text[:text]
	}
	w.gap = noGap
	w.md = append(append(append(w.md, "]("...), destination.Replace(src)...), ')')
}

func writeCode(w *writer, n *html.Node) {
	if c := n.FirstChild; c != nil && c == n.LastChild && c.DataAtom == atom.A {
		writeLink(w, c, writeCodeSpan)
		return
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if dom.IsBlock(c.DataAtom) {
			writeChildren(w, n)
			return
		}
		if c.DataAtom == atom.Br && !w.oneLine {
			writeCodeLines(w, n)
			return
		}
	}
	writeCodeSpan(w, n)
}

// writeCodeLines writes code whose lines end in br as a block.
func writeCodeLines(w *writer, n *html.Node) {
	var code strings.Builder
	for line := range strings.Lines(RawText(n)) {
		line = Fold(line)
		if line != "" {
			code.WriteString(line + "\n")
		}
	}
	w.addGap(paragraphGap)
	w.fenced(code.String(), "")
	w.addGap(paragraphGap)
}

func writeCodeSpan(w *writer, n *html.Node) {
	raw := RawText(n)
	code := Fold(raw)
	// Dialects disagree on a pipe after a backslash, and "[`a]: b" defines a link.
	if code == "" || w.inCell && strings.Contains(code, `\|`) || strings.Contains(code, "]:") && w.inSpan(span{open: "["}) {
		w.words(raw)
		return
	}
	if raw[0] <= ' ' {
		w.addGap(spaceGap)
	}
	w.begin()
	w.text = append(w.text, code...)
	if w.inCell {
		code = strings.ReplaceAll(code, "|", `\|`)
	}
	// Backticks that touch would make one longer run.
	if len(w.md) > 0 && w.md[len(w.md)-1] == '`' {
		w.md = append(w.md, ' ')
		for i := len(w.delimiters) - 1; i >= 0 && w.delimiters[i].opener < 0 && w.delimiters[i].at == len(w.md)-1; i-- {
			w.delimiters[i].at++
		}
	}
	fence := backticks(code, 1)
	if len(fence) > 1 {
		code = " " + code + " "
	}
	w.md = append(append(append(w.md, fence...), code...), fence...)
	if raw[len(raw)-1] <= ' ' {
		w.addGap(spaceGap)
	}
}
