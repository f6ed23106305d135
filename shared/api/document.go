package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/extract/charset"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/stage/parse"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

// document is a page as clients see it. A format that was asked for is there even if it is empty.
type document struct {
	Markdown *string  `json:"markdown,omitzero"`
	HTML     *string  `json:"html,omitzero"`
	RawHTML  *string  `json:"rawHtml,omitzero"`
	Links    []string `json:"links,omitzero"`
	Images   []string `json:"images,omitzero"`
	Warning  string   `json:"warning,omitzero"`
	Metadata metadata `json:"metadata"`
}

type metadata struct {
	// SourceURL is what was asked for, and URL is where its redirects have led.
	SourceURL     string `json:"sourceURL"`
	URL           string `json:"url"`
	StatusCode    int    `json:"statusCode"`
	ContentType   string `json:"contentType,omitzero"`
	Title         string `json:"title,omitzero"`
	Description   string `json:"description,omitzero"`
	Language      string `json:"language,omitzero"`
	Author        string `json:"author,omitzero"`
	PublishedTime string `json:"publishedTime,omitzero"`
	ModifiedTime  string `json:"modifiedTime,omitzero"`
	// Robots lists the publisher's opt-outs, such as noindex.
	Robots string `json:"robots,omitzero"`
	Error  string `json:"error,omitzero"`
}

func (g reading) document(ctx context.Context, responses store.Responses, source string, r query.Result) (document, error) {
	content := cmp.Or(r.Content, &model.Content{})
	d := document{Metadata: metadata{
		SourceURL: source, URL: r.URL, StatusCode: r.Status, ContentType: r.ContentType,
		Title: content.Title, Description: content.Description, Language: content.Lang, Author: content.Author,
		PublishedTime: content.Published, ModifiedTime: content.Modified, Robots: strings.Join(r.OptOuts, ", "),
	}}
	switch {
	case r.Stored.Rule == model.RuleListing:
		d.Warning = "a sitemap or a feed has links and rawHtml, but no content"
	case r.Outcome != model.OK:
		d.Metadata.Error = cmp.Or(r.Reason, http.StatusText(r.Status))
	case g.job.Run.Settings.Render == config.RenderNever && content.Markdown == "":
		d.Warning = "weft found no text; if the page needs JavaScript, set render: auto in the server's defaults"
	}
	if g.wants(formatMarkdown) {
		d.Markdown = &content.Markdown
		if len(g.Formats) == 1 {
			return d, nil
		}
	}
	response, err := g.response(ctx, responses, r.Stored)
	g.addFromResponse(&d, response)
	return d, err
}

// response returns the stored response of a row, which is empty if none was kept.
func (g reading) response(ctx context.Context, responses store.Responses, row model.Row) (warc.Response, error) {
	var response *warc.Response
	var err error
	if row.Stored {
		response, err = responses.In(ctx, store.RowsKeyOf(row.WARC), row.Digest)
	} else if row.Digest != "" {
		response, err = responses.Get(ctx, row.Digest)
	}
	return *cmp.Or(response, &warc.Response{}), err
}

// addFromResponse adds the formats that a row does not hold.
func (g reading) addFromResponse(d *document, response warc.Response) {
	page := &extract.Document{}
	if len(response.Body) > 0 && d.Metadata.Error == "" {
		// One page that fails must not keep a client from the job's others.
		if parsed, err := parse.Reread(g.job.Run.Settings, d.Metadata.URL, response); err == nil {
			page = parsed
		} else {
			d.Warning = "the page could not be parsed again for html, links and images"
		}
	}
	if g.wants(formatHTML) {
		d.HTML = &page.HTML
	}
	if g.wants(formatRawHTML) {
		d.RawHTML = new(source(response, page))
	}
	if g.wants(formatLinks) {
		d.Links = linksOf(page, func(kind extract.LinkKind) bool { return kind != extract.Image })
	}
	if g.wants(formatImages) {
		d.Images = linksOf(page, func(kind extract.LinkKind) bool { return kind == extract.Image })
	}
}

// source returns a body as text, or "" if it is none, as with a PDF.
func source(response warc.Response, page *extract.Document) string {
	if page.Type != "html" && !strings.HasPrefix(http.DetectContentType(response.Body), "text/") {
		return ""
	}
	text, _ := charset.DecodeHTML(response.Body, response.Header.Get("Content-Type"))
	return string(text)
}

func linksOf(page *extract.Document, wanted func(extract.LinkKind) bool) []string {
	list := []string{}
	for _, link := range page.Links {
		if wanted(link.Kind) {
			list = append(list, link.URL)
		}
	}
	return list
}
