package urls

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
)

// Escape percent-encodes the bytes of s that need it.
func Escape(s string, needs func(byte) bool) string {
	const digits = "0123456789ABCDEF"
	var out strings.Builder
	out.Grow(len(s))
	for i := range len(s) {
		if c := s[i]; needs(c) {
			out.Write([]byte{'%', digits[c>>4], digits[c&15]})
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// unescape decodes the valid percent-escapes of s and keeps the others, where net/url would fail.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

var characterReference = regexp.MustCompile(`&#(\d+);`)

// encodeQuery rewrites the query of href as the percent-encoded bytes of the page's charset. The
// rest of a URL is always UTF-8. whatwg-url can do this only for single-byte charsets.
func encodeQuery(href string, enc encoding.Encoding) string {
	rest, fragment := splitAt(href, '#')
	path, query, hasQuery := strings.Cut(rest, "?")
	if enc == nil || !hasQuery {
		return href
	}
	encoder := encoding.HTMLEscapeUnsupported(enc.NewEncoder())
	if probe, _ := encoder.String("a"); probe != "a" {
		return href // A UTF-16 page has UTF-8 queries.
	}
	query, err := encoder.String(query)
	if err != nil {
		return href
	}
	query = characterReference.ReplaceAllString(query, "%26%23${1}%3B")
	return path + "?" + Escape(query, func(c byte) bool { return c <= ' ' || c > '~' || c == '#' }) + fragment
}
