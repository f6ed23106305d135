package office

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A sheet holds only the cells that show something, so the space between them costs nothing.
type sheet struct {
	*budget
	rows []sheetRow
}

type sheetRow struct {
	number int
	cells  []sheetCell
}

type sheetCell struct {
	column int
	td     *html.Node
}

// readSheet reads the cells that a reader sees. The rows of package excelize are not used: they hold every
// cell up to the last, and drop superscripts.
func (w *workbook) readSheet(name string) *sheet {
	s, number, data := &sheet{budget: w.budget}, 0, w.read(name)
	// A sheet whose values cannot fit is refused before any is formatted.
	least := (2*nodeCost + cellCost) * bytes.Count(data, []byte("</v>"))
	if w.spend(least) {
		w.release(least)
	}
	root := w.decode(name, data, "row", func(e *element) {
		number = e.number("r", number+1)
		if e.is("hidden") {
			return
		}
		row, column := sheetRow{number: number}, 0
		for c := range e.all("c") {
			column++
			if x, _, err := excelize.CellNameToCoordinates(c.attr("r")); err == nil {
				column = max(x, column)
			}
			if td := w.cellNode(c); td != nil {
				row.cells = append(row.cells, sheetCell{column, td})
			}
		}
		if len(row.cells) > 0 && w.spend(cellCost) {
			s.rows = append(s.rows, row)
		}
	})
	slices.SortStableFunc(s.rows, func(a, b sheetRow) int { return cmp.Compare(a.number, b.number) })
	rels := w.relationships(name)
	for link := range root.child("hyperlinks").all("hyperlink") {
		href := rels.url(link)
		s.eachIn(link.attr("ref"), func(c *sheetCell, _ bool) {
			if text := c.td; isLink(href) && s.err == nil && text.FirstChild.DataAtom != atom.A {
				c.td = s.node(atom.Td)
				moveChildren(s.link(c.td, href), text)
			}
		})
	}
	for merged := range root.child("mergeCells").all("mergeCell") {
		s.eachIn(merged.attr("ref"), func(c *sheetCell, first bool) {
			if !first {
				c.td = &html.Node{}
			}
		})
	}
	s.dropUnseen(root.child("cols"))
	return s
}

// eachIn visits the cells of a range such as A1:C3. It pays for each step, since ranges may overlap.
func (s *sheet) eachIn(ref string, visit func(c *sheetCell, first bool)) {
	from, to, _ := strings.Cut(ref, ":")
	left, top, err := excelize.CellNameToCoordinates(from)
	right, bottom, errTo := excelize.CellNameToCoordinates(cmp.Or(to, from))
	if err != nil || errTo != nil {
		return
	}
	i, _ := slices.BinarySearchFunc(s.rows, top, func(r sheetRow, n int) int { return cmp.Compare(r.number, n) })
	for ; i < len(s.rows) && s.rows[i].number <= bottom && s.spend(cellCost); i++ {
		cells := s.rows[i].cells
		j, _ := slices.BinarySearchFunc(cells, left, func(c sheetCell, n int) int { return cmp.Compare(c.column, n) })
		for ; j < len(cells) && cells[j].column <= right && s.spend(cellCost); j++ {
			visit(&cells[j], s.rows[i].number == top && cells[j].column == left)
		}
	}
}

// dropUnseen removes the cells of hidden columns, those that a merged cell covers, and the rows left empty.
func (s *sheet) dropUnseen(columns *element) {
	hiddenColumns := make([]bool, excelize.MaxColumns+1)
	for e := range columns.all("col") {
		first, last := e.number("min", 1), min(e.number("max", 0), excelize.MaxColumns)
		if e.is("hidden") && first <= last && s.spend(last-first) {
			for i := first; i <= last; i++ {
				hiddenColumns[i] = true
			}
		}
	}
	for i := range s.rows {
		s.rows[i].cells = slices.DeleteFunc(s.rows[i].cells, func(c sheetCell) bool {
			return at(hiddenColumns, c.column) || c.td.FirstChild == nil
		})
	}
	s.rows = slices.DeleteFunc(s.rows, func(r sheetRow) bool { return len(r.cells) == 0 })
}

// writeTo writes the sheet as a table of the columns in use. Lone cells at its top left are titles, and
// come before the table, so that its first row is the real header.
func (s *sheet) writeTo(body *html.Node) {
	rows, first := s.rows, usedColumns(s.rows)[0]
	for ; len(rows) > 0 && len(rows[0].cells) == 1 && rows[0].cells[0].column == first; rows = rows[1:] {
		moveChildren(s.add(body, atom.P), rows[0].cells[0].td)
	}
	table, columns := s.add(body, atom.Table), usedColumns(rows)
	for i, row := range rows {
		tr, next := s.add(table, atom.Tr), 0
		for _, c := range row.cells {
			for ; columns[next] < c.column && s.err == nil; next++ {
				s.add(tr, atom.Td)
			}
			if i == 0 {
				c.td.DataAtom, c.td.Data = atom.Th, "th"
			}
			tr.AppendChild(c.td)
			next++
		}
	}
}

func usedColumns(rows []sheetRow) []int {
	used := map[int]bool{}
	for _, row := range rows {
		for _, c := range row.cells {
			used[c.column] = true
		}
	}
	return slices.Sorted(maps.Keys(used))
}
