package export

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isControl reports whether a terminal may take r for a command.
func isControl(r rune) bool { return r < ' ' && r != '\t' && r != '\n' || 0x7f <= r && r <= 0x9f }

// isBidi reports whether r changes the order in which the text around it is shown.
func isBidi(r rune) bool { return r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r) }

// WithoutControls is for formats that have no escapes. It drops carriage returns and bidirectional controls, and
// replaces other control characters and invalid UTF-8 with U+FFFD.
func WithoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r', isBidi(r):
			return -1
		case isControl(r):
			return utf8.RuneError
		}
		return r
	}, text)
}
