package metadata

import (
	"slices"
	"strings"
	"unicode"
)

// A vocabulary is a list of lower-case words, with a space before and after each.
type vocabulary string

func (v vocabulary) has(word string) bool {
	return word != "" && strings.Contains(string(v), " "+word+" ")
}

func (v vocabulary) hasAny(words []string) bool { return slices.ContainsFunc(words, v.has) }

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// isUnspaced reports whether r is of a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// wordsOf returns the words of a text in lower case.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isAlphanumeric(r) })
}

// letters leaves out what two spellings of one name often differ in: case, punctuation and spaces.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// shareIn returns how much of a text, from 0 to 1, is in words that occur in the letters of another.
func shareIn(text, other string) float64 {
	found, all := 0, 0
	for _, word := range wordsOf(text) {
		all += len(word)
		if strings.Contains(other, word) {
			found += len(word)
		}
	}
	return float64(found) / float64(max(all, 1))
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
