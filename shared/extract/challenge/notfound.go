package challenge

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Characters of main text: the most on a page that is only a notice, and the most in which a notice must be given.
	bareNotice = 160
	noticeLead = 400
	// noticeLines is how far down the main text a notice's heading may stand.
	noticeLines = 3
)

// NotFound reports whether a page says that there is no such page, from its titles and its main text. A page about
// such errors may have the same heading, so the text must also speak to the visitor, or say nothing more.
func NotFound(text string, titles ...string) bool {
	if len(text) > maxText {
		return false
	}
	var headed bool
	for _, title := range titles {
		headed = headed || slices.ContainsFunc(titleParts(title), isNotFoundHeading)
	}
	var rest []string
	for line := range strings.Lines(text) {
		if len(rest) < noticeLines && isNotFoundHeading(line) {
			headed = true
		} else if line = plainWords(line); line != "" {
			rest = append(rest, line)
		}
	}
	body := strings.Join(rest, " ")
	size := utf8.RuneCountInString(body)
	if !headed && size > bareNotice {
		return false
	}
	lead := " " + string([]rune(body)[:min(size, noticeLead)]) + " "
	denied := mentions(lead, denials)
	switch {
	case mentions(" "+body+" ", discussion), mentions(" "+plainWords(strings.Join(titles, " "))+" ", searches):
		return false
	case !headed:
		return denied && mentions(lead, thePageAskedFor)
	}
	return body == "" || (denied && mentions(lead, thePageAskedFor, thisPage)) ||
		(size <= bareNotice && mentions(lead, apologies, waysOut))
}

// isNotFoundHeading reports whether a line says that the page was not found, and nothing else.
func isNotFoundHeading(line string) bool {
	if len(line) > bareNotice {
		return false
	}
	words := strings.Fields(plainWords(strings.ReplaceAll(line, "404", " 404 ")))
	numbered := slices.Contains(words, "404")
	words = slices.DeleteFunc(words, func(word string) bool { return listed(headingFillers, word) })
	if len(words) == 0 {
		return numbered
	}
	return listed(notFoundHeadings, strings.Join(words, " "))
}

// plainWords returns the words of a text in lower case, with a space in place of any punctuation.
func plainWords(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N)
	}), " ")
}

// phrases is a list of phrases as plainWords writes them, with | around each.
type phrases string

func listed(list phrases, phrase string) bool { return strings.Contains(string(list), "|"+phrase+"|") }

// mentions reports whether a text, which begins and ends with a space, has one of the phrases as whole words. Chinese,
// Japanese and Korean phrases may be part of a word.
func mentions(text string, lists ...phrases) bool {
	for _, list := range lists {
		for phrase := range strings.SplitSeq(strings.Trim(string(list), "|"), "|") {
			first, _ := utf8.DecodeRuneInString(phrase)
			if !unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
				phrase = " " + phrase + " "
			}
			if strings.Contains(text, phrase) {
				return true
			}
		}
	}
	return false
}
