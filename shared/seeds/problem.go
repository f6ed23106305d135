package seeds

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Problem is a line of a seeds file that gives no seed.
type Problem struct {
	File string
	// Line counts from 1.
	Line int
	// Text is the start of what was read as the seed, without any password. It may be empty.
	Text  string
	Cause string
}

// String returns "FILE:N: cause: text" on one line that is safe for a terminal.
func (p Problem) String() string {
	s := fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Cause)
	if p.Text != "" {
		s += ": " + redact(p.Text)
	}
	return printable(s)
}

var (
	schemePrefix = regexp.MustCompile(`^\w+://`)
	secret       = regexp.MustCompile(
		`(?i)((?:pass\w*|pwd|secret|token|key|auth|sig\w*|sess\w*|sid|jwt|credentials?|appid)\s*=)[^&]*`)
)

// redact hides passwords, and then shortens text. It hides all up to the last "@", since the
// password in a bad line may hold anything.
func redact(text string) string {
	const maxRunes = 80
	if at := strings.LastIndexByte(text, '@'); at >= 0 && strings.Contains(text[:at], ":") {
		text = schemePrefix.FindString(text[:at]) + "***" + text[at:]
	}
	runes := []rune(secret.ReplaceAllString(text[:min(len(text), 8*maxRunes)], "$1***"))
	if len(runes) > maxRunes {
		runes = append(runes[:maxRunes-1], '…')
	}
	return string(runes)
}

func printable(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case unicode.IsSpace(c):
			return ' '
		case !unicode.IsPrint(c):
			return unicode.ReplacementChar
		}
		return c
	}, text)
}
