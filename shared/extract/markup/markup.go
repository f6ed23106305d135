// Package markup parses HTML into a tree within fixed limits, and has the
// helpers that readers of the tree share. It imports nothing from the project.
package markup

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The limits keep the tree of any page under about 100 MB.
const (
	maxSize        = 24 << 20
	maxTags        = 250_000
	maxAttrs       = 400_000
	maxAttrsPerTag = 1_000
	maxUnclosed    = 50_000
)

// LimitError reports a page past a limit.
type LimitError struct {
	Rule, Detail string
}

func (e *LimitError) Error() string { return e.Rule + ": " + e.Detail }

func tooMany(rule string, limit int, what string) error {
	return &LimitError{rule, fmt.Sprintf("more than %d %s", limit, what)}
}

// Parse builds the tree of a UTF-8 page with golang.org/x/net/html. Comments, noscript, scripts other
// than JSON and, unless styles is set, style elements lose their contents. A page that leaves too many
// tags open for the standard algorithm is flattened, not refused. Every error is a *LimitError.
func Parse(page []byte, styles bool) (*html.Node, error) {
	if len(page) > maxSize {
		return nil, tooMany("page_size", maxSize>>20, "MiB of HTML as UTF-8")
	}
	tidied, err := tidy(page, styles, &copyEstimate{})
	if err == nil {
		// Reading from memory, the parser fails only on a tree over 512 deep.
		if root, err := html.Parse(bytes.NewReader(tidied)); err == nil {
			return root, nil
		}
	} else if !errors.Is(err, errTangled) {
		return nil, err
	}
	if tidied, err = tidy(page, styles, &flattener{open: map[string]*openCount{}}); err != nil {
		return nil, err
	}
	root, err := html.Parse(bytes.NewReader(tidied))
	if err != nil {
		return nil, tooMany("nesting", 512, "elements inside each other")
	}
	restoreNames(root)
	return root, nil
}

// Attr returns the value of an attribute, or "".
func Attr(n *html.Node, key string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == key {
			return n.Attr[i].Val
		}
	}
	return ""
}

// HasAttr reports whether an element has an attribute, even an empty one.
func HasAttr(n *html.Node, key string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
}

// Next returns the node after n in document order, or nil at the end of root.
func Next(n, root *html.Node) *html.Node {
	if n.FirstChild != nil {
		return n.FirstChild
	}
	return Skip(n, root)
}

// Skip is like Next, but passes over the children of n.
func Skip(n, root *html.Node) *html.Node {
	for ; n != root; n = n.Parent {
		if n.NextSibling != nil {
			return n.NextSibling
		}
	}
	return nil
}

// IsBlock reports whether an element starts a new line.
func IsBlock(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center,
		atom.Dd, atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset,
		atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5,
		atom.H6, atom.Header, atom.Hgroup, atom.Hr, atom.Legend, atom.Li, atom.Listing, atom.Main,
		atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Plaintext, atom.Pre, atom.Section, atom.Summary,
		atom.Table, atom.Tbody, atom.Td, atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}

// IsPre reports whether an element keeps its white space.
func IsPre(a atom.Atom) bool {
	return a == atom.Pre || a == atom.Listing || a == atom.Xmp || a == atom.Plaintext
}

// IsText reports whether what is inside an element is text for a reader, and
// not code, a control or the fallback of an embedded object.
func IsText(a atom.Atom) bool {
	switch a {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg,
		atom.Iframe, atom.Noembed, atom.Noframes, atom.Object, atom.Applet, atom.Audio, atom.Video,
		atom.Canvas, atom.Select, atom.Datalist, atom.Textarea, atom.Annotation, atom.AnnotationXml, atom.Rp:
		return false
	}
	return true
}

// HeadingLevel returns 1 to 6 for h1 to h6, and 0 for other elements.
func HeadingLevel(a atom.Atom) int {
	switch a {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(a.String()[1] - '0')
	}
	return 0
}
