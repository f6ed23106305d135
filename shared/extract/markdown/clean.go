// Package markdown converts an HTML tree or plain text to Markdown, and to the plain text and
// sanitised HTML that a row has beside it. A page's text cannot become markup in any of them.
// Of the project it may import only dom.
package markdown

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// maxOutput bounds each rendering, which absolute URLs and indentation can make
// far larger than the page.
const maxOutput = 32 << 20

var errTooLarge = &dom.LimitError{
	Rule: "content_size", Detail: fmt.Sprintf("the content renders to more than %d MiB", maxOutput>>20),
}

// A Resolver makes an href absolute. It refuses all but http and https.
type Resolver func(href string) (string, bool)

// Clean makes text valid UTF-8 with line feeds for line ends, and no other
// control characters than those and tabs.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			return r
		case r == '\r' || r == '\f' || r == '\v':
			return '\n'
		}
		return -1
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Fold is Clean for one line: each run of white space becomes a single space.
func Fold(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for word := range strings.FieldsSeq(Clean(s)) {
		if b.Len() > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(word)
	}
	return b.String()
}

// RawText returns the text inside an element as the page wrote it, with a line
// feed for each br and around each block.
func RawText(root *html.Node) string {
	if c := root.FirstChild; c != nil && c == root.LastChild && c.Type == html.TextNode {
		return c.Data
	}
	var b strings.Builder
	for n := range dom.Shown(root.FirstChild, root) {
		afterBlock := n.PrevSibling != nil && dom.IsBlock(n.PrevSibling.DataAtom)
		if afterBlock && !strings.HasPrefix(n.Data, "\n") && !strings.HasSuffix(b.String(), "\n") {
			b.WriteByte('\n')
		}
		switch {
		case n.Type == html.TextNode:
			b.WriteString(n.Data)
		case n.DataAtom == atom.Br, dom.IsBlock(n.DataAtom) && !strings.HasSuffix(b.String(), "\n"):
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// Fenced returns clean text as a Markdown code block that it cannot end.
func Fenced(text, lang string) string {
	if text == "" {
		return ""
	}
	fence := backticks(text, 3)
	return fence + lang + "\n" + text + "\n" + fence
}

// Preformatted returns clean text as an HTML pre element.
func Preformatted(text string) (string, error) {
	out := appendHTMLText([]byte("<pre>"), text)
	if len(out) > maxOutput {
		return "", errTooLarge
	}
	return string(append(out, "</pre>"...)), nil
}

// backticks returns a run that is longer than any in text.
func backticks(text string, least int) string {
	run := 0
	for i := max(strings.IndexByte(text, '`'), 0); i < len(text); i++ {
		run++
		if text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// imageSource prefers the attributes of lazy loaders, whose src is a placeholder.
func imageSource(n *html.Node, resolve Resolver) (string, bool) {
	if dom.Attr(n, "width") == "1" || dom.Attr(n, "width") == "0" {
		return "", false
	}
	for _, key := range []string{"data-src", "data-lazy-src", "data-original", "src"} {
		if src := dom.Attr(n, key); src != "" {
			return resolve(src)
		}
	}
	return "", false
}

func linkTarget(n *html.Node, resolve Resolver) (string, bool) {
	if href := dom.Attr(n, "href"); href != "" {
		return resolve(href)
	}
	return "", false
}
