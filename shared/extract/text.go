package extract

import (
	"strings"

	"github.com/weftcrawl/weft/shared/extract/charset"
	"github.com/weftcrawl/weft/shared/extract/render"
)

type textParser struct{}

func (textParser) claims(media string, _ []byte) bool {
	switch media {
	case "text/plain", "text/markdown", "text/x-markdown", "text/x-rst", "text/csv", "text/tab-separated-values":
		return true
	}
	return false
}

func (textParser) parse(in Input, opt Options) (*Document, error) {
	return verbatim(in, opt, "")
}

// verbatim keeps a text as it is laid out, so its Markdown is one code block.
func verbatim(in Input, opt Options, codeLanguage string) (doc *Document, err error) {
	source, cs := charset.DecodeText(in.Body, in.ContentType)
	text := strings.TrimLeft(strings.TrimRight(render.Clean(string(source)), " \t\n"), "\n")
	doc = &Document{Charset: cs.Name, Text: text, Markdown: render.Fenced(text, codeLanguage)}
	if opt.HTML {
		doc.HTML, err = render.Preformatted(text)
	}
	return doc, err
}
