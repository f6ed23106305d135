package markdown

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// maxColumns bounds the empty cells that colspan and rowspan can ask for.
const maxColumns = 100

// writeTable writes a table of data as one, and a table of layout as its blocks.
func writeTable(w *writer, n *html.Node) {
	rows, columns := grid(n)
	if columns < 2 {
		writeChildren(w, n)
		return
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.DataAtom == atom.Caption {
			writeNode(w, c)
		}
	}
	spanned := make([]int, min(columns, maxColumns))
	for i, row := range rows {
		if w.full() {
			return
		}
		w.startBlock()
		column := writeRow(w, row, spanned)
		if i == 0 {
			// The first row decides how many cells of the others are shown.
			w.md = append(w.md, strings.Repeat(" |", max(columns-column, 0))...)
			w.continueBlock("|" + strings.Repeat(" --- |", max(columns, column)))
		}
		w.gap = lineGap
	}
}

// writeRow writes one row and returns how many cells it took. spanned holds, for each
// column, how many more rows a cell above covers.
func writeRow(w *writer, row *html.Node, spanned []int) int {
	w.md = append(w.md, '|')
	column := 0
	endCell := func() {
		w.md, w.text = append(w.md, " |"...), append(w.text, '\t')
		column++
	}
	for cell := row.FirstChild; cell != nil; cell = cell.NextSibling {
		if !isCell(cell) {
			continue
		}
		for column < len(spanned) && spanned[column] > 0 {
			spanned[column]--
			endCell()
		}
		w.md = append(w.md, ' ')
		w.lineStart, w.gap, w.oneLine, w.inCell = len(w.md), noGap, true, true
		writeChildren(w, cell)
		w.closeSpans(0)
		w.oneLine, w.inCell = false, false
		for i := range spanOf(cell, "colspan") {
			if column < len(spanned) {
				spanned[column] = spanOf(cell, "rowspan") - 1
			} else if i > 0 {
				break
			}
			endCell()
		}
	}
	for i := column; i < len(spanned); i++ {
		spanned[i] = max(spanned[i]-1, 0)
	}
	return column
}

// grid returns the rows of a table and its width, or nothing if a cell holds
// what a single line cannot.
func grid(table *html.Node) (rows []*html.Node, columns int) {
	headed, paragraphs := false, 0
	for n := table.FirstChild; n != nil; n = dom.Next(n, table) {
		switch a := n.DataAtom; {
		case a == atom.Table || dom.IsPre(a) || dom.HeadingLevel(a) > 0 && !headed:
			return nil, 0
		case isCell(n):
			headed, paragraphs = headed || a == atom.Th, 0
		case a == atom.P || a == atom.Li || a == atom.Br:
			paragraphs++
			if paragraphs > 4 && !headed {
				return nil, 0
			}
		case a == atom.Tr:
			cells, width := 0, 0
			for c := n.FirstChild; c != nil; c = c.NextSibling {
				if isCell(c) {
					cells, width = cells+1, width+spanOf(c, "colspan")
				}
			}
			if cells > 0 {
				rows, columns = append(rows, n), max(columns, cells, min(width, maxColumns))
			}
		}
	}
	if len(rows) < 2 && !headed {
		return nil, 0
	}
	return rows, columns
}

func isCell(n *html.Node) bool { return n.DataAtom == atom.Td || n.DataAtom == atom.Th }

// isAloneInCell reports whether an image is in a cell without words, for which its alt then speaks.
func isAloneInCell(img *html.Node) bool {
	for n := img.Parent; n != nil; n = n.Parent {
		if text, brief := dom.Brief(n); !brief || text != "" || isCell(n) {
			return brief && text == ""
		}
	}
	return false
}

func spanOf(cell *html.Node, key string) int {
	n, _ := strconv.Atoi(cmp.Or(dom.Attr(cell, key), "1")) // a bad number is 0, and so counts as 1
	return min(max(n, 1), maxColumns)
}
