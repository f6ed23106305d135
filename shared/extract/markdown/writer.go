package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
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

// A span is emphasis or a link. It is closed at the end of a line and opened
// again on the next, since Markdown's cannot hold blocks.
type span struct{ open, close string }

// An indent is a list item or a quotation.
type indent struct {
	first, rest string
	started     bool
}

// A writer builds the text and the Markdown side by side.
type writer struct {
	text, md []byte
	resolve  Resolver

	gap       gap
	lineStart int // where the content of the current line starts in md
	heading   string
	indents   []indent
	spans     []span
	opened    int  // how many of spans are open in md
	closed    span // the span that was closed last, and where it ended in md
	closedAt  int
	oneLine   bool // in a heading or a table cell
	inCell    bool
}

func (w *writer) full() bool { return len(w.md) > maxOutput }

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
	case w.gap == spaceGap && len(w.md) > w.lineStart:
		w.md = append(w.md, ' ')
		if last := len(w.text) - 1; last >= 0 && w.text[last] > ' ' {
			w.text = append(w.text, ' ')
		}
	}
	w.gap = noGap
	for ; w.opened < len(w.spans); w.opened++ {
		if last := len(w.md) - 1; w.spans[w.opened].open == "[" && last >= 0 && w.md[last] == '!' {
			w.md = append(w.md[:last], `\!`...)
		}
		w.md = append(w.md, w.spans[w.opened].open...)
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
		} else {
			w.md, in.started = append(w.md, in.first...), true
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
		w.md = append(w.md, w.spans[w.opened-1].close...)
	}
	w.opened = min(w.opened, keep)
}

// words writes running text, folding its white space.
func (w *writer) words(s string) {
	for i := 0; i < len(s) && !w.full(); {
		start := i
		i += plainRun(s[i:])
		if i > start {
			w.begin()
			w.plain(s[start:i])
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		i += size
		switch {
		case unicode.IsSpace(r):
			w.addGap(spaceGap)
		case !unicode.IsControl(r) && r != '\u00ad' && r != '\ufeff':
			w.begin()
			if w.needsEscape(r, s[i:]) {
				w.md = append(w.md, '\\')
			}
			w.md, w.text = utf8.AppendRune(w.md, r), utf8.AppendRune(w.text, r)
		}
	}
}

// weight is 0 for a plain byte, which is ASCII that means nothing inside a line of Markdown, 1 for a
// space and 2 for the rest.
var weight = func() (table [256]uint8) {
	for c := range table {
		if c < ' ' || c > '~' || strings.ContainsRune("#&*<[\\]_`|~", rune(c)) {
			table[c] = 2
		}
	}
	table[' '] = 1
	return table
}()

// plainRun returns the length of the plain words, with single spaces between them, that s begins with.
// Adding weights avoids an unpredictable branch at the end of each word.
func plainRun(s string) int {
	n, last := 0, uint8(1)
	for ; n < len(s) && last+weight[s[n]] < 2; n++ {
		last = weight[s[n]]
	}
	return max(n-int(last), 0)
}

// plain writes a run of plain bytes, and escapes what would start a block.
func (w *writer) plain(s string) {
	w.text = append(w.text, s...)
	const longestNumber = 9
	if line := w.md[w.lineStart:]; !w.oneLine && len(line) <= longestNumber && digits(string(line)) == len(line) {
		n := digits(s)
		switch {
		case len(line) == 0 && strings.IndexByte(">-+=:", s[0]) >= 0:
			w.md = append(w.md, '\\')
		case len(line)+n > 0 && n < len(s) && (s[n] == '.' || s[n] == ')') && (n+1 == len(s) || s[n+1] == ' '):
			w.md, s = append(append(w.md, s[:n]...), '\\'), s[n:]
		}
	}
	w.md = append(w.md, s...)
}

func digits(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}

func (w *writer) needsEscape(r rune, rest string) bool {
	switch r {
	case '\\', '`', '*', '[', ']', '<', '|', '~':
		return true
	case '#':
		return len(w.md) == w.lineStart || w.heading != ""
	case '&':
		return rest == "" || rest[0] != ' '
	case '_':
		return len(w.md) == 0 || !isAlnum(w.md[len(w.md)-1]) || rest == "" || !isAlnum(rest[0])
	}
	return false
}

func isAlnum(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }
