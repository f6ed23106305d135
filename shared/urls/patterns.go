package urls

import (
	"fmt"
	"regexp"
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
	readable := u
	if strings.Contains(u, "%") {
		readable = escapedText.ReplaceAllStringFunc(u, unescape)
	}
	for _, re := range patterns {
		if re.MatchString(u) || readable != u && re.MatchString(readable) {
			return re
		}
	}
	return nil
}

// escapedText matches spaces and non-ASCII text only: an escaped slash is not a slash.
var escapedText = regexp.MustCompile(`(?i)(%[89a-f][0-9a-f]|%20)+`)
