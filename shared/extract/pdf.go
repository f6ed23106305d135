package extract

import (
	"context"
	"errors"
	"fmt"

	"github.com/weftcrawl/weft/shared/extract/pdf"
	"github.com/weftcrawl/weft/shared/urls"
)

func isPDF(mime string, _ []byte) bool {
	return mime == "application/pdf" || mime == "application/x-pdf"
}

func startPDF(ctx context.Context) parser {
	reader := pdf.Start(ctx)
	return func(in Input, opt Options) (*Document, error) { return parsePDF(reader, in, opt) }
}

func parsePDF(reader pdf.Reader, in Input, opt Options) (*Document, error) {
	resolver, err := urls.NewResolver(in.URL, nil)
	if err != nil {
		return nil, fmt.Errorf("the file's own URL: %w", err)
	}
	file, err := pdf.Read(reader, in.Body)
	if errors.Is(err, pdf.ErrTooLarge) {
		return nil, &LimitError{Rule: "pdf_size", Detail: err.Error()}
	}
	if err != nil {
		return nil, err
	}
	doc := &Document{
		Title: file.Title, Author: cleanTitle(file.Author), Description: cleanTitle(file.Description),
		Published: file.Published, Modified: file.Modified, Fields: map[string]any{"pages": file.Pages},
	}
	hrefs := make([]href, len(file.Links))
	for i, link := range file.Links {
		hrefs[i] = href{value: link, kind: Anchor}
	}
	nofollow := headerDirectives(in.Header, opt.Agent).nofollow
	if doc.Links, doc.Nofollow, err = resolveLinks(hrefs, resolver, nofollow); err != nil {
		return nil, err
	}
	doc.Text, doc.Markdown, doc.HTML, err = renderAll(file.Body, 0, resolver.Absolute, opt.HTML)
	return doc, err
}
