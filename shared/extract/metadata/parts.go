package metadata

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxParts is how many parts a title is cut into.
const maxParts = 8

// maxSiteName is the most words in a part that is taken for a site's name by its form alone.
const maxSiteName = 4

// A title is a text in the parts that separators divide it into.
type title struct {
	text  string
	parts [][2]int // where each starts and ends
}

// bars separate a site's name from a title, and are rare inside one. dashes do both.
const (
	bars   vocabulary = " | || · • » « › ‹ :: ｜ ¦ // "
	dashes vocabulary = " - – — -- ~ : / > "
)

func splitTitle(text string) title {
	t, start := title{text: text}, 0
	cut := func(end, next int) {
		if part := strings.TrimSpace(text[start:end]); part != "" {
			start += strings.Index(text[start:], part)
			t.parts = append(t.parts, [2]int{start, start + len(part)})
		}
		start = next
	}
	for at := 0; at < len(text) && len(t.parts) < maxParts; {
		length := separatorAt(text, at)
		if length > 0 {
			cut(at, at+length)
		}
		at += max(length, 1)
	}
	cut(len(text), len(text))
	return t
}

// separatorAt returns the length of the separator that starts at a byte of a title, or 0.
func separatorAt(text string, at int) int {
	if word, _, _ := strings.Cut(text[at:min(at+8, len(text))], " "); at == 0 || text[at-1] == ' ' {
		if bars.has(word) || dashes.has(word) {
			return len(word)
		}
	}
	// Chinese and Japanese titles have no spaces around a separator.
	r, length := utf8.DecodeRuneInString(text[at:])
	if r != '|' && r != '｜' && r != '_' {
		return 0
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at+length:])
	if r == '｜' || isUnspaced(before) || isUnspaced(after) {
		return length
	}
	return 0
}

// run returns the parts from i up to j, with the separators between them.
func (t title) run(i, j int) string {
	if i >= j || j > len(t.parts) {
		return ""
	}
	return t.text[t.parts[i][0]:t.parts[j-1][1]]
}

func (t title) part(i int) string { return t.run(i, i+1) }

func (t title) String() string { return t.run(0, len(t.parts)) }

// shownAs returns the piece of the title that a heading repeats, or "". A piece that is much shorter
// than bare, the title's likely own part, names a section, unless it is the first piece or the only other.
func (t title) shownAs(heading, bare string) string {
	run := t.find(heading)
	isOther := len(t.parts) == 2 && t.part(0) == bare && len(wordsOf(bare)) <= maxSiteName
	if run != "" && (strings.HasPrefix(t.String(), run) || 2*len(run) >= len(bare) || isOther) {
		return run
	}
	// A colon often has no space before it, as in "Manual: 18: SELECT".
	if before, ok := strings.CutSuffix(t.String(), ": "+heading); ok && strings.Contains(before, ": ") {
		return heading
	}
	return ""
}

// endsInName reports whether a dash sets off a last part that has the form of a name.
func (t title) endsInName() bool {
	last := len(t.parts) - 1
	name := t.part(last)
	first, _ := utf8.DecodeRuneInString(name)
	// The name of a manual is longer, and ends in its version or in "documentation".
	words := wordsOf(name)
	isManual := len(words) <= 9 &&
		(isVersion(name[strings.LastIndexByte(name, ' ')+1:]) || hasSuffix(name, "ocumentation"))
	return strings.ContainsAny(t.separator(last), "-–—") && (len(words) <= maxSiteName || isManual) && unicode.IsLetter(first) &&
		!unicode.IsLower(first) && !hasSuffix(name, "?", "!")
}

func isVersion(word string) bool {
	return strings.Contains(strings.Trim(word, "."), ".") && strings.Trim(word, "v.0123456789") == ""
}

// separator returns what stands before part i.
func (t title) separator(i int) string {
	return strings.TrimSpace(t.text[t.parts[i-1][1]:t.parts[i][0]])
}

// find returns the run of parts that has the same letters as text, or "".
func (t title) find(text string) string {
	want := letters(text)
	for i := range t.parts {
		for j, have := i, ""; j < len(t.parts) && len(have) < len(want); j++ {
			if have += letters(t.part(j)); have == want {
				return t.run(i, j+1)
			}
		}
	}
	return ""
}

// barred returns the number of parts before the first bar, or 0 if there is none.
func (t title) barred() int {
	for i := 1; i < len(t.parts); i++ {
		if !dashes.has(t.separator(i)) {
			return i
		}
	}
	return 0
}
