package export

import (
	"io"
	"maps"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxCell is the most UTF-16 units that Excel holds in a cell.
const maxCell = 32767

func writeCSV(out io.Writer, s Source) error {
	var header []any
	for _, c := range s.header() {
		header = append(header, c.name)
		if c.name == "fields" {
			for _, name := range s.FieldNames {
				header = append(header, "fields."+name)
			}
		}
	}
	// Without a byte order mark, Excel reads the file in a legacy charset.
	w := csvWriter{out: out, line: []byte("\ufeff")}
	if err := w.write(header); err != nil {
		return err
	}
	return s.eachLine(func(cells []cell) error {
		values := make([]any, 0, len(header))
		for _, c := range cells {
			if c.name != "fields" {
				values = append(values, c.value)
				continue
			}
			fields, _ := c.value.(map[string]any)
			if s.Records != nil {
				c.value = otherFields(fields, s.FieldNames)
			}
			values = append(values, c.value)
			for _, name := range s.FieldNames {
				values = append(values, fields[name])
			}
		}
		return w.write(values)
	})
}

// otherFields returns the fields that have no column of their own, or nil if there are none.
func otherFields(fields map[string]any, columns []string) any {
	others := maps.Clone(fields)
	for _, name := range columns {
		delete(others, name)
	}
	if len(others) == 0 {
		return nil
	}
	return others
}

// csvWriter replaces encoding/csv, which leaves a cell with a semicolon or a tab unquoted.
// LibreOffice splits there too, and what follows could be a formula.
type csvWriter struct {
	out  io.Writer
	line []byte
	json jsonEncoder
}

func (w *csvWriter) write(values []any) error {
	for i, value := range values {
		if i > 0 {
			w.line = append(w.line, ',')
		}
		text, err := w.text(value)
		if err != nil {
			return err
		}
		text = spreadsheetText(text)
		if strings.ContainsAny(text, ",\"\n\t ;|") {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		w.line = append(w.line, text...)
	}
	w.line = append(w.line, "\r\n"...)
	_, err := w.out.Write(w.line)
	w.line = w.line[:0]
	return err
}

func (w *csvWriter) text(value any) (string, error) {
	switch v := value.(type) {
	case nil:
		return "", nil
	case string:
		return v, nil
	case time.Time:
		return v.Format(time.RFC3339Nano), nil
	}
	text, err := w.json.encode(value)
	return string(text), err
}

// spreadsheetText returns text as a cell that is not a formula and is within maxCell.
func spreadsheetText(text string) string {
	text = WithoutControls(text)
	if mayBeFormula(text) {
		text = "'" + text
	}
	if len(text) <= maxCell {
		return text
	}
	units, cut := 0, 0
	for i, r := range text {
		if units < maxCell {
			cut = i
		}
		units += utf16.RuneLen(r)
		if units > maxCell {
			return text[:cut] + "…"
		}
	}
	return text
}

// mayBeFormula ignores what a spreadsheet may trim, and treats full-width and small forms as ASCII.
func mayBeFormula(text string) bool {
	if digits, negative := strings.CutPrefix(text, "-"); negative && strings.Trim(digits, "0123456789.") == "" {
		_, err := strconv.ParseFloat(digits, 64)
		return err != nil
	}
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	_, size := utf8.DecodeRuneInString(text)
	return strings.IndexAny(norm.NFKC.String(text[:size]), "=+-@−") == 0
}
