package chunk

import (
	"slices"
	"strings"
)

// maxDepth bounds the nesting that is followed. weft writes less.
const maxDepth = 32

const quotation = "> "

// A margin has what each open list item or quotation puts before a line, the outermost first.
type margin []string

func (m margin) String() string { return strings.Join(m, "") }

// match returns the part of the margin that a line continues, and the rest of the line.
func (m margin) match(line string) (kept margin, rest string) {
	for i, indent := range m {
		if !strings.HasPrefix(line, indent) {
			return m[:i], line
		}
		line = line[len(indent):]
	}
	return m, line
}

// extend returns the margin with the items and quotations that begin at the start of a text, and the rest of the text.
func (m margin) extend(text string) (extended margin, rest string) {
	m = slices.Clip(m)
	for len(m) < maxDepth {
		indent := indentOf(text)
		if indent == "" {
			break
		}
		m, text = append(m, indent), text[len(indent):]
	}
	return m, text
}

// indentOf returns the indentation for the marker that a text starts with, or "" if it starts with none.
func indentOf(text string) string {
	const maxDigits = 9
	afterNumber := strings.TrimLeft(text, "0123456789")
	switch digits := len(text) - len(afterNumber); {
	case strings.HasPrefix(text, quotation):
		return quotation
	case strings.HasPrefix(text, "- "):
		return "  "
	case 0 < digits && digits <= maxDigits && (strings.HasPrefix(afterNumber, ". ") || strings.HasPrefix(afterNumber, ") ")):
		return strings.Repeat(" ", digits+2)
	}
	return ""
}

// isBlank reports whether a line has nothing but a margin.
func isBlank(line string) bool { return strings.Trim(line, " \t\n>") == "" }
