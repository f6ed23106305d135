package pdf

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func isProse(l *line) bool { return len(l.cells) == 1 && strings.Count(l.cells[0].text, " ") > 5 }

func isFigures(s string) bool {
	return strings.ContainsFunc(s, unicode.IsDigit) && !strings.ContainsFunc(s, unicode.IsLetter)
}

func startsSmall(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLower(first)
}

// maxWraps is the most lines that a cell may have.
const maxWraps = 12

// rowsOf makes one line of each row of a table whose cells wrap.
func rowsOf(page []line, body body, words *vocabulary) (rows []line) {
	wraps := 0
	for _, l := range page {
		start := rowStart(rows, &l)
		if start < 0 && wraps < maxWraps && len(rows) > 0 && wrapsFrom(&rows[len(rows)-1], &l, body) {
			start = len(rows) - 1
		}
		if start < 0 {
			rows, wraps = append(rows, l), 0
			continue
		}
		row := &rows[start]
		for _, part := range append(rows[start+1:], l) {
			for _, c := range part.cells {
				row.add(c, words)
			}
			row.bottom, row.Mono, row.Bold = part.bottom, false, row.Bold && part.Bold
		}
		rows, wraps = rows[:start+1], wraps+1
	}
	return rows
}

// rowStart returns the first of the few lines to the left of l that it goes back up beside, or -1.
func rowStart(rows []line, l *line) int {
	start := -1
	for i := len(rows) - 1; i >= 0; i-- {
		row := &rows[i]
		if row.Angle != l.Angle || row.right() > l.left() || row.bottom > l.Baseline+lineShift*l.Size {
			break
		}
		if len(rows)-i > maxWraps/2 || l.Baseline-row.Baseline > maxWraps/2*l.Size || len(row.cells) > maxColumns {
			return -1
		}
		start = i
	}
	return start
}

// wrapsFrom reports whether l is the next line of a row's last cell.
func wrapsFrom(row, l *line, body body) bool {
	if len(row.cells) < 2 || len(row.cells) > maxColumns || len(l.cells) > 1 || row.Mono && l.Mono {
		return false
	}
	last, drop := row.cells[len(row.cells)-1], (row.bottom-l.Baseline)/l.Size
	return drop > 0 && drop < 1.2*body.leading && l.left() > row.cells[len(row.cells)-2].right && l.left() < last.right &&
		(!isFigures(l.cells[0].text) || !isFigures(last.text))
}

// add puts c at the end of the cell that it is under, or else in a cell of its own.
func (l *line) add(c cell, words *vocabulary) {
	at, _ := slices.BinarySearchFunc(l.cells, c.left, func(c cell, x float64) int { return cmp.Compare(c.right, x) })
	if at == len(l.cells) || l.cells[at].left > c.right {
		l.cells = slices.Insert(l.cells, at, c)
		return
	}
	above := l.cells[at]
	l.cells[at] = cell{string(words.join([]byte(above.text), c.text)), min(above.left, c.left), max(above.right, c.right)}
}

// maxColumns bounds the empty cells that a row is filled up with.
const maxColumns = 40

// gridOf puts each cell in the column of the fullest row that it stands under, so that a figure keeps its
// column beside an empty cell.
func gridOf(rows []line) [][]string {
	columns := slices.MaxFunc(rows, func(a, b line) int { return cmp.Compare(len(a.cells), len(b.cells)) }).cells
	grid := make([][]string, len(rows))
	for r, row := range rows {
		for i, c := range row.cells {
			// A cell moves right only while those after it still have a column each.
			for at := len(grid[r]); len(columns) <= maxColumns && len(columns)-at > len(row.cells)-i &&
				overlap(c, columns[at]) < min(overlap(c, columns[at+1]), 0); at++ {
				grid[r] = append(grid[r], "")
			}
			grid[r] = append(grid[r], c.text)
		}
	}
	return grid
}

// overlap is negative for cells that are apart.
func overlap(a, b cell) float64 { return min(a.right, b.right) - max(a.left, b.left) }
