package office

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A numberFormat is one of Excel's own, which has no code, or one that a workbook defines.
type numberFormat struct {
	id   int
	code string
}

// A numberFormatter writes numbers as their formats show them. Package excelize formats only cells, so each
// number passes through a scratch workbook that has a cell for each format. The crawled file never reaches it.
type numberFormatter struct {
	*budget
	date1904 bool
	scratch  *excelize.File
	cells    map[numberFormat]string
}

const (
	scratchSheet = "Sheet1"
	// Excel itself allows about 250 formats in a workbook, of 255 characters.
	maxFormats    = 1000
	maxFormatCode = 255
	// formatCost is spent for each byte of a code at each use, which bounds the time that formatting takes.
	formatCost = 6
)

func (n *numberFormatter) format(value string, f numberFormat) string {
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return value
	}
	value = general(number)
	if !f.applies() || !n.spend(formatCost*len(f.code)) {
		return value
	}
	cell := n.cellFor(f)
	if cell == "" || n.scratch.SetCellDefault(scratchSheet, cell, value) != nil {
		return value
	}
	shown, err := n.scratch.GetCellValue(scratchSheet, cell)
	if err != nil {
		return value
	}
	return shown
}

// general writes a number with the 15 digits that Excel keeps, so that 0.1 + 0.2 is 0.3.
func general(number float64) string {
	short := strconv.FormatFloat(number, 'G', 15, 64)
	if size := math.Abs(number); size < 1e-9 && size > 0 || size >= 1e21 {
		return short
	}
	number, _ = strconv.ParseFloat(short, 64)
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// applies reports whether a format changes a number, and excelize can be trusted with it. That package ignores
// conditions such as [>1000], and would give a number the unit of another range. Its search for a long
// denominator may not end.
func (f numberFormat) applies() bool {
	if f.id == 0 && f.code == "" || strings.EqualFold(f.code, "General") || len(f.code) > maxFormatCode {
		return false
	}
	return !slices.ContainsFunc([]string{"[<", "[>", "[=", "????????"}, func(part string) bool {
		return strings.Contains(f.code, part)
	})
}

// cellFor returns the scratch cell that has a format, or "" if there can be none.
func (n *numberFormatter) cellFor(f numberFormat) string {
	if cell, known := n.cells[f]; known || len(n.cells) == maxFormats {
		return cell
	}
	if n.scratch == nil {
		// Excel's short date follows the reader's locale, so it is written in the one way that none misreads.
		n.scratch = excelize.NewFile(excelize.Options{ShortDatePattern: "yyyy-mm-dd", CultureInfo: excelize.CultureNameEnUS})
		n.cells = map[numberFormat]string{}
		n.fail(n.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &n.date1904}))
	}
	style, cell := &excelize.Style{NumFmt: f.id}, "A"+strconv.Itoa(len(n.cells)+1)
	if f.code != "" {
		style = &excelize.Style{CustomNumFmt: &f.code}
	}
	id, err := n.scratch.NewStyle(style)
	if err != nil || n.scratch.SetCellStyle(scratchSheet, cell, cell, id) != nil {
		cell = ""
	}
	n.cells[f] = cell
	return cell
}
