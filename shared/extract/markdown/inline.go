package markdown

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

func (w *writer) inSpan(open string) bool {
	return slices.ContainsFunc(w.spans, func(s span) bool { return s.open == open })
}

func writeSpan(w *writer, n *html.Node, s span, body func(*writer, *html.Node)) {
	if w.inSpan(s.open) {
		body(w, n)
		return
	}
	w.spans = append(w.spans, s)
	// Two spans that touch become one: "**a****b**" is not emphasis.
	if w.gap == noGap && w.opened == len(w.spans)-1 && w.closed == s && w.closedAt == len(w.md) && s.open == s.close {
		w.md, w.closedAt = w.md[:len(w.md)-len(s.close)], 0
		w.opened++
	}
	body(w, n)
	if w.opened == len(w.spans) {
		w.closeSpans(len(w.spans) - 1)
		w.closed, w.closedAt = s, len(w.md)
	}
	w.spans = w.spans[:len(w.spans)-1]
}

func writeLink(w *writer, n *html.Node, body func(*writer, *html.Node)) {
	if url, ok := linkTarget(n, w.resolve); ok {
		writeSpan(w, n, span{"[", "](" + destination.Replace(url) + ")"}, body)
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
	w.text, w.gap = w.text[:text], noGap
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
	if code == "" || w.inCell && strings.Contains(code, `\|`) || strings.Contains(code, "]:") && w.inSpan("[") {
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
