package markdown

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// maxIndents is how deep lists and quotations nest. Deeper ones are written at that depth.
const maxIndents = 12

// buffers holds the text and Markdown buffers of writers that have finished, up to maxKept bytes each.
var buffers = sync.Pool{New: func() any { return new([2][]byte) }}

const maxKept = 1 << 20

// Convert renders a tree as plain text and as GitHub-flavoured Markdown.
// size is a guess at the length of the text.
func Convert(root *html.Node, size int, resolve Resolver) (text, md string, err error) {
	kept := buffers.Get().(*[2][]byte)
	w := &writer{resolve: resolve, text: slices.Grow(kept[0], size+size/4), md: slices.Grow(kept[1], min(2*size, maxOutput))}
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
	return strings.TrimRight(string(w.text), textSpace), string(w.md), nil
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
		writeSpan(w, n, span{"**", "**"}, writeChildren)
	case atom.I, atom.Em, atom.Var:
		writeSpan(w, n, span{"*", "*"}, writeChildren)
	case atom.Del, atom.S, atom.Strike:
		writeSpan(w, n, span{"~~", "~~"}, writeChildren)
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
	isList := a == atom.Ul || a == atom.Ol || a == atom.Menu || a == atom.Dir
	if a == atom.Li || isList && n.Parent != nil && n.Parent.DataAtom == atom.Li && dom.Attr(n, "start") == "" {
		around = lineGap
	}
	w.addGap(around)
	switch {
	case isList:
		writeList(w, n)
		if n.NextSibling != nil && (n.NextSibling.NextSibling != nil || strings.TrimSpace(n.NextSibling.Data) != "") {
			around = paragraphGap
		}
	case a == atom.Li:
		w.indented("- ", "  ", func() { writeChildren(w, n) })
	case a == atom.Dl:
		writeDefinitions(w, n)
	case a == atom.Blockquote:
		w.indented("> ", "> ", func() { writeChildren(w, n) })
	case a == atom.Table:
		writeTable(w, n)
	case a == atom.Hr && len(w.md) > 0 && len(w.indents) == 0:
		w.newLine()
		w.md = append(w.md, "* * *"...)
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

func (w *writer) indented(first, rest string, body func()) {
	if len(w.indents) == maxIndents {
		w.addGap(paragraphGap)
		body()
		return
	}
	w.indents = append(w.indents, indent{first: first, rest: rest})
	body()
	w.indents = w.indents[:len(w.indents)-1]
}

func writeList(w *writer, n *html.Node) {
	number, err := strconv.Atoi(dom.Attr(n, "start"))
	if err != nil || number < 0 || number > 1e6 {
		number = 1
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		written := len(w.md)
		if c.DataAtom != atom.Li || n.DataAtom != atom.Ol {
			// A numbered item cannot interrupt stray text.
			writeNode(w, c)
			if len(w.md) > written && c.DataAtom != atom.Li {
				w.addGap(paragraphGap)
			}
			continue
		}
		marker := strconv.Itoa(number) + ". "
		w.addGap(lineGap)
		w.indented(marker, "         "[:len(marker)], func() { writeChildren(w, c) })
		w.addGap(lineGap)
		if len(w.md) > written {
			number++
		}
	}
}

// writeDefinitions writes each term as a list item that holds its definitions, which
// every dialect of Markdown can show.
func writeDefinitions(w *writer, dl *html.Node) {
	for c := dl.FirstChild; c != nil; {
		switch c.DataAtom {
		case atom.Dt:
			w.addGap(lineGap)
			w.indented("- ", "  ", func() {
				writeChildren(w, c)
				for c = c.NextSibling; c != nil && c.DataAtom != atom.Dt; c = c.NextSibling {
					writeNode(w, c)
				}
			})
			continue
		case atom.Div:
			w.addGap(paragraphGap)
			writeDefinitions(w, c)
			w.addGap(paragraphGap)
		default:
			writeNode(w, c)
		}
		c = c.NextSibling
	}
}

func (w *writer) fenced(code, language string) {
	code = strings.TrimLeft(strings.TrimRight(Clean(code), " \t\n"), "\n")
	if code == "" {
		return
	}
	w.newLine()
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

// codeLanguage reads the class that highlighters put on or near a pre element.
func codeLanguage(pre *html.Node) string {
	near := []*html.Node{pre.FirstChild, pre, pre.Parent, nil}
	if pre.Parent != nil {
		near[3] = pre.Parent.Parent
	}
	for _, n := range near {
		// Every pre in a parent reads that parent's class again.
		if n == nil || len(dom.Attr(n, "class")) > 200 {
			continue
		}
		for class := range strings.FieldsSeq(dom.Attr(n, "class")) {
			prefix, name, _ := strings.Cut(class, "-")
			if slices.Contains([]string{"language", "lang", "highlight"}, prefix) && name != "" && name != "default" &&
				name != "none" &&
				len(name) <= 20 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+#-") == "" {
				return name
			}
		}
	}
	return ""
}

// Lines renders plain text as Markdown paragraphs, which blank lines separate.
func Lines(text string) (string, error) {
	var w writer
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			w.addGap(paragraphGap)
		}
		w.words(line)
		w.addGap(lineGap)
	}
	if w.full() {
		return "", errTooLarge
	}
	return string(w.md), nil
}
