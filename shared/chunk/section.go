package chunk

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/markdown"
)

// These bound the characters of a heading that are kept, and the bytes of its Markdown that are read.
const (
	maxHeading       = 300
	maxHeadingSource = 2000
)

// A section is what stands under a heading. The nil section is the whole page.
type section struct {
	parent    *section
	level     int
	title     string
	shortened bool
}

// headingLevel returns 0 for a text that is no heading.
func headingLevel(text string) int {
	level := leading(text, "#")
	if level > 6 || !strings.HasPrefix(text[level:], " ") {
		return 0
	}
	return level
}

// next returns the section that a heading starts, when it comes in s.
func (s *section) next(heading string) *section {
	level := headingLevel(heading)
	for s != nil && s.level >= level {
		s = s.parent
	}
	title := plainText(heading)
	return &section{s, level, Shorten(title), length(title) > maxHeading || len(heading) > maxHeadingSource}
}

// Shorten bounds a title or a heading. Many chunks repeat it, so a hostile one would multiply its page.
func Shorten(title string) string {
	if length(title) <= maxHeading {
		return title
	}
	return string([]rune(title)[:maxHeading-1]) + "…"
}

func plainText(heading string) string {
	if !strings.ContainsAny(heading, "\\`*[&") {
		return strings.TrimSpace(strings.TrimLeft(heading, "#"))
	}
	// Neither call fails on so little text.
	page, _ := markdown.ToHTML([]byte(strings.ToValidUTF8(heading[:min(len(heading), maxHeadingSource)], "")))
	root, _ := html.Parse(bytes.NewReader(page))
	return strings.TrimSpace(markdown.Line(root))
}

func (s *section) within(outer *section) bool {
	return s == outer || s != nil && s.parent.within(outer)
}

func (s *section) path() []string {
	titles := []string{}
	for ; s != nil; s = s.parent {
		if s.title != "" {
			titles = append(titles, s.title)
		}
	}
	slices.Reverse(titles)
	return titles
}

// leading returns the length of the run of a mark that a text starts with.
func leading(text, mark string) int { return len(text) - len(strings.TrimLeft(text, mark)) }
