package pdf

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

// A PDF draws right-to-left text in any order, so only the places of its glyphs can be trusted. They
// are sorted from left to right, and then the reordering of Unicode's bidirectional algorithm is undone.

const brackets = "()[]{}"

func classOf(g Glyph) bidi.Class {
	properties, _ := bidi.LookupRune(g.Rune)
	return properties.Class()
}

func isRightToLeft(g Glyph) bool {
	return g.Rune >= 0x590 && (classOf(g) == bidi.R || classOf(g) == bidi.AL)
}

func isLeftToRight(g Glyph) bool { return classOf(g) == bidi.L }

func isNumber(g Glyph) bool { return classOf(g) == bidi.EN || classOf(g) == bidi.AN }

// mostlyRightToLeft counts a right-to-left letter as weight others.
func mostlyRightToLeft(glyphs []Glyph, weight int) bool {
	lead := 0
	for _, g := range glyphs {
		if isRightToLeft(g) {
			lead += weight
		} else if unicode.IsLetter(g.Rune) {
			lead--
		}
	}
	return lead > 0
}

// readsRightToLeft tells the direction of a line that is sorted visually. Right-to-left text holds more
// Latin words than the reverse, but seldom at both ends of a line.
func readsRightToLeft(line []Glyph) bool {
	letters := slices.DeleteFunc(slices.Clone(line), func(g Glyph) bool { return !isLeftToRight(g) && !isRightToLeft(g) })
	if isLeftToRight(letters[0]) && isLeftToRight(letters[len(letters)-1]) {
		return mostlyRightToLeft(letters, 1)
	}
	return mostlyRightToLeft(letters, 2)
}

// sortVisually sorts a line from left to right, and marks its spaces anew. A vowel mark takes the place
// of its letter and comes before it, so that it follows once they are reversed.
func sortVisually(glyphs []Glyph) {
	// Spaced is first made to say that a glyph is at either end of a word, as the engine saw it.
	for i := range glyphs {
		glyphs[i].Spaced = glyphs[i].Spaced || i+1 == len(glyphs) || glyphs[i+1].Spaced
	}
	slices.SortStableFunc(glyphs, func(a, b Glyph) int { return cmp.Compare(a.middle(), b.middle()) })
	var letters, marks []Glyph
	for _, g := range glyphs {
		if isMark(g) {
			marks = append(marks, g)
		} else {
			letters = append(letters, g)
		}
	}
	sorted := glyphs[:0]
	for i, letter := range letters {
		own := 0
		for ; own < len(marks) && (marks[own].middle() <= letter.Right || i+1 == len(letters)); own++ {
			letter.Left, letter.Spaced = min(letter.Left, marks[own].Left), letter.Spaced || marks[own].Spaced
		}
		for _, mark := range marks[:own] {
			cluster := letter
			cluster.Rune = mark.Rune
			sorted = append(sorted, cluster)
		}
		sorted, marks = append(sorted, letter), marks[own:]
	}
	// The box of a glyph may be only as wide as its ink, so a small gap is no space within a word.
	for i := len(glyphs) - 1; i > 0; i-- {
		last, g := glyphs[i-1], glyphs[i]
		gap := (g.Left - last.Right) / g.Size
		betweenWords := last.Spaced && g.Spaced && !strings.ContainsAny(brackets, string([]rune{last.Rune, g.Rune}))
		glyphs[i].Spaced = gap > 1.2*wordGap || gap > wordGap/2 && betweenWords
	}
}

func isMark(g Glyph) bool { return classOf(g) == bidi.NSM }

// sortLogically puts a run that is sorted visually in the order in which it is read.
func sortLogically(run []Glyph, rightToLeft bool) {
	if rightToLeft {
		reverseRightToLeft(run)
	} else {
		eachSpan(run, func(g Glyph) bool { return isRightToLeft(g) || isMark(g) }, isLeftToRight, reverseRightToLeft)
	}
	faceBrackets(run)
	// The glyphs are set in a row again, as their old places would make gaps where the direction changes.
	x := 0.0
	for i, g := range run {
		if g.Spaced {
			x += 2 * wordGap * g.Size
		}
		run[i].Left, run[i].Right = x, x
	}
}

// reverseRightToLeft reverses a run, but for the numbers and Latin phrases in it.
func reverseRightToLeft(run []Glyph) {
	// After Arabic letters, signs such as % and - do not belong to a number.
	signs := !slices.ContainsFunc(run, func(g Glyph) bool { return classOf(g) == bidi.AL })
	member := func(g Glyph) bool { return isLeftToRight(g) || isNumber(g) || signs && classOf(g) == bidi.ET }
	eachSpan(run, member, isRightToLeft, func(span []Glyph) {
		if slices.ContainsFunc(span, isLeftToRight) {
			reverse(span)
			return
		}
		for start, end := 0, 1; start < len(span); start, end = end, end+1 {
			for end < len(span) && !span[end].Spaced && inNumber(span, end-1, signs) && inNumber(span, end, signs) {
				end++
			}
			reverse(span[start:end])
		}
	})
	reverse(run)
}

// inNumber reports whether a glyph is a digit, a sign such as % or a separator between two digits.
func inNumber(span []Glyph, i int, signs bool) bool {
	class := classOf(span[i])
	if class == bidi.CS || signs && class == bidi.ES {
		return i > 0 && i+1 < len(span) && isNumber(span[i-1]) && isNumber(span[i+1]) && !span[i].Spaced && !span[i+1].Spaced
	}
	return isNumber(span[i]) || signs && class == bidi.ET
}

// eachSpan passes on the longest spans that start and end with a member, and hold no stranger.
func eachSpan(run []Glyph, member, stranger func(Glyph) bool, each func([]Glyph)) {
	start, end := -1, 0
	for i := 0; i <= len(run); i++ {
		switch {
		case i == len(run) || stranger(run[i]):
			if start >= 0 {
				each(run[start:end])
			}
			start = -1
		case member(run[i]):
			if end = i + 1; start < 0 {
				start = i
			}
		}
	}
}

// reverse reverses glyphs, and keeps each space between the same two.
func reverse(span []Glyph) {
	first := span[0].Spaced
	for i := range span[1:] {
		span[i].Spaced = span[i+1].Spaced
	}
	span[len(span)-1].Spaced = first
	slices.Reverse(span)
}

// faceBrackets turns each bracket towards the word that it touches. Some files name a mirrored bracket
// by its shape and some by its meaning.
func faceBrackets(run []Glyph) {
	for i, g := range run {
		at := strings.IndexRune(brackets, g.Rune)
		if at < 0 {
			continue
		}
		starts := i == 0 || g.Spaced
		ends := i+1 == len(run) || run[i+1].Spaced || strings.ContainsRune(".,:;!?،؛؟", run[i+1].Rune)
		if starts && !ends {
			run[i].Rune = rune(brackets[at&^1])
		} else if ends && !starts {
			run[i].Rune = rune(brackets[at|1])
		}
	}
}
