package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// Distances are in ems, that is, in multiples of the font's size.
const (
	wordGap = 0.2
	cellGap = 1.1
	// lineShift is more than a superscript is raised, and less than lines are apart.
	lineShift = 0.6
)

// A cell is a stretch of a line with no wide gap in it.
type cell struct {
	text        string
	left, right float64
}

// A line is text on one baseline, or a row of a table. On a right-to-left page its coordinates are
// mirrored, so that it still starts at its left.
type line struct {
	Style
	cells []cell
	page  int
	// bottom is the last baseline of a row whose cells wrap.
	bottom float64
	// code is the text with its spacing, if the line is monospaced, and pitch is the width of a character.
	code  string
	pitch float64
}

func (l *line) left() float64  { return l.cells[0].left }
func (l *line) right() float64 { return l.cells[len(l.cells)-1].right }

func (l *line) text() string {
	if len(l.cells) == 1 {
		return l.cells[0].text
	}
	texts := make([]string, len(l.cells))
	for i, c := range l.cells {
		texts[i] = c.text
	}
	return strings.Join(texts, " ")
}

// linesOf groups the glyphs that are drawn one after another on a baseline.
func linesOf(glyphs []Glyph, page int) (lines []line) {
	glyphs = mendGlyphs(glyphs)
	mirrored := mostlyRightToLeft(glyphs, 2)
	for len(glyphs) > 0 {
		base, end := glyphs[0], 1
		for ; end < len(glyphs) && onLine(base, glyphs[end-1], glyphs[end]); end++ {
			if glyphs[end].Size >= base.Size {
				base = glyphs[end]
			}
		}
		if l := newLine(glyphs[:end], mirrored); len(l.cells) > 0 {
			l.page = page
			lines = append(lines, l)
		}
		glyphs = glyphs[end:]
	}
	return lines
}

// onLine reports whether g goes on from last, on the line whose largest glyph is base.
func onLine(base, last, g Glyph) bool {
	shift, size := math.Abs(g.Baseline-base.Baseline), max(g.Size, base.Size)
	if g.Left < last.Left-2*size {
		size = min(g.Size, base.Size)
	}
	return g.Angle == base.Angle && shift < lineShift*size
}

func newLine(glyphs []Glyph, mirrored bool) line {
	l := line{Style: commonStyle(glyphs)}
	l.bottom = l.Baseline
	bidirectional := slices.ContainsFunc(glyphs, isRightToLeft)
	if bidirectional {
		sortVisually(glyphs)
	} else if l.Mono {
		l.code, l.pitch = spacedOut(glyphs)
	}
	rightToLeft := bidirectional && readsRightToLeft(glyphs)
	for _, run := range splitAtGaps(glyphs) {
		c := cell{left: run[0].Left, right: max(run[0].Left, run[len(run)-1].Right)}
		if mirrored {
			c.left, c.right = -c.right, -c.left
		}
		if bidirectional {
			sortLogically(run, rightToLeft)
		}
		c.text = spell(run)
		l.cells = append(l.cells, c)
	}
	slices.SortStableFunc(l.cells, func(a, b cell) int { return cmp.Compare(a.left, b.left) })
	// The bullet or number of an item is no column.
	if len(l.cells) > 1 && isLabel(l.cells[0].text, l.cells[1].text) {
		l.cells[1].text, l.cells[1].left = l.cells[0].text+" "+l.cells[1].text, l.cells[0].left
		l.cells = l.cells[1:]
	}
	return l
}

// commonStyle returns the largest style that is not rare in a line. It is bold or monospaced only if
// all the letters are.
func commonStyle(glyphs []Glyph) Style {
	sizes := make([]float64, len(glyphs))
	for i, g := range glyphs {
		sizes[i] = g.Size
	}
	slices.Sort(sizes)
	style := glyphs[slices.IndexFunc(glyphs, func(g Glyph) bool { return g.Size == sizes[len(sizes)*3/4] })].Style
	style.Mono = glyphs[0].Mono
	mono := 0
	for _, g := range glyphs {
		if g.Mono {
			mono++
		}
		if unicode.IsLetter(g.Rune) {
			// Code takes its Chinese and Japanese from another font.
			style.Bold, style.Mono = style.Bold && g.Bold, style.Mono && (g.Mono || isUnspaced(g.Rune))
		}
	}
	style.Mono = style.Mono && 3*mono > 2*len(glyphs)
	return style
}

// splitAtGaps cuts a line at its wide gaps, and at the rows of dots that lead the eye across one.
func splitAtGaps(glyphs []Glyph) (runs [][]Glyph) {
	const minLeader = 5
	start, wide := 0, max(cellGap, 1.5*justifiedGap(glyphs))
	cut := func(end, next int) {
		if end > start {
			runs = append(runs, glyphs[start:end])
		}
		start = next
	}
	for i := 1; i < len(glyphs); i++ {
		last, g, dots := glyphs[i-1], glyphs[i], 0
		for i+dots < len(glyphs) && strings.ContainsRune(".·…", glyphs[i+dots].Rune) {
			dots++
		}
		switch size := max(last.Size, g.Size); {
		case dots >= minLeader:
			cut(i, i+dots)
			i += dots
		case g.Left-last.Right > wide*size || g.Right < last.Left-2*size:
			cut(i, i)
		}
	}
	cut(len(glyphs), 0)
	return runs
}

// justifiedGap returns the usual space between a line's words, if it has several that follow small letters.
func justifiedGap(glyphs []Glyph) float64 {
	var gaps []float64
	for i, g := range glyphs[1:] {
		if gap := (g.Left - glyphs[i].Right) / g.Size; gap > wordGap && gap < 2*cellGap && unicode.IsLower(glyphs[i].Rune) {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) < 3 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// maxBlanks bounds the spaces that stand for one gap in monospaced text.
const maxBlanks = 40

// spacedOut spells a monospaced line with as many spaces as its gaps are wide.
func spacedOut(glyphs []Glyph) (code string, pitch float64) {
	middle := glyphs[len(glyphs)/2]
	pitch = min(max(middle.Right-middle.Left, middle.Size/2), middle.Size*0.62)
	var b strings.Builder
	start := 0
	for i, g := range glyphs[1:] {
		if n := blanks(g.Left-glyphs[i].Right, pitch); n > 0 {
			b.WriteString(spell(glyphs[start:i+1]) + strings.Repeat(" ", n))
			start = i + 1
		}
	}
	return b.String() + spell(glyphs[start:]), pitch
}

func blanks(width, pitch float64) int { return int(min(max(math.Round(width/pitch), 0), maxBlanks)) }
