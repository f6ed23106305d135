package extract

import (
	"errors"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/pdf"
	"github.com/weftcrawl/weft/shared/extract/render"
)

type pdfParser struct{}

func (pdfParser) claims(media string, _ []byte) bool {
	return media == "application/pdf" || media == "application/x-pdf"
}

func (pdfParser) parse(in Input, opt Options) (*Document, error) {
	file, err := pdf.Read(in.Body)
	if errors.Is(err, pdf.ErrTooLarge) {
		return nil, &LimitError{"pdf_size", err.Error()}
	}
	if err != nil {
		return nil, err
	}
	doc := &Document{
		Title:  file.Title,
		Text:   strings.TrimSpace(render.Clean(file.Text)),
		Fields: map[string]any{"pages": file.Pages},
	}
	if doc.Markdown, err = render.Lines(doc.Text); err == nil && opt.HTML {
		doc.HTML, err = render.Preformatted(doc.Text)
	}
	return doc, err
}
