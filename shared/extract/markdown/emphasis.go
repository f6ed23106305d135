package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// A delimiter is one end of emphasis. Whether a reader takes it as one depends on the characters on
// both sides, so delimiters are kept apart until the Markdown is complete. That is inert without them.
type delimiter struct {
	at    int // the offset in the Markdown
	stars int // 0 once it is dropped
	// opener is the index of the delimiter that this one closes, or -1.
	opener int
}

func writeEmphasis(w *writer, n *html.Node, stars int) {
	writeSpan(w, n, span{stars: stars}, writeChildren)
}

// openEmphasis returns the index of the opening delimiter.
func (w *writer) openEmphasis(stars int) int {
	// Two spans that touch become one: "**a****b**" is not emphasis.
	if last := len(w.delimiters) - 1; last >= 0 {
		if d := w.delimiters[last]; d.at == len(w.md) && d.stars == stars && d.opener >= 0 {
			w.delimiters = w.delimiters[:last]
			return d.opener
		}
	}
	w.delimiters = append(w.delimiters, delimiter{at: len(w.md), stars: stars, opener: -1})
	return len(w.delimiters) - 1
}

// emphasized returns the Markdown with the delimiters that CommonMark reads as emphasis.
func emphasized(md []byte, delimiters []delimiter) string {
	for i := range delimiters {
		if closer := &delimiters[i]; closer.opener >= 0 {
			opener := &delimiters[closer.opener]
			from, opens := openingPlace(md, opener.at)
			to, closes := closingPlace(md, closer.at)
			opener.at, closer.at = from, to
			if !opens || !closes || from >= to || followsCloser(delimiters, closer.opener) {
				opener.stars, closer.stars = 0, 0
			}
		}
	}
	var b strings.Builder
	b.Grow(len(md) + 2*len(delimiters))
	done := 0
	for i, d := range delimiters {
		if d.stars == 0 {
			continue
		}
		b.Write(md[done:max(d.at, done)])
		b.WriteString("**"[:d.stars])
		done = max(d.at, done)
		// After a delimiter, a number no longer starts a list and needs no escape.
		if n := done + digits(md[done:]); d.opener < 0 && n > done && n < delimiters[i+1].at &&
			bytes.HasPrefix(md[n:], []byte(`\.`)) {
			b.Write(md[done:n])
			done = n + 1
		}
	}
	b.Write(md[done:])
	return b.String()
}

// followsCloser reports whether an opener would be in one run of stars with a closer, which readers split wrongly.
func followsCloser(delimiters []delimiter, opener int) bool {
	const mostInRun = 3
	for _, d := range delimiters[max(opener-mostInRun, 0):opener] {
		if d.at == delimiters[opener].at && d.opener >= 0 && d.stars > 0 {
			return true
		}
	}
	return false
}

// openingPlace returns where emphasis can start. It cannot between a letter and punctuation, but can after that.
func openingPlace(md []byte, at int) (int, bool) {
	outside, _ := utf8.DecodeLastRune(md[:at])
	inside, size := utf8.DecodeRune(md[at:])
	if at == 0 || flanks(inside, outside) {
		return at, true
	}
	next, _ := utf8.DecodeRune(md[at+size:])
	return at + size, isProsePunctuation(inside) && inside != '!' && !unicode.IsSpace(next)
}

// closingPlace is the mirror of openingPlace.
func closingPlace(md []byte, at int) (int, bool) {
	outside, _ := utf8.DecodeRune(md[at:])
	inside, size := utf8.DecodeLastRune(md[:at])
	if at == len(md) || flanks(inside, outside) {
		return at, true
	}
	previous, _ := utf8.DecodeLastRune(md[:at-size])
	return at - size, isProsePunctuation(inside) && previous != '\\' && !unicode.IsSpace(previous)
}

// flanks holds by both the old and the new CommonMark, which differ on whether a symbol is punctuation.
func flanks(inside, outside rune) bool {
	return !unicode.IsPunct(inside) && !unicode.IsSymbol(inside) || unicode.IsSpace(outside) ||
		unicode.IsPunct(outside) || outside < utf8.RuneSelf && unicode.IsSymbol(outside)
}

// isProsePunctuation reports whether a character is punctuation that is never part of Markdown's own syntax.
func isProsePunctuation(r rune) bool {
	return strings.ContainsRune(`.,:;?!"'%`, r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
}
