package pdf

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	softHyphen = '\u00ad'
	// maxWord bounds the bytes of a word that are compared, and maxWords the words that are remembered.
	maxWord  = 80
	maxWords = 100_000
)

// conjunctions follow a hyphen that stands for the end of a later word, as in "pre- and post-war".
var conjunctions = []string{"and", "or", "und", "oder", "bzw", "och", "og", "eller"}

// A vocabulary tells a hyphen that breaks a word from one that belongs to it, by how a document
// spells its words where no line ends.
type vocabulary struct {
	// seen counts words in lower case, and each pair of them that a hyphen joins.
	seen map[string]int
	// unbroken is set if the document's lines end in more compounds than broken words.
	unbroken bool
}

func isHyphen(r rune) bool { return r == '-' || r == '‐' || r == softHyphen }

func notLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

func vocabularyOf(pages [][]line) *vocabulary {
	v := &vocabulary{seen: map[string]int{}}
	var breaks [][2]string
	head := ""
	for _, page := range pages {
		for _, l := range page {
			text := strings.ToLower(l.text())
			if head != "" {
				breaks = append(breaks, [2]string{head, firstWord(text)})
			}
			head = ""
			if last, size := utf8.DecodeLastRuneInString(text); isHyphen(last) {
				head = lastWord(text[:len(text)-size])
			}
			v.add(text)
		}
	}
	lead := 0
	for _, b := range breaks {
		lead += min(v.seen[b[0]+"-"+b[1]], 1) - min(v.seen[b[0]+b[1]], 1)
	}
	v.unbroken = lead > 1
	return v
}

func (v *vocabulary) add(text string) {
	for compound := range strings.FieldsFuncSeq(text, func(r rune) bool { return notLetter(r) && !isHyphen(r) }) {
		last := ""
		for word := range strings.FieldsFuncSeq(compound, isHyphen) {
			if len(v.seen) >= maxWords {
				return
			}
			v.seen[word]++
			if last != "" {
				v.seen[last+"-"+word]++
				v.seen[last+"-"]++
			}
			last = word
		}
	}
}

func firstWord(s string) string {
	return s[:len(s)-len(strings.TrimLeftFunc(s, func(r rune) bool { return !notLetter(r) }))]
}

func lastWord(s string) string {
	return s[len(strings.TrimRightFunc(s, func(r rune) bool { return !notLetter(r) })):]
}

// join appends the next line to a text, as if that had never been wrapped.
func (v *vocabulary) join(text []byte, next string) []byte {
	last, size := utf8.DecodeLastRune(text)
	first, _ := utf8.DecodeRuneInString(next)
	word := text[max(len(text)-maxWord, 0):]
	ending := string(word[bytes.LastIndexAny(word, " \n")+1:])
	isURL := strings.Contains(ending, "://") || strings.HasSuffix(ending, "http:") || strings.HasSuffix(ending, "https:")
	switch {
	case len(text) == 0 || isUnspaced(last) && !unicode.Is(unicode.Latin, first) || isUnspaced(last) && isUnspaced(first):
	case isURL && strings.HasSuffix(ending, "/-"):
		text = text[:len(text)-size]
	case isURL && (strings.ContainsRune("-_=:", last) || strings.ContainsRune("/.", last) && continuesURL(next)):
	case isHyphen(last) && len(ending) > size:
		head, tail := ending[:len(ending)-size], firstWord(next)
		switch {
		case slices.Contains(conjunctions, tail) && v.seen[strings.ToLower(lastWord(head))+tail] == 0:
			text = append(text, ' ')
		case last == softHyphen || v.isBroken(head, tail):
			text = text[:len(text)-size]
		}
	case (last == '—' || last == '–') && len(ending) > size:
	default:
		text = append(text, ' ')
	}
	return append(text, next...)
}

// continuesURL reports whether a line starts with what looks like the rest of a URL.
func continuesURL(next string) bool {
	word, _, _ := strings.Cut(next, " ")
	return strings.ContainsAny(strings.TrimRight(word, ".,"), "/.=_") && !strings.Contains(word, "://")
}

// isBroken reports whether the hyphen between the end of a line and the word after it is only a break.
func (v *vocabulary) isBroken(ending, tail string) bool {
	head := lastWord(ending)
	if head == "" || tail == "" {
		return false
	}
	capital := !unicode.IsLower([]rune(tail)[0])
	inCompound := strings.HasSuffix(ending, "-"+head)
	head, tail = strings.ToLower(head), strings.ToLower(tail)
	if whole, compound := v.seen[head+tail], v.seen[head+"-"+tail]; whole+compound > 0 {
		return whole > compound
	}
	// Each half is counted once for this very break.
	twoWords := v.seen[tail] > 1 && len(tail) > 2 && (inCompound || v.seen[head+"-"] > 0 && len(head) > 2)
	return !capital && !twoWords && !v.unbroken && utf8.RuneCountInString(head) > 1
}
