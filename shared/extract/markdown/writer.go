package markdown

import (
	"bytes"
	"strings"
)

// A gap is the white space to write before the next character. Gaps, list markers
// and emphasis are written only when a character comes, so that empty elements
// leave no trace.
type gap uint8

const (
	noGap gap = iota
	spaceGap
	hardBreak // br
	lineGap
	paragraphGap
)

// A span is emphasis, a link or struck text. It is closed at the end of a line and opened
// again on the next, since Markdown's cannot hold blocks.
type span struct {
	open, close string
	stars       int // of emphasis, which has no open and close
	opener      int // the index of the delimiter that opened the emphasis
}

// An indent is a list item or a quotation.
type indent struct {
	first, rest string
	label       string // the item's number, for the text
	inline      bool   // first ends in words, after which no block can start
	started     bool
}

var (
	bullet    = indent{first: "- ", rest: "  "}
	quotation = indent{first: "> ", rest: "> "}
)

// A writer builds the text and the Markdown side by side.
type writer struct {
	text, md []byte
	resolve  Resolver

	gap        gap
	joined     bool // the next character takes no space before it
	lineStart  int  // where the content of the current line starts in md
	heading    string
	indents    []indent
	spans      []span
	opened     int // how many of spans are open in md
	delimiters []delimiter
	oneLine    bool // in a heading or a table cell
	inCell     bool
}

func (w *writer) full() bool { return len(w.md)+2*len(w.delimiters) > maxOutput }

// pendingSpace returns a space if there will be white space before the next character.
func (w *writer) pendingSpace() string { return " "[:min(w.gap, spaceGap)] }

func (w *writer) addGap(g gap) {
	if w.oneLine {
		g = spaceGap
	}
	w.gap = max(w.gap, g)
}

// begin writes the pending gap, list markers and emphasis before a character.
func (w *writer) begin() {
	switch {
	case len(w.md) == 0 || w.gap > spaceGap:
		w.newLine()
	case w.gap == spaceGap && len(w.md) > w.lineStart && !w.joined:
		w.md = append(w.md, ' ')
		if last := len(w.text) - 1; last >= 0 && w.text[last] > ' ' {
			w.text = append(w.text, ' ')
		}
	}
	w.gap, w.joined = noGap, false
	for ; w.opened < len(w.spans); w.opened++ {
		w.openSpan(&w.spans[w.opened])
	}
}

func (w *writer) openSpan(s *span) {
	switch last := len(w.md) - 1; {
	case s.stars > 0:
		s.opener = w.openEmphasis(s.stars)
	case s.open == strike:
		w.text = append(w.text, strike...)
	case last >= 0 && w.md[last] == '!':
		w.md = append(w.md[:last], `\!`...)
		for i := len(w.delimiters) - 1; i >= 0 && w.delimiters[i].at > last; i-- {
			w.delimiters[i].at++
		}
	}
	w.md = append(w.md, s.open...)
}

// startBlock starts the first line of a code block or a table.
func (w *writer) startBlock() {
	w.newLine()
	if last := len(w.indents) - 1; last >= 0 && w.indents[last].inline && bytes.HasSuffix(w.md, []byte(". ")) {
		w.md = w.md[:len(w.md)-1]
		w.continueBlock("")
	}
}

func (w *writer) newLine() {
	w.closeSpans(0)
	if len(w.md) > 0 {
		if w.gap == hardBreak {
			w.md = append(w.md, "  "...)
		}
		w.md = append(w.md, '\n')
		if w.gap == paragraphGap {
			w.blankLine()
		}
	}
	w.breakText()
	for i := range w.indents {
		in := &w.indents[i]
		if in.started {
			w.md = append(w.md, in.rest...)
			continue
		}
		w.md, w.text, in.started = append(w.md, in.first...), append(w.text, in.label...), true
		if in.inline && (i < len(w.indents)-1 || w.heading != "") {
			w.md[len(w.md)-1] = '\n'
			for _, outer := range w.indents[:i+1] {
				w.md = append(w.md, outer.rest...)
			}
		}
	}
	w.md = append(w.md, w.heading...)
	w.lineStart, w.gap = len(w.md), noGap
}

func (w *writer) blankLine() {
	for _, in := range w.indents {
		if in.started {
			w.md = append(w.md, in.rest...)
		}
	}
	w.md = append(bytes.TrimRight(w.md, " "), '\n')
}

// breakText ends the text's line. A line of Markdown, such as an image, may
// have left it empty.
func (w *writer) breakText() {
	n := len(w.text)
	for n > 0 && w.text[n-1] <= ' ' {
		n--
	}
	blank := w.gap == paragraphGap || strings.HasSuffix(string(w.text[n:]), "\n\n")
	w.text = w.text[:n]
	if n > 0 {
		w.text = append(w.text, '\n')
		if blank {
			w.text = append(w.text, '\n')
		}
	}
}

// textSpace is the white space that the text can hold.
const textSpace = " \t\n"

// unwriteText takes back the text from an offset on, but for the white space that starts there.
func (w *writer) unwriteText(from int) {
	w.text = w.text[:len(w.text)-len(bytes.TrimLeft(w.text[from:], textSpace))]
}

func (w *writer) closeSpans(keep int) {
	for ; w.opened > keep && !w.full(); w.opened-- {
		s := w.spans[w.opened-1]
		if s.stars > 0 {
			w.delimiters = append(w.delimiters, delimiter{at: len(w.md), stars: s.stars, opener: s.opener})
		} else if s.close == strike {
			w.text = append(w.text, strike...)
		}
		w.md = append(w.md, s.close...)
	}
	w.opened = min(w.opened, keep)
}
