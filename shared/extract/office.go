package extract

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding/unicode"

	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/extract/markdown"
	"github.com/weftcrawl/weft/shared/extract/metadata"
	"github.com/weftcrawl/weft/shared/extract/normalize"
	"github.com/weftcrawl/weft/shared/extract/office"
	"github.com/weftcrawl/weft/shared/urls"
)

// UnreadableOffice is the warning for an office file that is kept without its text.
const UnreadableOffice = "unreadable_office"

// isOffice also goes by the bytes alone, as servers call these files zip archives, or by a legacy format's type.
func isOffice(mime string, body []byte) bool { return office.IsMediaType(mime) || office.Sniff(body) }

func parseOffice(in Input, opt Options) (*Document, error) {
	doc, err := readOffice(in, opt)
	switch {
	case errors.Is(err, office.ErrOther) && !office.IsMediaType(essence(in.ContentType)):
		return nil, fmt.Errorf("%w: %w", ErrUnknownType, err)
	case err != nil && opt.KeepUnreadable:
		return &Document{
			Fields: map[string]any{"unreadable": metadata.Line(err.Error())}, Warnings: map[string]int{UnreadableOffice: 1},
		}, nil
	}
	return doc, err
}

func readOffice(in Input, opt Options) (*Document, error) {
	resolver, err := urls.NewResolver(in.URL, unicode.UTF8)
	if err != nil {
		return nil, fmt.Errorf("the file's own URL: %w", err)
	}
	file, err := office.Read(in.Body)
	if err != nil {
		return nil, err
	}
	doc := &Document{
		Title: metadata.Line(file.Title), Author: metadata.Line(file.Author), Description: metadata.Line(file.Description),
		Lang: cleanLang(file.Lang), Published: propertyDate(file.Created), Modified: propertyDate(file.Modified),
		Fields: map[string]any{"format": file.Format},
	}
	normalize.Rewrite(file.Body)
	var hrefs []href
	for n := range file.Body.Descendants() {
		switch {
		case n.DataAtom == atom.A && leavesFile(dom.Attr(n, "href")):
			nofollow := hasWord(dom.Attr(n, "rel"), "nofollow")
			hrefs = append(hrefs, href{value: dom.Attr(n, "href"), kind: Anchor, nofollow: nofollow})
		case doc.Title == "" && isTitleHeading(n, file.Format):
			doc.Title = metadata.Line(markdown.Line(n))
		}
	}
	doc.Links, doc.Nofollow, err = resolveLinks(hrefs, resolver, headerDirectives(in.Header, opt.Agent).nofollow)
	if err != nil {
		return nil, err
	}
	resolve := func(href string) (string, bool) {
		url, ok := resolver.Absolute(href)
		return url, ok && leavesFile(href)
	}
	doc.Text, doc.Markdown, doc.HTML, err = renderAll(file.Body, 0, resolve, opt.HTML)
	return doc, err
}

// leavesFile reports whether an address leads elsewhere. A place inside a file has no URL.
func leavesFile(href string) bool { return href != "" && href[0] != '#' }

// isTitleHeading reports whether an element may stand in for a title that the properties lack.
func isTitleHeading(n *html.Node, format string) bool {
	return n.DataAtom == atom.H1 || n.DataAtom == atom.H2 && format == "pptx"
}

// propertyDate returns an RFC 3339 time if a property has a time and a zone, and else its date. Programs that
// know no date write the first year of their calendar.
func propertyDate(property string) string {
	for _, try := range [][2]string{{time.RFC3339, property}, {time.DateOnly, dom.Truncate(property, len(time.DateOnly))}} {
		if t, err := time.Parse(try[0], try[1]); err == nil && t.Year() > 1601 {
			return t.Format(try[0])
		}
	}
	return ""
}
