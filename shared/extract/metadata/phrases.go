package metadata

import (
	"iter"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

const (
	// The byline is looked for up to the first of these limits after the headline.
	maxBylineNodes   = 1200
	maxBylinePhrases = 60
	maxBylineProse   = 600
	// maxPhrase is the most bytes in a phrase that is not prose.
	maxPhrase = 130
	// maxCreditWords is the most words in a line that ends as a sentence does, and is not prose.
	maxCreditWords = 13
)

// A phrase is the text between two tags.
type phrase struct {
	text string
	// in is the element that holds the text, and line the block that does.
	in, line *html.Node
}

// readPhrases reads from start to the end of root, to a limit, to the first section of the prose,
// or to an element for which ends is true.
func readPhrases(start, root *html.Node, ends func(*html.Node) bool) (phrases []phrase) {
	n, prose := start, 0
	for left := maxBylineNodes; n != nil && left > 0 && prose < maxBylineProse && len(phrases) < maxBylinePhrases; left-- {
		switch {
		case n.Type == html.TextNode && strings.TrimSpace(dom.Truncate(n.Data, maxLine)) != "":
			var text string
			text, n = adjacentText(n)
			if len(text) > maxPhrase {
				prose += len(text)
			}
			phrases = append(phrases, phrase{text, n.Parent, blockOf(n.Parent)})
		case n.Type != html.ElementNode:
		case ends(n), n.DataAtom == atom.H2 && prose > maxBylineProse/3:
			return phrases
		case isHidden(n) || isAside(n):
			n = dom.Skip(n, root)
			continue
		case n.DataAtom == atom.Time && n.FirstChild == nil:
			phrases = append(phrases, phrase{"", n, blockOf(n)})
		}
		n = dom.Next(n, root)
	}
	return phrases
}

// adjacentText returns the text from n up to the next tag, and its last node. React divides a text with comments.
func adjacentText(n *html.Node) (string, *html.Node) {
	text := dom.Truncate(n.Data, 2*maxLine)
	for len(text) < maxLine && n.NextSibling != nil && n.NextSibling.Type != html.ElementNode {
		if n = n.NextSibling; n.Type == html.TextNode {
			text += dom.Truncate(n.Data, maxLine)
		}
	}
	return Line(text), n
}

// lines yields the phrases of each block in turn, and their text. It passes over prose.
func lines(phrases []phrase) iter.Seq2[[]phrase, string] {
	return func(yield func([]phrase, string) bool) {
		for len(phrases) > 0 {
			count, text, isProse := 0, "", false
			for ; count < len(phrases) && phrases[count].line == phrases[0].line; count++ {
				text += phrases[count].text + " "
				isProse = isProse || len(phrases[count].text) > maxPhrase || len(text) > 2*maxPhrase
			}
			isProse = isProse || hasSuffix(text, ". ", ".) ", ": ") && strings.Count(text, " ") > maxCreditWords
			if !isProse && !yield(phrases[:count], text) {
				return
			}
			phrases = phrases[count:]
		}
	}
}

func blockOf(n *html.Node) *html.Node {
	for n.Parent != nil && !dom.IsBlock(n.DataAtom) {
		n = n.Parent
	}
	return n
}
