package dom

import (
	"bytes"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// CSSURLs yields what a style sheet loads: the arguments of url(), @import and image-set().
func CSSURLs(sheet string) iter.Seq[string] {
	return func(yield func(string) bool) {
		lexer := css.NewLexer(parse.NewInputString(sheet))
		var previous []byte
		depth := 0 // of parentheses, counted from the open image-set
		for kind, token := lexer.Next(); kind != css.ErrorToken; kind, token = lexer.Next() {
			var url string
			switch {
			case kind == css.WhitespaceToken || kind == css.CommentToken:
				continue
			case kind == css.URLToken && !bytes.EqualFold(previous, []byte("@namespace")):
				_, argument, _ := strings.Cut(strings.TrimSuffix(string(token), ")"), "(")
				url = cssValue(argument)
			case kind == css.StringToken && (depth == 1 || bytes.EqualFold(previous, []byte("@import"))):
				url = cssValue(string(token))
			case kind == css.FunctionToken && (depth > 0 || bytes.HasSuffix(bytes.ToLower(token), []byte("image-set("))):
				depth++
			case kind == css.RightParenthesisToken:
				depth = max(depth-1, 0)
			}
			// A fragment alone names a part of the page that uses the style.
			if url != "" && url[0] != '#' && !yield(url) {
				return
			}
			previous = token
		}
	}
}

// cssValue removes the quotes and escapes that the lexer leaves in a token.
func cssValue(token string) string {
	token = strings.TrimSpace(token)
	if token != "" && (token[0] == '"' || token[0] == '\'') {
		token = strings.TrimSuffix(token[1:], token[:1])
	}
	var b strings.Builder
	for i := strings.IndexByte(token, '\\'); i >= 0; i = strings.IndexByte(token, '\\') {
		r, size := CSSEscape(token[i:])
		b.WriteString(token[:i])
		b.WriteRune(r)
		token = token[i+size:]
	}
	return strings.TrimSpace(b.String() + token)
}

// CSSEscape decodes the escape that s starts with, and returns its length with the backslash.
func CSSEscape(s string) (r rune, size int) {
	digits := s[1:min(len(s), 7)]
	digits = digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789abcdefABCDEF"))]
	code, err := strconv.ParseInt(digits, 16, 32)
	if err != nil {
		r, size = utf8.DecodeRuneInString(s[1:])
		return r, size + 1
	}
	size = 1 + len(digits)
	if size < len(s) && isSpace(s[size]) {
		size++
	}
	return rune(code), size
}
