package normalize

import (
	"strings"

	"golang.org/x/net/html"
)

const (
	// longestFormula bounds the search for the end of a formula in prose.
	longestFormula = 4000
	// mostFormulas bounds the elements that a page's prose adds to its tree. Further TeX stays as text.
	mostFormulas = 50_000
)

// A source is TeX that stood between delimiters.
type source struct {
	tex     string
	display bool
}

func mayHoldTeX(s string) bool {
	return len(s) >= len("$x$") && (strings.IndexByte(s, '\\') >= 0 || strings.IndexByte(s, '$') >= 0)
}

// splitFormulas puts math elements in the place of the TeX that texts leave for a script to typeset.
func splitFormulas(texts []*html.Node, typeset bool) {
	formulas := 0
	for _, n := range texts {
		for ; n.Parent != nil && formulas < mostFormulas; formulas++ {
			start, end, found := nextFormula(n.Data, typeset)
			if start < 0 {
				break
			}
			n.Parent.InsertBefore(text(n.Data[:start]), n)
			n.Parent.InsertBefore(formula(found.tex, found.display), n)
			n.Data = n.Data[end:]
		}
	}
}

// nextFormula finds the first TeX between delimiters in prose, or returns a start of -1. Unless the page
// is known to be typeset, the TeX must look like it, since prose has other uses for the delimiters.
func nextFormula(s string, typeset bool) (start, end int, found source) {
	// Each failure may have read far ahead, so a text of nothing but openers is given up.
	const mostFailures = 64
	for i, failures := 0, 0; i < len(s)-1 && failures < mostFailures; i++ {
		opener, closer := delimiters(s[i:])
		if closer == "" {
			i += max(len(opener)-1, 0)
			continue
		}
		rest := s[i+len(opener) : min(len(s), i+longestFormula)]
		tex, after, closed := strings.Cut(rest, closer)
		switch {
		case !closed || strings.TrimSpace(tex) == "":
		case opener == "":
			return i, i + len(tex) + len(closer), source{tex + closer, true}
		case opener == "$" && !isDollarMath(tex, after, typeset):
		case typeset || looksLikeTeX(tex):
			return i, i + len(opener) + len(tex) + len(closer), source{tex, opener == "$$" || opener == `\[`}
		}
		failures++
		i += max(len(opener)-1, 0)
	}
	return -1, -1, source{}
}

// delimiters returns those of a formula that starts s. An environment has no opener, as it is
// a part of its TeX, and an escaped character has no closer.
func delimiters(s string) (opener, closer string) {
	if s[0] != '$' && s[0] != '\\' {
		return "", ""
	}
	switch s[:2] {
	case "$$":
		return "$$", "$$"
	case `\(`:
		return `\(`, `\)`
	case `\[`:
		return `\[`, `\]`
	case `\\`, `\$`:
		return s[:2], ""
	}
	if s[0] == '$' {
		return "$", "$"
	}
	for _, name := range [...]string{"equation", "equation*", "align", "align*", "gather", "gather*", "eqnarray"} {
		if strings.HasPrefix(s, `\begin{`+name+"}") {
			return "", `\end{` + name + "}"
		}
	}
	return "", ""
}

// isDollarMath tells a formula from what lies between two prices, or two variables of a shell.
func isDollarMath(tex, after string, typeset bool) bool {
	if after != "" && '0' <= after[0] && after[0] <= '9' {
		return false
	}
	return typeset && hasCommand(tex) || tex == strings.TrimSpace(tex)
}

func looksLikeTeX(s string) bool { return hasCommand(s) || strings.ContainsAny(s, "^_") }

func hasCommand(s string) bool {
	for _, rest, ok := strings.Cut(s, `\`); ok; _, rest, ok = strings.Cut(rest, `\`) {
		if len(rest) > 1 && isLower(rest[1]) && isLower(rest[0]|0x20) {
			return true
		}
	}
	return false
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// withoutComments removes TeX's comments, which would hide the rest of a formula that is put on one line.
func withoutComments(tex string) string {
	var b strings.Builder
	for line := range strings.Lines(tex) {
		for i := 0; i < len(line) && strings.HasSuffix(line, "\n"); i++ {
			switch line[i] {
			case '%':
				line = line[:i]
			case '\\':
				i++
			}
		}
		b.WriteString(line)
	}
	return b.String()
}

// groupEnd returns the offset of the brace that closes the group that tex starts with, or -1.
func groupEnd(tex string) int {
	for i, depth := 0, 0; i < len(tex); i++ {
		switch tex[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}
