package pdf

import (
	"math"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// These stand around raised and lowered text. No glyph is a control character, so a file cannot forge them.
const (
	superscript = '\x01'
	subscript   = '\x02'
	endOfScript = '\x03'
	scriptMarks = "\x01\x02\x03"
)

// negation is the stroke that TeX draws before a sign, to make ≠ of =.
const negation = '\u0338'

// accents maps the accents that TeX draws as glyphs of their own to combining marks.
var accents = map[rune]rune{
	'`': '\u0300', '´': '\u0301', 'ˆ': '\u0302', '˜': '\u0303', '¯': '\u0304', '˘': '\u0306', '˙': '\u0307',
	'¨': '\u0308', '˚': '\u030a', '˝': '\u030b', 'ˇ': '\u030c', '¸': '\u0327', '˛': '\u0328',
}

// texCodes holds what TeX's encodings OT1 and T1 have in the place of control characters. A font that
// has no map to Unicode gives these codes.
var texCodes = map[rune]rune{
	0x0b: 'ﬀ', 0x0c: 'ﬁ', 0x0d: 'ﬂ', 0x0e: 'ﬃ', 0x0f: 'ﬄ',
	0x1b: 'ﬀ', 0x1c: 'ﬁ', 0x1d: 'ﬂ', 0x1e: 'ﬃ', 0x1f: 'ﬄ',
	0x10: '“', 0x11: '”', 0x15: '–', 0x16: '—',
}

// mendGlyphs puts accents on their letters, and drops the glyphs that are no text. It works in place.
func mendGlyphs(glyphs []Glyph) []Glyph {
	kept := glyphs[:0]
	for i, g := range glyphs {
		var last, next Glyph
		if len(kept) > 0 {
			last = kept[len(kept)-1]
		}
		if i+1 < len(glyphs) {
			next = glyphs[i+1]
		}
		if unicode.IsControl(g.Rune) {
			beside := func(other Glyph) bool { return other.Style == g.Style && unicode.IsLetter(other.Rune) }
			g.Rune = texCodes[g.Rune]
			if g.Rune == 0 || !beside(last) && !beside(next) {
				continue
			}
		}
		mark, isAccent := accents[g.Rune]
		if g.Rune >= 0x300 && g.Rune <= 0x36f {
			mark, isAccent = g.Rune, true
		}
		switch {
		case isAccent && isOver(g, next), g.Rune == negation && unicode.Is(unicode.Sm, next.Rune):
			// The two change places, as a mark follows its letter.
			next.Spaced, glyphs[i+1] = g.Spaced, markOn(next, mark)
			if next.Rune == 'ı' {
				next.Rune = 'i'
			}
			kept = append(kept, next)
		case isAccent && isOver(g, last):
			kept = append(kept, markOn(last, mark))
		default:
			kept = append(kept, g)
		}
	}
	turnVerticalText(kept)
	return kept
}

func isOver(accent, letter Glyph) bool {
	return accent.middle() > letter.Left && accent.middle() < letter.Right && unicode.IsLetter(letter.Rune) &&
		math.Abs(letter.Baseline-accent.Baseline) < lineShift*letter.Size
}

func markOn(letter Glyph, mark rune) Glyph {
	letter.Rune, letter.Spaced = mark, false
	return letter
}

// spell returns the text of a run of glyphs, with marks around its superscripts and subscripts.
func spell(run []Glyph) string {
	var b strings.Builder
	base, script := run[0], rune(0)
	// The number of a footnote comes before the text that it is raised above.
	for _, g := range run[:min(len(run), 4)] {
		if g.Size > base.Size && scriptOf(base, g) == superscript {
			base = g
		}
	}
	for i, g := range run {
		next := scriptOf(g, base)
		if next != script && script != 0 {
			b.WriteRune(endOfScript)
		}
		if i > 0 && spaceBetween(run[i-1], g, next != script) {
			b.WriteByte(' ')
		}
		if next != script && next != 0 {
			b.WriteRune(next)
		}
		if script = next; script == 0 {
			base = g
		}
		writePlain(&b, g.Rune)
	}
	if script != 0 {
		b.WriteRune(endOfScript)
	}
	return norm.NFC.String(b.String())
}

// scriptOf says whether g is a superscript or a subscript of base, or returns 0.
func scriptOf(g, base Glyph) rune {
	rise, smaller := (g.Baseline-base.Baseline)/base.Size, g.Size < 0.9*base.Size
	switch {
	case g.Size < 0.45*base.Size:
		return 0
	case rise > 0.2 && (smaller || unicode.IsDigit(g.Rune) && unicode.IsDigit(base.Rune)):
		return superscript
	case rise < -0.08 && smaller:
		return subscript
	}
	return 0
}

// spaceBetween trusts the engine between letters. Figures go by their places, because some programs set
// the columns of a table by spacing out characters.
func spaceBetween(last, g Glyph, scriptChanges bool) bool {
	gap := max(g.Left-last.Right, last.Left-g.Right) / max(g.Size, last.Size)
	inFigure := func(r rune) bool { return unicode.IsDigit(r) || r == ',' || r == '.' }
	switch {
	case g.Rune >= 0x300 && unicode.IsMark(g.Rune):
		return false
	case scriptChanges:
		return gap > wordGap
	case isUnspaced(last.Rune) && isUnspaced(g.Rune):
		return gap > 0.45 || g.Spaced && gap > wordGap
	case inFigure(last.Rune) && inFigure(g.Rune):
		return g.Spaced && math.Abs(g.Left-last.Right) > 0.05*g.Size || gap > 1.5*wordGap ||
			math.Abs(last.Baseline-g.Baseline) > wordGap*g.Size
	}
	return g.Spaced || gap > 2*wordGap
}

// writePlain writes a ligature, a positional form of Arabic or a Kangxi radical as the letters that
// a search would ask for.
func writePlain(b *strings.Builder, r rune) {
	if r >= 0xfb00 && r <= 0xfdff || r >= 0xfe70 && r <= 0xfefc || r >= 0x2f00 && r <= 0x2fdf {
		b.WriteString(strings.TrimSpace(norm.NFKC.String(string(r))))
	} else {
		b.WriteRune(r)
	}
}

// isUnspaced reports whether r is of a script that puts no spaces between words, nor at a line's end.
func isUnspaced(r rune) bool {
	return r >= 0x0e00 && (r >= 0x2e80 && r <= 0x30ff || r >= 0xff00 && r <= 0xff9f ||
		unicode.In(r, unicode.Han, unicode.Thai, unicode.Lao, unicode.Khmer))
}

// turnVerticalText gives Chinese or Japanese that runs down the page the axes of a line. The engine
// reports each of its glyphs as upright, on a baseline of its own.
func turnVerticalText(glyphs []Glyph) {
	const minColumn = 4
	for start, end := 0, 1; start < len(glyphs); start, end = end, end+1 {
		for end < len(glyphs) && isStacked(glyphs[end-1], glyphs[end]) {
			end++
		}
		if end-start < minColumn {
			continue
		}
		column := glyphs[start].Left
		for i := start; i < end; i++ {
			g := &glyphs[i]
			g.Left, g.Right, g.Baseline, g.Angle, g.Spaced = -g.Baseline-g.Size, -g.Baseline, column, -90, false
		}
	}
}

func isStacked(above, g Glyph) bool {
	step := (above.Baseline - g.Baseline) / g.Size
	return isUnspaced(above.Rune) && isUnspaced(g.Rune) &&
		step > 0.3 && step < 1.7 && math.Abs(above.Left-g.Left) < 0.7*g.Size
}
