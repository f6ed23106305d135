package dom

import (
	"slices"

	"golang.org/x/net/html"
)

// A Mark is a note that one step of extraction leaves on an element for a later step. It is kept as an
// attribute in a namespace that the parser never gives, so a page cannot forge one.
type Mark string

const markNamespace = "weft"

const (
	// Aside marks what the Markdown and the HTML show, but the plain text leaves out, such as an article's captions.
	Aside Mark = "weft:aside"
	// Whole marks an element that is kept or left out as one, such as a formula, a warning or a set of tabs.
	// The classes and attributes inside it say nothing of whether it is main content.
	Whole Mark = "weft:whole"
)

// Set puts the mark on an element.
func (m Mark) Set(n *html.Node) {
	n.Attr = append(slices.Clip(n.Attr), html.Attribute{Namespace: markNamespace, Key: string(m)})
}

// On reports whether an element has the mark.
func (m Mark) On(n *html.Node) bool {
	return slices.Contains(n.Attr, html.Attribute{Namespace: markNamespace, Key: string(m)})
}
