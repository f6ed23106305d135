package pdf

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
)

// A value is one of these, a float64, a string of bytes, a []any or nil.
type (
	name    string
	keyword string
	ref     int
	dict    map[name]any
)

// maxItems bounds the values in one array or dictionary, with all that it holds.
const maxItems = 200_000

// A lexer reads values from objects, page programs and character maps alike.
type lexer struct {
	*budget
	data    []byte
	pos     int
	items   int
	decrypt func([]byte) []byte // of strings, if not nil
}

func (l *lexer) done() bool { return l.pos >= len(l.data) || l.spent() }

// next returns the next value or keyword. It always moves on, unless done.
func (l *lexer) next() any {
	start := l.pos
	l.items = 0
	v := l.value(0)
	l.work -= l.pos - start + 2*l.items
	return v
}

func (l *lexer) value(depth int) any {
	l.items++
	if l.items > maxItems {
		l.work = -1
	}
	l.skipSpace()
	if l.done() {
		return nil
	}
	c := l.data[l.pos]
	l.pos++
	switch {
	case c == '/':
		return name(unescapeName(l.word()))
	case c == '(':
		return l.plain(l.literal())
	case c == '[' && depth < maxDepth:
		return l.list(']', depth)
	case c == '<' && l.skip('<'):
		if depth == maxDepth {
			return nil
		}
		d := dict{}
		for items := l.list('>', depth); len(items) >= 2; items = items[1:] {
			if key, ok := items[0].(name); ok {
				d[key], items = items[1], items[1:]
			}
		}
		l.skip('>')
		return d
	case c == '<':
		digits, _, _ := bytes.Cut(l.data[l.pos:], []byte(">"))
		l.pos = min(l.pos+len(digits)+1, len(l.data))
		return l.plain(fromHex(digits))
	case isDelimiter(c):
		return nil
	}
	l.pos--
	word := l.word()
	if c == '-' || c == '+' || c == '.' || '0' <= c && c <= '9' {
		n, _ := strconv.ParseFloat(string(word), 64) // readers take a bad number as 0
		return n
	}
	return keyword(word)
}

// list reads values up to a closing bracket, and joins "12 0 R" into a ref.
func (l *lexer) list(end byte, depth int) []any {
	var items []any
	for l.skipSpace(); !l.done() && !l.skip(end); l.skipSpace() {
		v := l.value(depth + 1)
		if v == keyword("endobj") {
			break
		}
		if n := len(items); v == keyword("R") && n >= 2 {
			id, _ := items[n-2].(float64)
			items, v = items[:n-2], ref(id)
		}
		items = append(items, v)
	}
	return items
}

func (l *lexer) plain(s []byte) string {
	if l.decrypt != nil {
		s = l.decrypt(s)
	}
	return string(s)
}

func (l *lexer) skip(c byte) bool {
	if l.pos < len(l.data) && l.data[l.pos] == c {
		l.pos++
		return true
	}
	return false
}

func (l *lexer) skipSpace() {
	for inComment := false; l.pos < len(l.data); l.pos++ {
		c := l.data[l.pos]
		inComment = c == '%' || inComment && c != '\n' && c != '\r'
		if !inComment && !isSpace(c) {
			return
		}
	}
}

func (l *lexer) word() []byte {
	start := l.pos
	for l.pos < len(l.data) && !isSpace(l.data[l.pos]) && !isDelimiter(l.data[l.pos]) {
		l.pos++
	}
	return l.data[start:l.pos]
}

func (l *lexer) literal() []byte {
	var s []byte
	for open := 1; l.pos < len(l.data); {
		c := l.data[l.pos]
		l.pos++
		switch c {
		case '(':
			open++
		case ')':
			open--
			if open == 0 {
				return s
			}
		case '\\':
			s = l.appendEscape(s)
			continue
		}
		s = append(s, c)
	}
	return s
}

func (l *lexer) appendEscape(s []byte) []byte {
	var octal byte
	start := l.pos
	for l.pos < min(start+3, len(l.data)) && '0' <= l.data[l.pos] && l.data[l.pos] <= '7' {
		octal = octal<<3 | l.data[l.pos]&7
		l.pos++
	}
	if l.pos > start {
		return append(s, octal)
	}
	if cr, lf := l.skip('\r'), l.skip('\n'); cr || lf || l.pos == len(l.data) {
		return s
	}
	c := l.data[l.pos]
	l.pos++
	if i := strings.IndexByte("nrtbf", c); i >= 0 {
		c = "\n\r\t\b\f"[i]
	}
	return append(s, c)
}

func fromHex(text []byte) []byte {
	digits := make([]byte, 0, len(text)+1)
	for _, c := range text {
		if !isSpace(c) {
			digits = append(digits, c)
		}
	}
	digits = append(digits, '0')
	n, _ := hex.Decode(digits, digits[:len(digits)&^1]) // keeps what precedes a bad digit
	return digits[:n]
}

func unescapeName(word []byte) []byte {
	if bytes.IndexByte(word, '#') < 0 {
		return word
	}
	var out []byte
	for i := 0; i < len(word); i++ {
		if word[i] == '#' && i+2 < len(word) {
			out = append(out, fromHex(word[i+1:i+3])...)
			i += 2
		} else {
			out = append(out, word[i])
		}
	}
	return out
}

func isSpace(c byte) bool { return c <= ' ' }

func isDelimiter(c byte) bool {
	switch c {
	case '(', ')', '<', '>', '[', ']', '{', '}', '/', '%':
		return true
	}
	return false
}
