package extract

import (
	"errors"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/markdown"
	"github.com/weftcrawl/weft/shared/extract/pdf"
)

func isPDF(mime string, _ []byte) bool {
	return mime == "application/pdf" || mime == "application/x-pdf"
}

func parsePDF(in Input, opt Options) (*Document, error) {
	file, err := pdf.Read(in.Body)
	if errors.Is(err, pdf.ErrTooLarge) {
		return nil, &LimitError{Rule: "pdf_size", Detail: err.Error()}
	}
	if err != nil {
		return nil, err
	}
	doc := &Document{
		Title:  file.Title,
		Text:   strings.TrimSpace(markdown.Clean(file.Text)),
		Fields: map[string]any{"pages": file.Pages},
	}
	doc.Markdown, err = markdown.Lines(doc.Text)
	if err == nil && opt.HTML {
		doc.HTML, err = markdown.Preformatted(doc.Text)
	}
	return doc, err
}
