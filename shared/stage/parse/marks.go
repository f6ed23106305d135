package parse

import (
	"strings"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/trap"
)

// minListLinks is how many links make a page's main content a list.
const minListLinks = 2

// mark returns the hashes by which linkextract tells whether a page gave anything new.
func mark(page *model.Page, doc *extract.Document, body []byte) model.Marks {
	c := trap.Content{URL: page.Link.URL}
	if doc.Type != "html" {
		c.Data = []string{page.Result.Digest}
		return trap.Mark(c)
	}
	c.Title, c.Text, c.Markdown, c.HTML = doc.Title, doc.Text, doc.Markdown, body
	c.List = doc.PageType == model.PageTypeListing || strings.Count(doc.Markdown, "](") >= minListLinks
	if c.List {
		c.Text = itemLines(doc.Markdown)
	}
	for _, record := range doc.Records {
		c.Data = append(c.Data, stage.Hash(record))
	}
	return trap.Mark(c)
}

// itemLines gives the text of each link a line of its own, so that the same items in another order are the same lines.
func itemLines(markdown string) string {
	var lines strings.Builder
	lines.Grow(len(markdown))
	for found := true; found; {
		var text string
		text, markdown, found = strings.Cut(markdown, "](")
		start := strings.LastIndexByte(text, '[') + 1
		for _, part := range []string{text[:start], text[start:]} {
			lines.WriteString(part)
			lines.WriteByte('\n')
		}
		_, markdown, _ = strings.Cut(markdown, ")")
	}
	return lines.String()
}
