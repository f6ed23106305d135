package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Most files draw their text in the order in which it is read, so that order is kept. This file mends
// the usual exceptions.

// partColumns parts columns of prose that are drawn across the page, line by line.
func partColumns(page []line) (out []line) {
	const minLines = 4
	for start, end := 0, 0; start < len(page); start = end {
		wrapped := 0
		for end = start; end < len(page) && isProsePair(&page[end], &page[start]); end++ {
			if cells := page[end].cells; startsSmall(cells[0].text) && startsSmall(cells[len(cells)-1].text) &&
				len(cells) > 1 && strings.Count(cells[0].text, " ") >= 3 {
				wrapped++
			}
		}
		end = max(end, start+1)
		if end-start < minLines || 3*wrapped < end-start {
			out = append(out, page[start:end]...)
			continue
		}
		for _, first := range page[start].cells {
			for _, l := range page[start:end] {
				if at := slices.IndexFunc(l.cells, func(c cell) bool { return startsWith(c, first, l.Size) }); at >= 0 {
					l.cells = l.cells[at : at+1 : at+1]
					out = append(out, l)
				}
			}
		}
	}
	return out
}

// isProsePair reports whether top has two or three wide cells, and each cell of l starts under its own one of them.
func isProsePair(l, top *line) bool {
	if len(top.cells) < 2 || len(top.cells) > 3 || l.Baseline > top.Baseline {
		return false
	}
	rest := l.cells
	for _, column := range top.cells {
		if column.right-column.left < 10*top.Size {
			return false
		}
		if len(rest) > 0 && startsWith(rest[0], column, l.Size) && rest[0].right < column.right+6*l.Size {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

func startsWith(c, column cell, size float64) bool { return math.Abs(c.left-column.left) < 3*size }

// joinColumns joins the rows of a table that is drawn column by column.
func joinColumns(page []line) (out []line) {
	byBaseline := map[[2]int]int{}
	for _, l := range page {
		key := [2]int{int(l.Angle), int(math.Round(l.Baseline))}
		if at, seen := byBaseline[key]; seen && shareRow(&out[at], &l) {
			row := &out[at]
			row.cells, row.Mono, row.Bold = slices.Concat(row.cells, l.cells), false, row.Bold && l.Bold
			slices.SortStableFunc(row.cells, func(a, b cell) int { return cmp.Compare(a.left, b.left) })
			continue
		}
		byBaseline[key], out = len(out), append(out, l)
	}
	return out
}

// shareRow reports whether two lines on one baseline are parts of a table's row, and not of two columns of text.
func shareRow(a, b *line) bool {
	if len(a.cells)+len(b.cells) > maxColumns || isProse(a) || isProse(b) || !sameSize(a, b) {
		return false
	}
	tabular := func(l *line) bool { return len(l.cells) > 2 || isFigures(l.text()) }
	collides := func(c cell) bool {
		return slices.ContainsFunc(a.cells, func(other cell) bool { return overlap(c, other) > 0 })
	}
	return (tabular(a) || tabular(b)) && !slices.ContainsFunc(b.cells, collides)
}

// A stack is lines that are drawn one under another.
type stack struct {
	lines []line
	span  cell
}

func (s *stack) isAbove(other *stack) bool {
	last, first := &s.lines[len(s.lines)-1], &other.lines[0]
	narrower := min(s.span.right-s.span.left, other.span.right-other.span.left)
	return last.Angle == first.Angle && last.bottom > first.Baseline+lineShift*first.Size &&
		overlap(s.span, other.span) > narrower/2
}

// readingOrder moves a stack of lines before an earlier one that it stands above, such as a title that is
// drawn last.
func readingOrder(page []line) []line {
	// A page with more is a map or a chart, which has no order.
	const maxStacks = 100
	var stacks []*stack
	for start, end := 0, 1; start < len(page); start, end = end, end+1 {
		s := &stack{span: page[start].span()}
		for ; end < len(page); end++ {
			l, above := &page[end], &page[end-1]
			if drop := (above.bottom - l.Baseline) / l.Size; l.Angle != above.Angle || drop < -lineShift || drop > 5 {
				break
			}
			s.span = cell{left: min(s.span.left, l.left()), right: max(s.span.right, l.right())}
		}
		s.lines = page[start:end]
		at := slices.IndexFunc(stacks, s.isAbove)
		if at < 0 {
			at = len(stacks)
		}
		if stacks = slices.Insert(stacks, at, s); len(stacks) > maxStacks {
			return page
		}
	}
	ordered := make([]line, 0, len(page))
	for _, s := range stacks {
		ordered = append(ordered, s.lines...)
	}
	return ordered
}
