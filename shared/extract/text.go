package extract

import (
	"strings"

	"github.com/weftcrawl/weft/shared/extract/charset"
	"github.com/weftcrawl/weft/shared/extract/markdown"
)

func isText(mime string, _ []byte) bool {
	switch mime {
	case "text/plain", "text/markdown", "text/x-markdown", "text/x-rst", "text/csv", "text/tab-separated-values":
		return true
	}
	return false
}

func parseText(in Input, opt Options) (*Document, error) {
	if isMarkdown(in) {
		return parseMarkdown(in, opt)
	}
	source, cs := charset.DecodeText(in.Body, in.ContentType)
	return plainDocument(source, cs, "", opt)
}

// plainDocument keeps a text as it is laid out, so its Markdown is one code block.
func plainDocument(source []byte, cs charset.Charset, codeLanguage string, opt Options) (doc *Document, err error) {
	text := strings.TrimLeft(strings.TrimRight(markdown.Clean(string(source)), " \t\n"), "\n")
	doc = &Document{Charset: cs.Name, Text: text, Markdown: markdown.Fenced(text, codeLanguage)}
	if opt.HTML {
		doc.HTML, err = markdown.Preformatted(text)
	}
	return doc, err
}
