package urls

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// form is one line of actionTable.
type form struct {
	rule, what string
	// rank is the line's place in the table.
	rank   int
	host   string
	path   []choice
	params []condition
	// markWords are the segments, or else the parameter names, of which a matching URL has one.
	markWords choice
	// markParam is the index of the mark in params, or -1 if the mark is a segment.
	markParam int
}

// choice is a list of words, of which one must match.
type choice []string

// condition asks for a parameter.
type condition struct{ name, value choice }

// shapes are the words in braces.
var shapes = map[string]func(string) bool{
	"{n}":    func(s string) bool { return s != "" && isNumber(s) },
	"{time}": func(s string) bool { return len(s) == len("1700000000") && isNumber(s) },
	"{hash}": func(s string) bool {
		s, _ = splitAt(s, '.') // as in ".patch"
		return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
	},
	"{range}":    func(s string) bool { return strings.Contains(s, "...") },
	"{title.n}":  func(s string) bool { return s != "" && isNumber(s[strings.LastIndexByte(s, '.')+1:]) },
	"{page}":     isPageName,
	"{ns:page}":  func(s string) bool { return strings.Contains(s, ":") },
	"{WikiName}": isWikiName,
}

// isPageName reports whether a segment names a page, and not a script whose parameters choose one.
func isPageName(segment string) bool {
	return segment != "" && segment != "index" && extension(segment) == ""
}

// isWikiName reports whether a segment is a page's name with two capitals or more, as in "FrontPage".
func isWikiName(segment string) bool {
	first, size := utf8.DecodeRuneInString(segment)
	return unicode.IsUpper(first) && strings.ContainsFunc(segment[size:], unicode.IsUpper) && isPageName(segment)
}

func parseForm(text string) *form {
	f := &form{markParam: -1}
	path, query, _ := strings.Cut(text, "?")
	if rest, found := strings.CutPrefix(path, "//"); found {
		f.host, path = splitAt(rest, '/')
	}
	if !strings.HasPrefix(path, "/") {
		path = "**/" + path
	}
	for segment := range strings.SplitSeq(strings.Trim(path, "/"), "/") {
		segment, marked := cutMark(segment)
		f.path = append(f.path, strings.Split(segment, "|"))
		if marked {
			f.markWords = f.path[len(f.path)-1]
		}
	}
	for i, param := range strings.FieldsFunc(query, isParamSeparator) {
		param, marked := cutMark(param)
		name, value, hasValue := strings.Cut(param, "=")
		if !hasValue {
			value = "*"
		}
		f.params = append(f.params, condition{strings.Split(name, "|"), strings.Split(value, "|")})
		if marked {
			f.markWords, f.markParam = f.params[i].name, i
		}
	}
	return f
}

func cutMark(s string) (inner string, marked bool) {
	if strings.HasPrefix(s, "[") {
		return s[1 : len(s)-1], true
	}
	return s, false
}

// isParamSeparator accepts the semicolon, which gitweb and SMF write.
func isParamSeparator(c rune) bool { return c == '&' || c == ';' }

// matches reports whether a URL has the form. Its segments and parameters are as it writes them.
func (f *form) matches(host string, segments, params []string) bool {
	for _, c := range f.params {
		if !slices.ContainsFunc(params, c.matches) {
			return false
		}
	}
	return (f.host == "" || f.host == host) && matchPath(f.path, segments)
}

func matchPath(pattern []choice, segments []string) bool {
	switch {
	case len(pattern) == 0:
		return len(segments) == 0
	case pattern[0][0] == "**":
		return matchPath(pattern[1:], segments) || len(segments) > 0 && matchPath(pattern, segments[1:])
	}
	return len(segments) > 0 && pattern[0].matches(segments[0]) && matchPath(pattern[1:], segments[1:])
}

func (c condition) matches(param string) bool {
	name, value, _ := strings.Cut(param, "=")
	return c.name.matches(name) && c.value.matches(value)
}

func (c choice) matches(escaped string) bool {
	s := unescape(escaped)
	return slices.ContainsFunc(c, func(word string) bool {
		switch {
		case word[0] == '{':
			return shapes[word](s)
		case word[0] == '*':
			return strings.HasSuffix(s, word[1:])
		case word[len(word)-1] == '*':
			return strings.HasPrefix(s, word[:len(word)-1])
		}
		return s == word
	})
}
