package dom

import (
	"bytes"
	"errors"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The parser copies each unclosed formatting element, with its attributes, into
// every later paragraph, so a few kilobytes can grow into gigabytes of tree.
const maxCopies = 300_000

var errTooManyCopies = errors.New("too many unclosed formatting elements")

// A copyEstimate writes tags unchanged, and keeps an upper bound on what the parser will copy.
// An element counts as closed only if every tag inside it was balanced.
type copyEstimate struct {
	stack          []openTag
	weight, copies int
}

type openTag struct {
	name   atom.Atom
	weight int
}

func (e *copyEstimate) write(out, page []byte, t Tag, a atom.Atom) ([]byte, error) {
	top := len(e.stack) - 1
	switch {
	case isVoid(a) || a == 0: // these never shield a formatting element from its end tag
	case t.Closing && top >= 0 && e.stack[top].name == a:
		e.weight -= e.stack[top].weight
		e.stack = e.stack[:top]
	case t.Closing:
		e.stack = e.stack[:0]
	case isFormatting(a):
		// Copies share a long attribute, but each is read in full.
		weight := 1 + t.attrs + (t.End-t.Start)/256
		e.weight += weight
		e.stack = append(e.stack, openTag{a, weight})
	default:
		e.stack = append(e.stack, openTag{name: a})
	}
	e.copies += e.weight
	if e.copies > maxCopies {
		return nil, errTooManyCopies
	}
	return append(out, page[t.Start:t.End]...), nil
}

const (
	// maxSameName is how deep a flattened page nests elements of one name.
	maxSameName = 32
	// neutralPrefix renames a formatting element, so that the parser does not copy it.
	neutralPrefix = "weft-"
)

// A flattener rewrites a page so that the parser copies nothing and the tree
// stays shallow: past maxSameName, an element follows the last of its name.
type flattener map[string]*openCount

// openCount counts the open elements of one name, in the page and in its copy.
type openCount struct {
	name       string
	page, copy int
}

func (f flattener) write(out, page []byte, t Tag, a atom.Atom) ([]byte, error) {
	if isVoid(a) || hasOptionalEndTag(a) || a == 0 && page[t.End-2] == '/' {
		return append(out, page[t.Start:t.End]...), nil
	}
	c := f.count(t.Name, a)
	deepest := maxSameName
	if a == atom.A {
		deepest = 1
	}
	if t.Closing {
		c.page = max(c.page-1, 0)
		if c.page < c.copy || c.copy == deepest {
			c.copy--
			out = appendEndTag(out, c.name)
		}
		return out, nil
	}
	c.page++
	if c.page > maxUnclosed {
		return nil, tooMany("nesting", maxUnclosed, "unclosed tags of one name")
	}
	if c.copy == deepest {
		out = appendEndTag(out, c.name)
	} else {
		c.copy++
	}
	out = append(append(out, '<'), c.name...)
	return append(out, page[t.Start+1+len(t.Name):t.End]...), nil
}

func (f flattener) count(name []byte, a atom.Atom) *openCount {
	key := a.String()
	if a == 0 {
		key = string(bytes.ToLower(name))
	}
	c := f[key]
	if c == nil {
		c = &openCount{name: key}
		if isFormatting(a) {
			c.name = neutralPrefix + key
		}
		f[key] = c
	}
	return c
}

func restoreNames(root *html.Node) {
	for n := root; n != nil; n = Next(n, root) {
		if name, ok := strings.CutPrefix(n.Data, neutralPrefix); ok && n.Type == html.ElementNode {
			if a := atom.Lookup([]byte(name)); isFormatting(a) {
				n.Data, n.DataAtom = name, a
			}
		}
	}
}

func isFormatting(a atom.Atom) bool {
	switch a {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr,
		atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}

func isVoid(a atom.Atom) bool {
	switch a {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr, atom.Img,
		atom.Input, atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}

// hasOptionalEndTag reports whether HTML lets a page leave out an element's end tag.
func hasOptionalEndTag(a atom.Atom) bool {
	switch a {
	case atom.P, atom.Li, atom.Dt, atom.Dd, atom.Tr, atom.Td, atom.Th, atom.Tbody, atom.Thead, atom.Tfoot,
		atom.Colgroup, atom.Option, atom.Optgroup, atom.Rt, atom.Rp, atom.Html, atom.Head, atom.Body:
		return true
	}
	return false
}
