package store

import (
	"strconv"
	"unicode/utf8"

	"github.com/weftcrawl/weft/shared/model"
)

// MarshalContent is Marshal for a page's content. It encodes the long texts itself, because encoding/json takes several
// times as long on them.
func MarshalContent(c model.Content) ([]byte, error) {
	title, lang, text, markdown := c.Title, c.Lang, c.Text, c.Markdown
	c.Title, c.Lang, c.Text, c.Markdown = "", "", "", ""
	rest, err := Marshal(c)
	if err != nil {
		return nil, err
	}
	size := len(rest) + len(title) + len(lang) + len(text) + len(markdown)
	out := appendString(append(make([]byte, 0, size+size/16), `{"title":`...), title)
	out = appendString(append(out, `,"lang":`...), lang)
	out = appendString(append(out, `,"text":`...), text)
	out = appendString(append(out, `,"markdown":`...), markdown)
	return append(out, rest[len(`{"title":"","lang":"","text":"","markdown":""`):]...), nil
}

// appendString appends s as Marshal would write it.
func appendString(out []byte, s string) []byte {
	out = append(out, '"')
	for {
		n := literalRun(s)
		out, s = append(out, s[:n]...), s[n:]
		if s == "" {
			return append(out, '"')
		}
		r, size := utf8.DecodeRuneInString(s)
		s = s[size:]
		switch r {
		case '"', '\\':
			out = append(out, '\\', byte(r))
		case '\b', '\t', '\n', '\f', '\r':
			out = append(out, '\\', "btn fr"[r-'\b'])
		default:
			digits := strconv.FormatInt(int64(r), 16)
			out = append(append(out, `\u0000`[:6-len(digits)]...), digits...)
		}
	}
}

// literalRun returns the length of the beginning of s that needs no escape.
func literalRun(s string) int {
	for i := 0; ; {
		for i+8 <= len(s) && plainASCII(s[i:i+8]) {
			i += 8
		}
		for end := min(i+8, len(s)); i < end; {
			r, size := utf8.DecodeRuneInString(s[i:])
			if r < ' ' || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029' || (r == utf8.RuneError && size == 1) {
				return i
			}
			i += size
		}
		if i == len(s) {
			return i
		}
	}
}

// plainASCII reports whether eight bytes are all ASCII other than controls, quotes and backslashes. Each subtraction
// sets the high bit of any byte that is less than the value subtracted.
func plainASCII(s string) bool {
	const each = 0x0101010101010101
	w := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
	return (w|(w-each*' ')|((w^(each*'"'))-each)|((w^(each*'\\'))-each))&(each*0x80) == 0
}
