package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/extract/markdown"
)

// A link can hold the rest of its page, and other links too, so the look at each is bounded.
const (
	linkTextNodes = 200
	linkTextBytes = 4096
	linkTextRunes = 200
)

// elementWithText is element, and gives the element's text to the links that it adds.
func (p *page) elementWithText(n *html.Node) {
	from := len(p.hrefs)
	p.element(n)
	if from == len(p.hrefs) {
		return
	}
	text := linkText(n)
	for i := from; i < len(p.hrefs); i++ {
		p.hrefs[i].text = text
	}
}

// linkText returns a link's words or, if it has none, its picture's alt, its label or its title.
func linkText(link *html.Node) string {
	var words strings.Builder
	alt, nodes := "", 0
	for n := range dom.Shown(link, link) {
		switch {
		case n.Type == html.TextNode:
			words.WriteString(n.Data[:min(len(n.Data), linkTextBytes-words.Len())])
		case n.DataAtom == atom.Img || n.DataAtom == atom.Area:
			alt = cmp.Or(alt, shortLine(dom.Attr(n, "alt")))
		case n.DataAtom == atom.Br || dom.IsBlock(n.DataAtom):
			words.WriteByte(' ')
		}
		nodes++
		if nodes == linkTextNodes || words.Len() >= linkTextBytes {
			break
		}
	}
	label := cmp.Or(dom.Attr(link, "aria-label"), dom.Attr(link, "title"))
	return cmp.Or(shortLine(words.String()), alt, shortLine(label))
}

func shortLine(text string) string {
	line := markdown.Fold(text[:min(len(text), linkTextBytes)])
	if runes := []rune(line); len(runes) > linkTextRunes {
		return string(runes[:linkTextRunes-1]) + "…"
	}
	return line
}

// withTexts gives the links their texts, which are listed by URL.
func withTexts(links []Link, texts map[string]string) []Link {
	for i := 0; i < len(links) && len(texts) > 0; i++ {
		links[i].Text = texts[links[i].URL]
	}
	return links
}

// keepTexts gives links the texts of the others to the same URLs, which they replace.
func keepTexts(links, others []Link) {
	texts := map[string]string{}
	for _, l := range others {
		texts[l.URL] = l.Text
	}
	withTexts(links, texts)
}
