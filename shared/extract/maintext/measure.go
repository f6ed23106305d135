package maintext

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A box is a block, or an inline element with a hint. Boxes lie in document
// order, so the descendants of box i are the boxes from i+1 up to its end.
type box struct {
	node        *html.Node
	parent, end int32
	hint        hint
	own         amount // the text that is in no smaller box
	all         amount // own and the descendants', without those that are left out
	prose       int32  // the part of all that reads as sentences
	score       int32  // prose, less the cost of links and noise
	structure   int32  // headings, code blocks, tables and definition lists in it
	teasers     int32  // headings in it that are links
	allHints    hint   // its own hints and its descendants'
}

// An amount counts bytes of text other than white space.
type amount struct {
	text     int32
	links    int32 // of text, in links to elsewhere
	external int32 // of links, in those that leave the site, as an article's sources do
	near     int32 // of text, in links within the page or relative to it, as a manual's are
}

func (a *amount) add(b amount) {
	a.text, a.links, a.external, a.near = a.text+b.text, a.links+b.links, a.external+b.external, a.near+b.near
}

type linkKind uint8

const (
	noLink linkKind = iota
	nearLink
	siteLink
	externalLink
)

type measurer struct {
	boxes   []box
	classes map[string]hint
	site    string
}

// measure returns the boxes of a tree, in the memory of buffer if they fit.
func measure(buffer []box, root *html.Node, url string) []box {
	m := measurer{boxes: buffer[:1], classes: map[string]hint{}, site: siteOf(url)}
	m.boxes[0] = box{node: root, parent: -1}
	m.walk(root, 0, noLink, false)
	m.boxes[0].end = int32(len(m.boxes))
	return m.boxes
}

// walk measures the children of n into box in. Inside code, classes such as
// "comment" belong to the highlighter and are no hints.
func (m *measurer) walk(n *html.Node, in int32, link linkKind, inCode bool) {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.TextNode {
			m.count(c.Data, in, link)
			continue
		}
		a := c.DataAtom
		if !dom.IsText(a) {
			continue
		}
		var h hint
		if !inCode {
			h = hintOf(c, m.classes)
		}
		inner, code := link, inCode || a == atom.Code || dom.IsPre(a)
		if a == atom.A {
			inner = m.kindOfLink(dom.Attr(c, "href"))
		}
		if h == 0 && (inCode || !dom.IsBlock(a)) {
			m.walk(c, in, inner, code)
			continue
		}
		i := int32(len(m.boxes))
		if len(m.boxes) == cap(m.boxes) {
			m.boxes = slices.Grow(m.boxes, len(m.boxes))
		}
		m.boxes = append(m.boxes, box{node: c, parent: in, hint: h, allHints: h})
		m.walk(c, i, inner, code)
		m.boxes[i].end = int32(len(m.boxes))
		m.boxes[in].allHints |= m.boxes[i].allHints
	}
}

func (m *measurer) count(text string, in int32, link linkKind) {
	var n int32
	for i := range len(text) {
		n += (int32(text[i]) + 0xff - ' ') >> 8 // 1 above a space, with no branch to mispredict
	}
	own := &m.boxes[in].own
	own.text += n
	switch link {
	case siteLink:
		own.links += n
	case externalLink:
		own.links, own.external = own.links+n, own.external+n
	case nearLink:
		own.near += n
	}
}

func (m *measurer) kindOfLink(href string) linkKind {
	href = strings.TrimSpace(href)
	path, _, _ := strings.Cut(href, "#")
	switch {
	case href == "":
		return noLink
	case href != "#" && !strings.HasPrefix(path, "/") && !strings.Contains(path, ":") && !strings.Contains(path, "?"):
		return nearLink
	case strings.HasPrefix(path, "mailto:") || strings.Contains(path, "//") && !strings.Contains(path, m.site):
		return externalLink
	}
	return siteLink
}

// siteOf returns the host of a URL, without "www.".
func siteOf(url string) string {
	_, rest, _ := strings.Cut(url, "//")
	host, _, _ := strings.Cut(rest, "/")
	return strings.TrimPrefix(host, "www.")
}
