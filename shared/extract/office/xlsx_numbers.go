package office

import (
	"cmp"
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
	cells    map[numberFormat]scratchCell
	work     int
}

type scratchCell struct {
	name string // empty if the format is not applied
	work int    // of one use
}

const (
	scratchSheet = "Sheet1"
	// Excel itself allows about 250 formats in a workbook, of 255 characters.
	maxFormats    = 1000
	maxFormatCode = 255
	// maxFormatWork bounds the time that formatting takes. Its unit is about a microsecond.
	maxFormatWork = 8_000_000
	// english makes a date several times as fast, as excelize searches all its locales for one that is not named.
	english = "[$-409]"
)

var errFormats = tooMany("office_size", maxFormatWork, "steps to format its numbers")

func (n *numberFormatter) format(value string, f numberFormat) string {
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return value
	}
	value = general(number)
	if !f.applies() {
		return value
	}
	cell := n.cellFor(f)
	n.work += cell.work
	if n.work > maxFormatWork {
		n.fail(errFormats)
	}
	if cell.name == "" || n.err != nil {
		return value
	}
	n.fail(n.scratch.SetCellDefault(scratchSheet, cell.name, value))
	shown, err := n.scratch.GetCellValue(scratchSheet, cell.name)
	n.fail(err)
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

// cellFor returns the scratch cell that has a format.
func (n *numberFormatter) cellFor(f numberFormat) scratchCell {
	if cell, known := n.cells[f]; known || len(n.cells) == maxFormats {
		return cell
	}
	if n.scratch == nil {
		n.scratch, n.cells = excelize.NewFile(), map[numberFormat]scratchCell{}
		n.fail(n.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &n.date1904}))
	}
	style, code := &excelize.Style{NumFmt: f.id}, cmp.Or(f.code, builtInDate(f.id))
	parts := dateParts(code)
	cell := scratchCell{name: "A" + strconv.Itoa(len(n.cells)+1), work: 8 + len(code)/2 + 3*parts}
	switch {
	case parts > 0 && !strings.Contains(code, "[$"):
		code = english + code
	case !strings.HasPrefix(code, english) || strings.Count(code, "[$") > 1:
		cell.work += 15 * parts
	}
	if code != "" {
		style = &excelize.Style{CustomNumFmt: &code}
	}
	id, err := n.scratch.NewStyle(style)
	if err != nil || n.scratch.SetCellStyle(scratchSheet, cell.name, cell.name, id) != nil {
		cell.name = ""
	}
	n.cells[f] = cell
	return cell
}

// builtInDate returns the code of one of Excel's own formats of dates and times. Those that follow the
// reader's locale are written in the one way that none misreads.
func builtInDate(id int) string {
	const date, first = "yyyy-mm-dd", 14
	switch {
	case 27 <= id && id <= 31, id == 36, 50 <= id && id <= 58:
		return date
	case 32 <= id && id <= 35:
		return "h:mm:ss"
	}
	codes := []string{date, "d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", date + " h:mm"}
	if id >= 45 {
		return at([]string{"mm:ss", "[h]:mm:ss", "mm:ss.0"}, id-45)
	}
	return at(codes, id-first)
}

// dateParts counts the runs of letters in a code that may stand for a part of a date.
func dateParts(code string) (parts int) {
	code = strings.ReplaceAll(strings.ToLower(code), "[red]", "")
	for i := range len(code) {
		if strings.IndexByte("ymdhsaegr", code[i]) >= 0 && (i == 0 || code[i-1] != code[i]) {
			parts++
		}
	}
	return parts
}
