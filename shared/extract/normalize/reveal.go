// Package normalize rewrites the markup of widgets and generators as plain HTML, so that the steps after it
// need to know no other. Of the project it may import only dom and markdown.
package normalize

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// Reveal puts in its place the content that a page holds elsewhere: in noscript, in the segments that
// React streams, or in a declarative shadow root. Every error is a *dom.LimitError.
func Reveal(root *html.Node) error {
	var noscripts, shadows []*html.Node
	streamed := false
	for n := root; n != nil; n = dom.Next(n, root) {
		switch {
		case n.Type == html.CommentNode:
			streamed = true
		case n.DataAtom == atom.Noscript && n.FirstChild != nil:
			noscripts = append(noscripts, n)
		case n.DataAtom == atom.Template && isShadowRoot(n):
			shadows = append(shadows, n)
		case n.DataAtom == atom.Template:
			streamed = streamed || segmentOf(n) != ""
		}
	}
	for _, template := range shadows {
		attachShadow(template)
	}
	if streamed {
		placeSegments(root)
	}
	if streamed || shadows != nil {
		if err := dom.CheckDepth(root); err != nil {
			return err
		}
	}
	revealNoscripts(root, noscripts)
	return nil
}

func isShadowRoot(n *html.Node) bool {
	return n.DataAtom == atom.Template && cmp.Or(dom.Attr(n, "shadowrootmode"), dom.Attr(n, "shadowroot")) != ""
}

// attachShadow gives a host the children that a browser shows: its shadow tree, with its own children in the slots.
func attachShadow(template *html.Node) {
	host := template.Parent
	if host == nil {
		return
	}
	var slots []*html.Node
	for n := template.FirstChild; n != nil; {
		if n.Type == html.ElementNode && n.Data == "slot" {
			slots = append(slots, n)
		}
		if isShadowRoot(n) {
			n = dom.Skip(n, template)
		} else {
			n = dom.Next(n, template)
		}
	}
	assigned := map[string][]*html.Node{}
	for _, c := range takeChildren(host) {
		if name := dom.Attr(c, "slot"); c != template {
			assigned[name] = append(assigned[name], c)
		}
	}
	for _, slot := range slots {
		if name := dom.Attr(slot, "name"); assigned[name] != nil {
			setChildren(slot, assigned[name]...)
			delete(assigned, name)
		}
	}
	setChildren(host, takeChildren(template)...)
	// A script may add the slot that the rest is waiting for.
	for _, c := range assigned[""] {
		host.AppendChild(c)
	}
}

// segmentOf returns the id of the segment that React will put in the place of a template, or "".
// A boundary's template is "B:1" and a placeholder's "P:1", after an optional prefix, and the segment is "S:1".
func segmentOf(template *html.Node) string {
	id := dom.Attr(template, "id")
	i := strings.LastIndexByte(id, ':')
	if i < 1 || id[i-1] != 'B' && id[i-1] != 'P' {
		return ""
	}
	return id[:i-1] + "S" + id[i:]
}

// placeSegments does what React's inline scripts would, and removes its comments.
func placeSegments(root *html.Node) {
	segments, awaited := map[string]*html.Node{}, map[string]bool{}
	for n := range root.Descendants() {
		if n.DataAtom == atom.Template {
			awaited[segmentOf(n)] = true
		} else if id := dom.Attr(n, "id"); strings.Contains(id, "S:") {
			segments[id] = n
		}
	}
	// A segment that is out of the tree cannot be put inside itself.
	for id, segment := range segments {
		if awaited[id] {
			remove(segment)
		}
	}
	for n := root; n != nil; {
		if n.DataAtom == atom.Template && segments[segmentOf(n)] != nil {
			removeFallback(n)
			insertAfter(n, takeChildren(segments[segmentOf(n)])...)
		}
		next := dom.Next(n, root)
		if n.Type == html.CommentNode {
			remove(n)
		}
		n = next
	}
}

// removeFallback removes what a boundary shows while it waits, which lies between its template and its last comment.
func removeFallback(template *html.Node) {
	if !strings.Contains(dom.Attr(template, "id"), "B:") {
		return
	}
	for open := 1; open > 0 && template.NextSibling != nil; {
		n := template.NextSibling
		if n.Type == html.CommentNode && n.Data == "/$" {
			open--
		} else if n.Type == html.CommentNode {
			open++
		}
		remove(n)
	}
}
