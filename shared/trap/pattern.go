package trap

import (
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/urls"
)

// maxPattern bounds a pattern's length, since patterns are stored with links and in counts.
const maxPattern = 80

// address is a URL's path and query, in parts.
type address struct {
	path     string
	segments []string
	params   []string
}

func parse(url string) address {
	path, query, _ := strings.Cut(urls.PathQuery(url), "?")
	return address{
		path:     path,
		segments: strings.FieldsFunc(path, func(c rune) bool { return c == '/' }),
		params:   strings.FieldsFunc(query, func(c rune) bool { return c == '&' }),
	}
}

// pattern names the way in which a URL varies from the page that links to it, or is "" for a path of plain words.
// Of a query it names only the parameters that the link changes, so that empty days do not count against the months
// of their calendar.
func (a address) pattern(from address) string {
	shape := a.shape()
	if len(a.params) == 0 {
		if !strings.Contains(shape, "*") {
			return ""
		}
		return shorten(shape)
	}
	var changed []string
	for _, param := range a.params {
		if a.path != from.path || !slices.Contains(from.params, param) {
			name, _, _ := strings.Cut(param, "=")
			changed = append(changed, segmentShape(name)+"=*")
		}
	}
	if len(changed) == 0 {
		changed = []string{"*"}
	}
	slices.Sort(changed)
	// The categories of a shop share their filters.
	if a.path == from.path && len(a.segments) > 1 && !strings.Contains(a.segments[len(a.segments)-1], ".") {
		shape = shape[:strings.LastIndexByte(shape, '/')] + "/*"
	}
	return shorten(shape + "?" + strings.Join(slices.Compact(changed), "&"))
}

// growingPattern is the pattern of paths that are made by combining the same segments again and again.
const growingPattern = "/**"

func shorten(pattern string) string {
	return strings.ToValidUTF8(pattern[:min(len(pattern), maxPattern)], "")
}

// shape is the path with a star for each number and token.
func (a address) shape() string {
	shapes := make([]string, len(a.segments))
	for i, segment := range a.segments {
		shapes[i] = segmentShape(segment)
	}
	return "/" + strings.Join(shapes, "/")
}

func segmentShape(segment string) string {
	if isToken(segment) || isMonth(strings.ToLower(segment)) {
		return "*"
	}
	shape := make([]byte, 0, len(segment))
	for i := 0; i < len(segment); i++ {
		switch c := segment[i]; {
		case c == '%':
			end := min(i+3, len(segment))
			shape, i = append(shape, segment[i:end]...), end-1
		case !isDigit(c) && (c != '-' || i > 0):
			shape = append(shape, c)
		case len(shape) == 0 || shape[len(shape)-1] != '*':
			shape = append(shape, '*')
		}
	}
	return string(shape)
}

// kind is the shape without its numbers, so that a calendar's years, months and days are one kind of page.
func (a address) kind() string { return strings.TrimRight(a.shape(), "/*-") }

// added returns the segments that a has beyond those of page, or nil unless it has all of those.
func (a address) added(page address) []string {
	if len(a.segments) <= len(page.segments) {
		return nil
	}
	rest := slices.Clone(a.segments)
	for _, segment := range page.segments {
		i := slices.Index(rest, segment)
		if i < 0 {
			return nil
		}
		rest = slices.Delete(rest, i, i+1)
	}
	return rest
}

// swapped returns the place of the only segment in which a differs from page, or -1.
func (a address) swapped(page address) int {
	if len(a.segments) != len(page.segments) {
		return -1
	}
	for i, segment := range a.segments {
		if segment != page.segments[i] {
			if slices.Equal(a.segments[i+1:], page.segments[i+1:]) {
				return i
			}
			break
		}
	}
	return -1
}

// token finds the last part of a URL that may be a session or a time. It returns that part, and a pattern for its
// place, which all of the host's URLs share.
func (a address) token() (token, pattern string) {
	for _, param := range slices.Backward(a.params) {
		if name, value, _ := strings.Cut(param, "="); isToken(value) {
			return value, shorten("/**?" + name + "=TOKEN")
		} else if isToken(param) && value == "" {
			return param, "/**?TOKEN"
		}
	}
	for i, segment := range slices.Backward(a.segments) {
		if isToken(segment) {
			return segment, shorten(strings.Repeat("/*", i) + "/TOKEN/**")
		}
	}
	return "", ""
}

// isToken reports whether s looks made by a machine: a long number, or letters and digits in no order.
func isToken(s string) bool {
	if len(s) < 8 || strings.Contains(s, "%") {
		return false
	}
	digits, longest, switches, hex := 0, 0, 0, true
	for i := range len(s) {
		if isDigit(s[i]) {
			digits++
		} else {
			digits = 0
		}
		longest, hex = max(longest, digits), hex && strings.IndexByte("0123456789abcdefABCDEF", s[i]) >= 0
		if i > 0 && class(s[i-1])*class(s[i]) != 0 && class(s[i-1]) != class(s[i]) {
			switches++
		}
	}
	return longest >= 9 || (hex && switches > 0) || switches >= max(4, len(s)/4)
}

// class tells digits, capitals and small letters apart, and is 0 for other bytes.
func class(c byte) int {
	switch {
	case isDigit(c):
		return 1
	case 'A' <= c && c <= 'Z':
		return 2
	case 'a' <= c && c <= 'z':
		return 3
	}
	return 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
