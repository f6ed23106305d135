package render

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/markup"
)

// maxIndents is how deep lists and quotations nest. Deeper ones are written at that depth.
const maxIndents = 12

// buffers holds the text and Markdown buffers of writers that have finished, up to maxKept bytes each.
var buffers = sync.Pool{New: func() any { return new([2][]byte) }}

const maxKept = 1 << 20

// TextAndMarkdown renders a tree as plain text and as GitHub-flavoured Markdown.
// size is a guess at the length of the text.
func TextAndMarkdown(root *html.Node, size int, resolve Resolver) (text, markdown string, err error) {
	kept := buffers.Get().(*[2][]byte)
	w := writer{resolve: resolve, text: slices.Grow(kept[0], size+size/4), md: slices.Grow(kept[1], min(2*size, maxOutput))}
	defer func() {
		if cap(w.md) <= maxKept {
			*kept = [2][]byte{w.text[:0], w.md[:0]}
			buffers.Put(kept)
		}
	}()
	w.node(root)
	if w.closeSpans(0); w.full() {
		return "", "", errTooLarge()
	}
	return strings.TrimRight(string(w.text), " \t\n"), string(w.md), nil
}

func (w *writer) children(n *html.Node) {
	for c := n.FirstChild; c != nil && !w.full(); c = c.NextSibling {
		w.node(c)
	}
}

func (w *writer) node(n *html.Node) {
	if n.Type == html.TextNode {
		w.words(n.Data)
		return
	}
	switch a := n.DataAtom; a {
	case atom.A:
		w.link(n, w.children)
	case atom.B, atom.Strong:
		w.spanned(n, span{"**", "**"}, w.children)
	case atom.I, atom.Em, atom.Var:
		w.spanned(n, span{"*", "*"}, w.children)
	case atom.Del, atom.S, atom.Strike:
		w.spanned(n, span{"~~", "~~"}, w.children)
	case atom.Code, atom.Tt, atom.Kbd, atom.Samp:
		w.code(n)
	case atom.Img:
		w.image(n)
	case atom.Br:
		if w.gap == hardBreak {
			w.owe(paragraphGap)
		}
		w.owe(hardBreak)
	default:
		switch {
		case !markup.IsText(a):
		case !markup.IsBlock(a):
			w.children(n)
		case w.oneLine:
			w.owe(spaceGap)
			w.children(n)
			w.owe(spaceGap)
		default:
			w.block(n)
		}
	}
}

func (w *writer) block(n *html.Node) {
	a, around := n.DataAtom, paragraphGap
	isList := a == atom.Ul || a == atom.Ol || a == atom.Menu || a == atom.Dir
	if a == atom.Li || isList && n.Parent != nil && n.Parent.DataAtom == atom.Li && markup.Attr(n, "start") == "" {
		around = lineGap
	}
	w.owe(around)
	switch {
	case isList:
		w.list(n)
		if n.NextSibling != nil && (n.NextSibling.NextSibling != nil || strings.TrimSpace(n.NextSibling.Data) != "") {
			around = paragraphGap
		}
	case a == atom.Li:
		w.indented("- ", "  ", func() { w.children(n) })
	case a == atom.Dl:
		w.definitions(n)
	case a == atom.Blockquote:
		w.indented("> ", "> ", func() { w.children(n) })
	case a == atom.Table:
		w.table(n)
	case a == atom.Hr && len(w.md) > 0 && len(w.indents) == 0:
		w.newLine()
		w.md = append(w.md, "* * *"...)
	case markup.IsPre(a):
		w.fenced(RawText(n), codeLanguage(n))
	case markup.HeadingLevel(a) > 0:
		w.heading, w.oneLine = "###### "[6-markup.HeadingLevel(a):], true
		w.children(n)
		w.heading, w.oneLine = "", false
	default:
		w.children(n)
	}
	w.owe(around)
}

func (w *writer) indented(first, rest string, body func()) {
	if len(w.indents) == maxIndents {
		w.owe(paragraphGap)
		body()
		return
	}
	w.indents = append(w.indents, indent{first: first, rest: rest})
	body()
	w.indents = w.indents[:len(w.indents)-1]
}

func (w *writer) list(n *html.Node) {
	number, err := strconv.Atoi(markup.Attr(n, "start"))
	if err != nil || number < 0 || number > 1e6 {
		number = 1
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		written := len(w.md)
		if c.DataAtom != atom.Li || n.DataAtom != atom.Ol {
			// A numbered item cannot interrupt stray text.
			if w.node(c); len(w.md) > written && c.DataAtom != atom.Li {
				w.owe(paragraphGap)
			}
			continue
		}
		marker := strconv.Itoa(number) + ". "
		w.owe(lineGap)
		w.indented(marker, "         "[:len(marker)], func() { w.children(c) })
		if w.owe(lineGap); len(w.md) > written {
			number++
		}
	}
}

// definitions writes each term as a list item that holds its definitions, which
// every dialect of Markdown can show.
func (w *writer) definitions(dl *html.Node) {
	for c := dl.FirstChild; c != nil; {
		switch c.DataAtom {
		case atom.Dt:
			w.owe(lineGap)
			w.indented("- ", "  ", func() {
				w.children(c)
				for c = c.NextSibling; c != nil && c.DataAtom != atom.Dt; c = c.NextSibling {
					w.node(c)
				}
			})
			continue
		case atom.Div:
			w.owe(paragraphGap)
			w.definitions(c)
			w.owe(paragraphGap)
		default:
			w.node(c)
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
		if n == nil || len(markup.Attr(n, "class")) > 200 {
			continue
		}
		for class := range strings.FieldsSeq(markup.Attr(n, "class")) {
			prefix, name, _ := strings.Cut(class, "-")
			if slices.Contains([]string{"language", "lang", "highlight"}, prefix) && name != "" && name != "default" && name != "none" &&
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
			w.owe(paragraphGap)
		}
		w.words(line)
		w.owe(lineGap)
	}
	if w.full() {
		return "", errTooLarge()
	}
	return string(w.md), nil
}
