package seeds

import "strings"

// maxCellLines is how many line breaks a quoted cell may hold.
const maxCellLines = 500

// cells splits the row that starts with text, and takes further lines from in if a quoted cell spans
// them. encoding/csv would let one stray quote swallow the rest of the file; here a quote that is
// not properly closed is an ordinary character.
func cells(text, sep string, in *lines) []string {
	var row []string
	for len(row) <= maxColumns {
		if body, quoted := strings.CutPrefix(strings.TrimLeft(text, padding(sep)), `"`); quoted {
			if cell, rest, ok := quotedCell(body, sep, in); ok {
				row = append(row, trim(strings.ReplaceAll(cell, `""`, `"`)))
				if rest == "" {
					break
				}
				text = rest[len(sep):]
				continue
			}
		}
		cell, rest, more := strings.Cut(text, sep)
		row = append(row, unquote(trim(cell)))
		if !more {
			break
		}
		text = rest
	}
	return row
}

// quotedCell reads from after an opening quote. rest is empty or starts with sep.
func quotedCell(text, sep string, in *lines) (cell, rest string, ok bool) {
	var above []string
	size := 0
	for {
		if end := closingQuote(text); end >= 0 {
			rest = strings.TrimLeft(text[end+1:], padding(sep))
			if rest != "" && !strings.HasPrefix(rest, sep) {
				return "", "", false
			}
			in.ahead = in.ahead[len(above):]
			return strings.Join(append(above, text[:end]), "\n"), rest, true
		}
		next, more := in.peek(len(above))
		size += len(text)
		if !more || size > maxLine || len(above) == maxCellLines {
			return "", "", false
		}
		above, text = append(above, text), next.text
	}
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if !strings.HasPrefix(text[i:], `""`) {
			return i
		}
		i++
	}
	return -1
}

// padding is what may stand between a quote and the separator.
func padding(sep string) string {
	if sep == " " {
		return ""
	}
	return " "
}
