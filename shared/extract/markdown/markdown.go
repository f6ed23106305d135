package markdown

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// maxIndents is how deep lists and quotations nest. Deeper ones are written at that depth.
const maxIndents = 12

// rule is a thematic break. Only one is written between two blocks, and none before the first or after the last.
const rule = "* * *"

// buffers holds the text and Markdown buffers of writers that have finished, up to maxKept bytes each.
var buffers = sync.Pool{New: func() any { return new([2][]byte) }}

const maxKept = 1 << 20

// Convert renders a tree as plain text and as GitHub-flavoured Markdown.
// size is a guess at the length of the text.
func Convert(root *html.Node, size int, resolve Resolver) (text, md string, err error) {
	kept := buffers.Get().(*[2][]byte)
	w := &writer{resolve: resolve}
	w.text, w.md = slices.Grow(kept[0], size+size/4), slices.Grow(kept[1], min(2*size, maxOutput))
	defer func() {
		if cap(w.md) <= maxKept {
			*kept = [2][]byte{w.text[:0], w.md[:0]}
			buffers.Put(kept)
		}
	}()
	writeNode(w, root)
	w.closeSpans(0)
	if w.full() {
		return "", "", errTooLarge
	}
	md = strings.TrimSuffix(emphasized(w.md, w.delimiters), "\n\n"+rule)
	return strings.TrimRight(string(w.text), textSpace), md, nil
}

// Line returns the plain text of what is in an element, on one line.
func Line(n *html.Node) string {
	w := &writer{resolve: func(string) (string, bool) { return "", false }, oneLine: true}
	writeChildren(w, n)
	return string(w.text)
}

func writeChildren(w *writer, n *html.Node) {
	for c := n.FirstChild; c != nil && !w.full(); c = c.NextSibling {
		writeNode(w, c)
	}
}

func writeNode(w *writer, n *html.Node) {
	if n.Type == html.TextNode {
		w.words(n.Data)
		return
	}
	if dom.Aside.On(n) {
		defer w.unwriteText(len(bytes.TrimRight(w.text, textSpace)))
	}
	switch a := n.DataAtom; a {
	case atom.A:
		writeLink(w, n, writeChildren)
	case atom.B, atom.Strong:
		writeEmphasis(w, n, 2)
	case atom.I, atom.Em, atom.Var:
		writeEmphasis(w, n, 1)
	case atom.Del, atom.S, atom.Strike:
		writeStruck(w, n)
	case atom.Sup, atom.Sub:
		writeScript(w, n)
	case atom.Math:
		writeFormula(w, n)
	case atom.Ruby:
		writeRuby(w, n)
	case atom.Input:
		writeCheckbox(w, n)
	case atom.Q:
		w.words("“")
		writeChildren(w, n)
		w.words("”")
	case atom.Code, atom.Tt, atom.Kbd, atom.Samp:
		writeCode(w, n)
	case atom.Img:
		writeImage(w, n)
	case atom.Br:
		if w.gap == hardBreak {
			w.addGap(paragraphGap)
		}
		w.addGap(hardBreak)
	default:
		switch {
		case !dom.IsText(a):
		case !dom.IsBlock(a):
			writeChildren(w, n)
		case w.oneLine:
			w.addGap(spaceGap)
			writeChildren(w, n)
			w.addGap(spaceGap)
		default:
			writeBlock(w, n)
		}
	}
}

func writeBlock(w *writer, n *html.Node) {
	a, around := n.DataAtom, paragraphGap
	if a == atom.Li || isList(a) && n.Parent != nil && n.Parent.DataAtom == atom.Li && canInterrupt(n) {
		around = lineGap
	}
	w.addGap(around)
	switch {
	case isList(a):
		writeList(w, n)
		if n.NextSibling != nil && (n.NextSibling.NextSibling != nil || strings.TrimSpace(n.NextSibling.Data) != "") {
			around = paragraphGap
		}
	case a == atom.Li:
		w.indented(bullet, func() { writeChildren(w, n) })
	case a == atom.Dl:
		writeDefinitions(w, n)
	case a == atom.Blockquote:
		w.indented(quotation, func() { writeChildren(w, n) })
	case a == atom.Table:
		writeTable(w, n)
	case a == atom.Hr && len(w.md) > 0 && len(w.indents) == 0 && !bytes.HasSuffix(w.md, []byte("\n"+rule)):
		w.newLine()
		w.md = append(w.md, rule...)
	case dom.IsPre(a):
		w.fenced(RawText(n), codeLanguage(n))
	case dom.HeadingLevel(a) > 0:
		w.heading, w.oneLine = "###### "[6-dom.HeadingLevel(a):], true
		writeChildren(w, n)
		w.heading, w.oneLine = "", false
	default:
		writeChildren(w, n)
	}
	w.addGap(around)
}

func (w *writer) indented(in indent, body func()) {
	if len(w.indents) == maxIndents {
		w.addGap(paragraphGap)
		body()
		return
	}
	w.indents = append(w.indents, in)
	body()
	w.indents = w.indents[:len(w.indents)-1]
}

func (w *writer) fenced(code, language string) {
	code = strings.TrimLeft(strings.TrimRight(Clean(code), " \t\n"), "\n")
	if code == "" {
		return
	}
	w.startBlock()
	w.text = append(w.text, code...)
	fence := backticks(code, 3)
	w.md = append(append(w.md, fence...), language...)
	for line := range strings.SplitSeq(code, "\n") {
		if w.full() {
			return
		}
		w.continueBlock(line)
	}
	w.continueBlock(fence)
}

// continueBlock adds a line to the Markdown alone.
func (w *writer) continueBlock(line string) {
	w.md = append(w.md, '\n')
	for _, in := range w.indents {
		w.md = append(w.md, in.rest...)
	}
	w.md = append(w.md, line...)
}

// codeLanguage reads the class by which HTML names the language of a pre element, on it or on its code element.
func codeLanguage(pre *html.Node) string {
	for _, n := range [...]*html.Node{pre, pre.FirstChild} {
		if n == nil {
			break
		}
		for class := range strings.FieldsSeq(dom.Attr(n, "class")) {
			if name, ok := strings.CutPrefix(class, "language-"); ok && IsLanguage(name) {
				return name
			}
		}
	}
	return ""
}

// IsLanguage reports whether a name can stand after a fence as the language of its code.
func IsLanguage(name string) bool {
	switch name {
	case "", "default", "none", "undefined", "null", "auto":
		return false
	}
	return len(name) <= 20 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+#-_") == ""
}
