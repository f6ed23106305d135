package markdown

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark cannot be interrupted, and takes quadratic time on some paragraphs, so these bound what it is given.
const (
	// maxMarks bounds the lines, the cells and the characters that may start markup, and so the tree.
	maxMarks = 400_000
	// maxWork bounds the sum, over paragraphs, of their marks times their length.
	maxWork = 1 << 29
	// maxNesting bounds the lines times the depth of the deepest list or quotation, plus that depth squared.
	maxNesting = 1 << 20
	// maxNotes bounds the footnotes and their references.
	maxNotes = 5000
)

var reader = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, extension.Footnote),
		goldmark.WithParserOptions(parser.WithInlineParsers(util.Prioritized(texParser{}, 0))),
		goldmark.WithRendererOptions(html.WithUnsafe()))
})

// ToHTML renders GitHub-flavoured Markdown as HTML, which is as hostile as its source. It reports
// false for a source that would take too long or come out too large.
func ToHTML(source []byte) ([]byte, bool) {
	if !isAffordable(source) {
		return nil, false
	}
	var out boundedBuffer
	err := reader().Convert(source, &out)
	return out.bytes, err == nil
}

func isAffordable(source []byte) bool {
	var lines, deepest int
	var all, work, marks, size, rows, columns int // the last four are of the current paragraph
	for line := range bytes.Lines(source) {
		words := bytes.TrimLeft(line, " \t\n>")
		if len(words) == 0 || bytes.HasPrefix(line, []byte("- ")) || bytes.HasPrefix(line, []byte("* ")) {
			all, work = all+rows*columns, work+(marks+rows)*size
			marks, size, rows, columns = 0, 0, 0, 0
		}
		lines, deepest = lines+1, max(deepest, nesting(line))
		for _, c := range line {
			if weight[c] == 2 && c < 0x80 && c != '|' || c == '$' {
				all, marks = all+1, marks+1
			}
		}
		size, rows, columns = size+len(line), rows+1, max(columns, bytes.Count(line, []byte("|")))
	}
	return all+rows*columns <= maxMarks && work+(marks+rows)*size <= maxWork && (lines+deepest)*deepest <= maxNesting &&
		bytes.Count(source, []byte("[^")) <= maxNotes
}

// nesting returns how many lists and quotations a line may open.
func nesting(line []byte) (depth int) {
	start := line[:len(line)-len(bytes.TrimLeft(line, " \t>-+*.)0123456789"))]
	for i, c := range start {
		if c == '>' || bytes.IndexByte([]byte("-+*.)"), c) >= 0 && i+1 < len(start) && start[i+1] <= ' ' {
			depth++
		}
	}
	if depth == 0 {
		return 0
	}
	// An item may also be nested by its indentation, which is four spaces in most files.
	return depth + (len(line)-len(bytes.TrimLeft(line, " \t")))/4
}

// A boundedBuffer stops the rendering of references that repeat a long URL.
type boundedBuffer struct{ bytes []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.bytes)+len(p) > maxOutput {
		return 0, errTooLarge
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}

// texParser passes on what stands between dollar signs as it is, since its backslashes and stars are TeX's.
type texParser struct{}

func (texParser) Trigger() []byte { return []byte{'$'} }

func (texParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	fence := line[:min(len(line)-len(bytes.TrimLeft(line, "$")), 2)]
	display := len(fence) == 2
	block.Advance(len(fence))
	segments, closed := block.FindClosure('$', '$', text.FindClosureOptions{Newline: display, Advance: true})
	if !closed {
		return nil
	}
	var tex []byte
	for _, segment := range segments.Sliced(0, segments.Len()) {
		tex = append(tex, block.Value(segment)...)
	}
	switch next := block.Peek(); {
	case display && next == '$':
		block.Advance(1)
	case display, len(bytes.TrimSpace(tex)) < len(tex), '0' <= next && next <= '9', bytes.ContainsRune(tex, '`'):
		return nil
	}
	node := ast.NewString(bytes.Join([][]byte{fence, tex, fence}, nil))
	node.SetRaw(true)
	return node
}
