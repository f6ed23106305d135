package query

import (
	"cmp"
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
)

// Row is a row as users see it. Its JSON names are stable.
type Row struct {
	URL             string        `json:"url"`
	Source          string        `json:"source"`
	Run             int           `json:"run"`
	Depth           int           `json:"depth"`
	Via             string        `json:"via,omitzero"`
	Outcome         model.Outcome `json:"outcome"`
	Reason          string        `json:"reason,omitzero"`
	Status          int           `json:"status,omitzero"`
	ContentType     string        `json:"content_type,omitzero"`
	FetchedAt       time.Time     `json:"fetched_at,omitzero"`
	Digest          string        `json:"digest,omitzero"`
	DuplicateOf     string        `json:"duplicate_of,omitzero"`
	RedirectTo      string        `json:"redirect_to,omitzero"`
	NearDuplicateOf string        `json:"near_duplicate_of,omitzero"`
	// Partial is set while a page of a multi-page article is missing.
	Partial bool     `json:"partial,omitzero"`
	OptOuts []string `json:"opt_outs,omitempty"`
	// Change is new, changed or gone, in an export since a run.
	Change string `json:"change,omitzero"`
	// Content is set for the outcome ok.
	*model.Content
}

// Record is one of the items that content.each found in a page. Its JSON names are stable.
type Record struct {
	// URL is the page's, or that of the first of the pages that the record is joined from.
	URL       string         `json:"url"`
	Source    string         `json:"source"`
	Run       int            `json:"run"`
	FetchedAt time.Time      `json:"fetched_at"`
	Key       string         `json:"key,omitzero"`
	Change    string         `json:"change,omitzero"`
	Fields    map[string]any `json:"fields"`
}

func newRow(source, url string, result catalog.Result) Row {
	row := Row{
		URL: url, Source: source, Run: result.Run, Depth: result.Depth, Via: result.Via,
		Outcome: result.Outcome, Reason: result.Reason, Status: result.ContentStatus(), ContentType: result.ContentType,
		Digest: result.Digest, RedirectTo: result.RedirectTo, OptOuts: result.OptOuts,
	}
	if !result.Unasked {
		row.FetchedAt = model.ExportedTime(result.FetchedAt)
	}
	return row
}

// placeContent makes the content the URL's own. It may have been parsed under another with the same body.
func (r *Row) placeContent() {
	if r.Content != nil {
		*r.Content = r.At(r.URL)
	}
}

const unkeptReason = "keep: false, so only its links and records are read"

// plainRow returns the row of a URL that is not exported with content.
func (g *reading) plainRow(e catalog.Entry) Row {
	row := newRow(g.source, e.URL, e.Result)
	switch p := e.Page; {
	case p.Unkept && p.Head == "":
		row.Outcome, row.Reason = model.Skipped, unkeptReason
	case p.Original != "" && g.Result(p.Original).Digest != e.Result.Digest:
		row.Outcome, row.DuplicateOf = model.Duplicate, p.Original
		row.Reason = "the same text and canonical link as " + p.Original
	case p.Original != "":
		row.Outcome, row.DuplicateOf, row.Reason = model.Duplicate, p.Original, "the same bytes as "+p.Original
	case p.Head != "":
		row.Outcome, row.Reason = model.Skipped, "next_page: joined into the row of "+p.Head
	case p.Noindex:
		row.Reason = "it says noindex, so it is exported only with --keep-noindex"
	}
	return row
}

// contentRow returns the row of a URL with its whole article. Its Content is nil if that is no longer stored.
func (g *reading) contentRow(ctx context.Context, e catalog.Entry) (row Row, err error) {
	row, p := newRow(g.source, e.URL, e.Result), e.Page
	row.Run, row.NearDuplicateOf, row.Partial, row.OptOuts = cmp.Or(p.Changed.Run, row.Run), p.Like, p.Partial, p.OptOuts
	row.Content, err = g.content(ctx, p.Refs()...)
	row.placeContent()
	return row, err
}
