package httpclient

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// filler overwrites secrets. It needs no escaping in URLs, HTML or JSON, and keeps the length, so a PDF's offsets hold.
const filler = '*'

// secret finds one value in what a site sends back.
type secret struct {
	value string
	// anchor is the value's longest run of letters and digits. No escaping changes those, so a page without the anchor
	// needs no regexp search.
	anchor  []byte
	pattern func() *regexp.Regexp
}

// secrets is ordered longest first, so that redacting one does not hide another that contains it.
type secrets []secret

func newSecrets(values []string) secrets {
	var all secrets
	for _, value := range values {
		all = append(all, newSecret(value))
		// A cookie is often stored escaped and shown plain.
		if plain, err := url.PathUnescape(value); err == nil && plain != value && len(plain) >= 8 {
			all = append(all, newSecret(plain))
		}
	}
	return all.sorted()
}

func (s secrets) sorted() secrets {
	slices.SortStableFunc(s, func(a, b secret) int { return len(b.value) - len(a.value) })
	return s
}

func newSecret(value string) secret {
	s := secret{value: value}
	for _, run := range strings.FieldsFunc(value, func(c rune) bool { return !isAlphanumeric(c) }) {
		if len(run) > len(s.anchor) {
			s.anchor = []byte(run)
		}
	}
	s.pattern = sync.OnceValue(func() *regexp.Regexp {
		var pattern strings.Builder
		for _, c := range value {
			pattern.WriteString(escapedForms(c))
		}
		return regexp.MustCompile(pattern.String())
	})
	return s
}

func isAlphanumeric(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// escapedForms matches c as it is, and as URLs (nested too), JSON and HTML escape it. It goes
// character by character because no two encoders escape the same set.
func escapedForms(c rune) string {
	if isAlphanumeric(c) {
		return string(c)
	}
	var percent strings.Builder
	for _, b := range utf8.AppendRune(nil, c) {
		fmt.Fprintf(&percent, "%%(?:25)*%02x", b)
	}
	special := map[rune]string{
		'&': "|&amp;", '<': "|&lt;", '>': "|&gt;", '"': `|&quot;|\\"`, '\'': "|&apos;",
		'/': `|\\/`, '\\': `|\\\\`, ' ': `|\+|%2b`, '+': "| ",
	}
	return fmt.Sprintf(`(?:(?i:%s|\\u%04x|&#0*%[2]d;|&#x0*%[2]x;%s)|\x{%[2]x})`, percent.String(), c, special[c])
}

// redact overwrites the secrets in data. If data was cut, it may end in the first part of one.
func (s secrets) redact(data []byte, cut bool) {
	for _, secret := range s {
		if bytes.Contains(data, secret.anchor) {
			for _, found := range secret.pattern().FindAllIndex(data, -1) {
				fill(data[found[0]:found[1]])
			}
			// A regexp reads characters, so it can miss a value that is not UTF-8.
			if !utf8.ValidString(secret.value) {
				copy(data, bytes.ReplaceAll(data, []byte(secret.value), bytes.Repeat([]byte{filler}, len(secret.value))))
			}
		}
		for n := min(len(secret.value), len(data)); cut && n >= 4; n-- {
			if tail := data[len(data)-n:]; string(tail) == secret.value[:n] {
				fill(tail)
			}
		}
	}
}

func fill(data []byte) { copy(data, bytes.Repeat([]byte{filler}, len(data))) }

func (s secrets) redactText(text string) string {
	if len(s) == 0 {
		return text
	}
	data := []byte(text)
	s.redact(data, false)
	return string(data)
}
