package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A selector is a list of alternatives. cascadia matches their steps, but not the
// combinators between them: its search cannot be stopped, and on a deep page it
// takes hours for a selector of six steps.
type selector [][]step

// A step is a compound selector, and the combinator that joins it to the step before.
type step struct {
	combinator byte
	cascadia.Sel
}

const space = " \t\n\f\r"

func parseSelector(text string) (selector, error) {
	text = strings.Trim(text, space)
	if text == "" {
		return nil, nil
	}
	if _, err := cascadia.ParseGroup(text); err != nil {
		return nil, fmt.Errorf("not a CSS selector: %w", err)
	}
	var s selector
	for combinator := byte(','); text != ""; {
		end := compoundEnd(text)
		compound, err := cascadia.Parse(text[:end])
		if err != nil {
			return nil, fmt.Errorf("not a CSS selector: %w", err)
		}
		if combinator == ',' {
			s = append(s, nil)
		}
		s[len(s)-1] = append(s[len(s)-1], step{combinator, compound})
		combinator, text = ' ', strings.TrimLeft(text[end:], space)
		if text != "" && strings.IndexByte(",>+~", text[0]) >= 0 {
			combinator, text = text[0], strings.TrimLeft(text[1:], space)
		}
	}
	return s, nil
}

// compoundEnd finds the first combinator or comma outside brackets, strings and escapes.
func compoundEnd(text string) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			_, size := dom.CSSEscape(text[i:])
			i += size - 1
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0 && strings.IndexByte(",>+~"+space, c) >= 0:
			return i
		}
	}
	return len(text)
}

func (r *run) matches(s selector, n *html.Node) bool {
	return slices.ContainsFunc(s, func(steps []step) bool { return r.match(steps, n) == matched })
}

// A matchResult says which other elements a failed match rules out, so that no search is repeated.
type matchResult uint8

const (
	matched  matchResult = iota
	notThis              // another element may match
	noneLeft             // nor can any earlier sibling
	noneUp               // nor can any ancestor
)

func (r *run) match(steps []step, n *html.Node) matchResult {
	last, before := steps[len(steps)-1], steps[:len(steps)-1]
	switch {
	case r.stopped():
		return noneUp
	case !last.Match(n):
		return notThis
	case len(before) == 0:
		return matched
	case last.combinator == '+' || last.combinator == '~':
		for n = n.PrevSibling; n != nil; n = n.PrevSibling {
			if n.Type != html.ElementNode {
				continue
			}
			if v := r.match(before, n); v != notThis || last.combinator == '+' {
				return v
			}
		}
		return noneLeft
	}
	for n = n.Parent; n != nil && n.Type == html.ElementNode; n = n.Parent {
		if v := r.match(before, n); v == matched || v == noneUp {
			return v
		}
		if last.combinator == '>' {
			return noneLeft
		}
	}
	return noneUp
}

// find yields the matches below root in document order, and with nested also
// those inside other matches. As in a browser, a template's contents are no part of the page.
func (r *run) find(s selector, root *html.Node, nested bool) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for n := root.FirstChild; n != nil && s != nil && !r.stopped(); {
			found := n.Type == html.ElementNode && r.matches(s, n)
			if found && !yield(n) {
				return
			}
			if found && !nested || n.DataAtom == atom.Template {
				n = dom.Skip(n, root)
			} else {
				n = dom.Next(n, root)
			}
		}
	}
}
