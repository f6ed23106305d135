package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A notation is how plain text shows a superscript or a subscript.
type notation struct {
	open, close string
	instead     string // if set, it is written in the place of the contents
}

// lookBehind is how much of the text before a superscript can change its notation.
const lookBehind = 24

// notationOf chooses the notation of a sup or sub element, given the text before it. A power takes a caret
// and not Unicode's raised digits, which a search index would fold back into the number before them.
func notationOf(n *html.Node, before string) notation {
	text, brief := dom.Brief(n)
	after := dom.TextAfter(n)
	switch {
	case !brief || isSmallPrint(text):
		return notation{open: " ", close: " "}
	case !strings.ContainsFunc(text, isLetterOrNumber), text[0] == '[' && text[len(text)-1] == ']':
		return notation{}
	case n.DataAtom == atom.Sub:
		return subscript(text, before, after)
	case isNoteReference(n):
		return notation{open: "[", close: "]"}
	case isOrdinalSuffix(text) && unicode.IsDigit(lastRune(before)):
		return notation{}
	case text == "TM" || text == "tm":
		return notation{instead: "™"}
	case isNumerator(n, text):
		return notation{open: spaceAfterDigit(before)}
	}
	if point, ok := decimalPoint(before, text, after); ok {
		return notation{open: point}
	}
	return marked("^", text, after)
}

func subscript(text, before, after string) notation {
	switch last := lastRune(before); {
	case digits(text) < len(text) || unicode.IsDigit(last):
		return marked("_", text, after)
	case last == '/' || last == '⁄':
		return notation{}
	}
	return notation{instead: strings.Map(func(r rune) rune { return r - '0' + '₀' }, text)}
}

// marked adds parentheses unless it is plain where the raised or lowered text ends.
func marked(mark, text, after string) notation {
	term := strings.TrimLeft(text, "+-−–")
	single := digits(term) == len(term) || !strings.ContainsFunc(term, func(r rune) bool { return !unicode.IsLetter(r) })
	runsOn := isLetterOrNumber(firstRune(after)) && !isUnspaced(firstRune(after)) ||
		len(after) > 1 && (after[0] == '.' || after[0] == ',') && digits(after[1:]) > 0
	if single && !runsOn || text[0] == '(' && strings.IndexByte(text, ')') == len(text)-1 {
		return notation{open: mark}
	}
	return notation{open: mark + "(", close: ")"}
}

// isSmallPrint reports whether a page raises or lowers a text only to make it small.
func isSmallPrint(text string) bool {
	const longestTerm = 16
	return len(text) > longestTerm && strings.Contains(text, " ") && !strings.ContainsAny(text, "+=*×−[")
}

func isNoteReference(sup *html.Node) bool {
	for _, n := range [...]*html.Node{sup.Parent, sup.FirstChild} {
		if n != nil && n.DataAtom == atom.A && n.FirstChild == n.LastChild && strings.Contains(dom.Attr(n, "href"), "#") {
			return true
		}
	}
	return false
}

func isOrdinalSuffix(text string) bool {
	switch strings.ToLower(text) {
	case "st", "nd", "rd", "th", "er", "re", "ère", "ème", "eme", "nde", "º", "ª":
		return true
	}
	return false
}

// isNumerator reports whether a superscript is followed by a slash and a subscript.
func isNumerator(sup *html.Node, text string) bool {
	slash := sup.NextSibling
	return digits(text) == len(text) && slash != nil && (slash.Data == "/" || slash.Data == "⁄") &&
		slash.NextSibling != nil && slash.NextSibling.DataAtom == atom.Sub
}

func spaceAfterDigit(before string) string {
	if unicode.IsDigit(lastRune(before)) {
		return " "
	}
	return ""
}

// decimalPoint reports whether raised text is the cents of a price, and returns the point that the page leaves out.
func decimalPoint(before, text, after string) (point string, ok bool) {
	cents := strings.TrimLeft(text, ".,")
	rest := strings.TrimRight(before, "0123456789.,")
	whole := before[len(rest):]
	isPrice := isCurrency(lastRune(strings.TrimSpace(rest))) || isCurrency(firstRune(strings.TrimSpace(after))) ||
		isCurrency(lastRune(cents))
	if digits(cents) != 2 || digits(whole) == 0 || !isPrice && cents == text {
		return "", false
	}
	switch group := len(whole) - 1 - strings.LastIndexAny(whole, ".,"); {
	case cents != text || group == 0:
		return "", true
	case group < len(whole) && group != 3: // the price has its cents already
		return "", false
	case strings.Contains(whole, "."):
		return ",", true
	}
	return ".", true
}

func writeScript(w *writer, n *html.Node) {
	how := notationOf(n, string(w.text[max(len(w.text)-lookBehind, 0):])+w.pendingSpace())
	if how.instead != "" {
		w.words(how.instead)
		return
	}
	if link := n.FirstChild; how.open == "[" && link.DataAtom == atom.A && link == n.LastChild {
		writeLink(w, link, how.write)
	} else {
		how.write(w, n)
	}
}

func (how notation) write(w *writer, n *html.Node) {
	w.words(how.open)
	// White space inside the element would part the mark from its text.
	w.joined = strings.TrimSpace(how.open) != ""
	writeChildren(w, n)
	w.joined = false
	gap := w.gap
	if how.close != "" && gap == spaceGap {
		w.gap = noGap
	}
	w.words(how.close)
	w.gap = max(w.gap, gap)
}

func appendRawScript(out []byte, n *html.Node) []byte {
	how := notationOf(n, string(out[max(len(out)-lookBehind, 0):]))
	if how.instead != "" {
		return append(out, how.instead...)
	}
	return append(bytes.TrimRight(appendRaw(append(out, how.open...), n), " "), how.close...)
}

func firstRune(s string) rune {
	for _, r := range s {
		return r
	}
	return ' '
}

func lastRune(s string) rune {
	if s == "" {
		return ' '
	}
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

func isLetterOrNumber(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// isUnspaced reports whether a letter is of a script that puts no spaces between words.
func isUnspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }
