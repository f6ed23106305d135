package office

import (
	"iter"
	"strconv"
	"strings"
)

// An element is a node of an XML part, known by its name without a prefix. Text is an element with no name.
// The methods take a nil element for an empty one, so that a path needs no check at each step.
type element struct {
	tag, data string
	attrs     []attribute
	children  []*element
}

type attribute struct{ name, value string }

func (e *element) name() string {
	if e == nil {
		return ""
	}
	return e.tag
}

func (e *element) nodes() []*element {
	if e == nil {
		return nil
	}
	return e.children
}

// attr returns the attribute that has a name, after any prefix.
func (e *element) attr(name string) string {
	if e != nil {
		for _, a := range e.attrs {
			if prefix, ok := strings.CutSuffix(a.name, name); ok && (prefix == "" || prefix[len(prefix)-1] == ':') {
				return a.value
			}
		}
	}
	return ""
}

// reference returns the id of a relationship, which only its prefix tells from an element's own id.
func (e *element) reference() string {
	if e != nil {
		for _, a := range e.attrs {
			if strings.HasSuffix(a.name, ":id") {
				return a.value
			}
		}
	}
	return ""
}

// number returns an attribute as a whole number that is not negative, or otherwise if it is none.
// The bound keeps sums and products of such numbers from overflowing.
func (e *element) number(name string, otherwise int) int {
	value := e.attr(name)
	if value == "" || value[0] < '0' || value[0] > '9' {
		return otherwise
	}
	n, _ := strconv.Atoi(value) // one that is too large comes back as the largest
	return min(n, 1<<30)
}

// is reports whether a boolean attribute is true.
func (e *element) is(name string) bool { return e.attr(name) == "1" || e.attr(name) == "true" }

// val returns the attribute val of the element at a path, which is how Open XML writes most properties.
func (e *element) val(path ...string) string { return e.child(path...).attr("val") }

// child follows a path of names, through the first child that has each.
func (e *element) child(path ...string) *element {
	for _, name := range path {
		children := e.nodes()
		e = nil
		for _, c := range children {
			if c.tag == name {
				e = c
				break
			}
		}
	}
	return e
}

// all yields the descendants that have a name, but none that is inside another of them.
func (e *element) all(name string) iter.Seq[*element] {
	return func(yield func(*element) bool) { e.search(name, yield) }
}

func (e *element) search(name string, yield func(*element) bool) bool {
	for _, c := range e.nodes() {
		if c.tag == name && !yield(c) || c.tag != name && !c.search(name, yield) {
			return false
		}
	}
	return true
}

// text returns the text directly inside an element.
func (e *element) text() string {
	if len(e.nodes()) == 1 {
		return e.children[0].data
	}
	var b strings.Builder
	for _, c := range e.nodes() {
		b.WriteString(c.data)
	}
	return b.String()
}
