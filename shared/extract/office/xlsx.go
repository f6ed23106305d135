package office

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A workbook holds what the sheets of an XLSX file share.
type workbook struct {
	*archive
	strings [][]textRun
	styles  []cellStyle
	numbers *numberFormatter
}

type textRun struct {
	text  string
	style restyle
}

type cellStyle struct {
	number numberFormat
	text   format
}

// The bytes that a run of a shared string, and a cell's place in its row, hold.
const runCost, cellCost = 80, 32

func readXLSX(a *archive, main *element, rels relationships, body *html.Node) {
	w := &workbook{
		archive: a, styles: cellStyles(a.optional(rels.partOfType("styles"))),
		numbers: &numberFormatter{budget: a.budget, date1904: main.child("workbookPr").is("date1904")},
	}
	if name := rels.partOfType("sharedStrings"); a.has(name) {
		a.stream(name, "si", func(item *element) {
			runs := richText(item)
			for _, run := range runs {
				a.spend(runCost + len(run.text))
			}
			a.spend(runCost)
			w.strings = append(w.strings, runs)
		})
	}
	for e := range main.child("sheets").all("sheet") {
		name := rels.part(e)
		if cmp.Or(e.attr("state"), "visible") != "visible" || name == "" || a.err != nil {
			continue
		}
		if s := w.readSheet(name); len(s.rows) > 0 {
			a.write(a.add(body, atom.H2), e.attr("name"), 0)
			s.writeTo(body)
		}
	}
}

func cellStyles(part *element) (styles []cellStyle) {
	codes := map[int]string{}
	for e := range part.child("numFmts").all("numFmt") {
		codes[e.number("numFmtId", 0)] = e.attr("formatCode")
	}
	// Bold and italic cells are how a sheet is laid out, and say nothing as emphasis.
	var fonts []format
	for e := range part.child("fonts").all("font") {
		fonts = append(fonts, runStyle(e).set&struck)
	}
	for e := range part.child("cellXfs").all("xf") {
		id := e.number("numFmtId", 0)
		styles = append(styles, cellStyle{numberFormat{id, codes[id]}, at(fonts, e.number("fontId", 0))})
	}
	return styles
}

// at returns an item by an index that a file gave, or the zero value if there is none.
func at[T any](items []T, i int) (item T) {
	if 0 <= i && i < len(items) {
		return items[i]
	}
	return item
}

// richText returns the runs of a string, without its phonetic guide.
func richText(item *element) (runs []textRun) {
	for _, e := range item.nodes() {
		switch e.tag {
		case "t":
			runs = append(runs, textRun{text: unescapeCell(e.text())})
		case "r":
			runs = append(runs, textRun{unescapeCell(e.child("t").text()), runStyle(e.child("rPr"))})
		}
	}
	return runs
}

var cellEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[[:xdigit:]]{4}_`) })

// unescapeCell undoes the escapes, such as _x000D_, with which a workbook writes what XML cannot.
func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return cellEscape().ReplaceAllStringFunc(text, func(escape string) string {
		n, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(n))
	})
}

// value returns what a cell shows. For a formula that is the result that was saved with it.
func (w *workbook) value(c *element, style cellStyle) []textRun {
	value := c.child("v").text()
	switch kind := c.attr("t"); {
	case kind == "inlineStr" && c.child("is") != nil:
		return richText(c.child("is"))
	case value == "":
		return nil
	case kind == "s":
		i, _ := strconv.Atoi(strings.TrimSpace(value))
		return at(w.strings, i)
	case kind == "b" && value == "0":
		value = "FALSE"
	case kind == "b":
		value = "TRUE"
	case kind == "" || kind == "n":
		value = w.numbers.format(value, style.number)
	}
	return []textRun{{text: unescapeCell(value)}}
}

// cellNode returns a td with the value of a cell, or nil if it shows nothing.
func (w *workbook) cellNode(c *element) *html.Node {
	style := at(w.styles, c.number("s", 0))
	runs := w.value(c, style)
	if len(runs) == 0 || style.number.code == ";;;" || w.err != nil {
		return nil
	}
	td := w.node(atom.Td)
	for _, run := range runs {
		// An empty run is paid for too, as many cells may share a string that has many.
		w.spend(cellCost)
		w.write(td, run.text, run.style.apply(style.text))
	}
	if isBlank(td) {
		return nil
	}
	return td
}
