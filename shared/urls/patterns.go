package urls

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Refusal says why a URL is left out. Its zero value refuses nothing.
type Refusal struct {
	// Rule is a stable snake_case name, for counters.
	Rule string
	// Detail is a phrase for people.
	Detail string
}

// Patterns holds a source's include and exclude expressions. It is safe for concurrent use.
type Patterns struct {
	include, exclude []*regexp.Regexp
	noneIncludes     string
}

// NewPatterns compiles regular expressions that are searched in the whole URL.
func NewPatterns(include, exclude []string) (*Patterns, error) {
	in, err := compile("include", include)
	if err != nil {
		return nil, err
	}
	ex, err := compile("exclude", exclude)
	if err != nil {
		return nil, err
	}
	return &Patterns{include: in, exclude: ex, noneIncludes: "matches none of " + strings.Join(include, ", ")}, nil
}

// pathMark starts a pattern that OnPath made. It is an empty group, so the pattern is stored and compiled like any other.
const pathMark = "(?P<on_path>)"

// OnPath returns a pattern that is searched only in a URL's path.
func OnPath(pattern string) string { return pathMark + pattern }

// searched returns the part of u in which a pattern is searched.
func searched(re *regexp.Regexp, u string) string {
	if strings.HasPrefix(re.String(), pathMark) {
		u, _ = splitAt(PathQuery(u), '?')
	}
	return u
}

// Excluded refuses u if an exclude pattern matches it. The detail is that pattern.
func (p *Patterns) Excluded(u string) Refusal {
	if re := firstMatch(p.exclude, u); re != nil {
		return Refusal{"exclude", re.String()}
	}
	return Refusal{}
}

// NotIncluded refuses u if there are include patterns and none matches it.
func (p *Patterns) NotIncluded(u string) Refusal {
	if len(p.include) > 0 && firstMatch(p.include, u) == nil {
		return Refusal{"include", p.noneIncludes}
	}
	return Refusal{}
}

func compile(key string, patterns []string) ([]*regexp.Regexp, error) {
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		var err error
		if compiled[i], err = regexp.Compile(pattern); err != nil {
			return nil, fmt.Errorf("%s pattern %#q: %w", key, pattern, err)
		}
	}
	return compiled, nil
}

// firstMatch also tries u decoded, so that a pattern can say /café/ as the address bar does.
func firstMatch(patterns []*regexp.Regexp, u string) *regexp.Regexp {
	if len(patterns) == 0 {
		return nil
	}
	decoded := readable(u)
	for _, re := range patterns {
		if re.MatchString(searched(re, u)) || decoded != u && re.MatchString(searched(re, decoded)) {
			return re
		}
	}
	return nil
}

// includesPart reports whether a match of an include pattern in u overlaps the given part of it.
func (p *Patterns) includesPart(u, part string) bool {
	return slices.ContainsFunc(p.include, func(re *regexp.Regexp) bool {
		return overlaps(re, u, part) || overlaps(re, readable(u), readable(part))
	})
}

func overlaps(re *regexp.Regexp, s, part string) bool {
	s = searched(re, s)
	start := strings.LastIndex(s, part)
	return start >= 0 && slices.ContainsFunc(re.FindAllStringIndex(s, -1), func(match []int) bool {
		return match[0] < start+len(part) && start < match[1]
	})
}

// readable decodes the spaces and the text outside ASCII, as an address bar does.
func readable(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	return escapedText.ReplaceAllStringFunc(s, unescape)
}

// escapedText matches spaces and non-ASCII text only: an escaped slash is not a slash.
var escapedText = regexp.MustCompile(`(?i)(%[89a-f][0-9a-f]|%20)+`)
