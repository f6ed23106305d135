package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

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
	if line := w.md[w.lineStart:]; !w.oneLine && len(line) <= longestNumber && digits(line) == len(line) {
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

func digits[T string | []byte](s T) int {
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
