package query

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/urls"
)

// maxHops is more redirects than a crawl follows in a row.
const maxHops = 20

// Landing is where a URL leads, after its redirects.
type Landing struct {
	// Row has its Content and the outcome ok if the page has any content, also as a duplicate or with noindex.
	Row
	// Parts names the responses that gave the content: one for each page of an article.
	Parts []Part
}

// Part is one response of a page or an article.
type Part struct{ URL, Digest string }

// Land passes on, for each canonical URL in turn, the row at the end of its redirects. If that URL has no result, the
// row says why.
func (r Reader) Land(ctx context.Context, list []string, yield func(asked string, at Landing) error) error {
	return r.read(ctx, catalog.ToRead, func(g *reading) error {
		for _, url := range list {
			at, err := r.land(ctx, g, url)
			if err != nil {
				return err
			}
			if err := yield(url, at); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r Reader) land(ctx context.Context, g *reading, url string) (at Landing, err error) {
	e := g.entryAsCrawled(url)
	for hops := 0; e.Result.Outcome == model.Redirect && hops < maxHops; hops++ {
		e = g.entryAsCrawled(e.Result.RedirectTo)
	}
	if e.Result.Outcome == "" {
		why, err := r.Why(ctx, e.URL)
		if err != nil {
			return at, err
		}
		return Landing{Row: why.Row}, nil
	}
	if len(e.Page.Parts) == 0 {
		return Landing{Row: g.plainRow(e)}, nil
	}
	rows, err := g.findRows(ctx, e.Page.Refs())
	if err != nil {
		return at, err
	}
	at.Parts = model.Map(rows, func(row model.Row) Part { return Part{row.URL, row.Digest} })
	at.Row, err = g.contentRow(ctx, e)
	return at, err
}

// entryAsCrawled returns a URL's entry, or that of the form in which a crawl takes the URL in.
func (g *reading) entryAsCrawled(url string) catalog.Entry {
	if !g.settings.Renders() {
		url, _ = urls.CutRoute(url)
	}
	if e := g.Entry(url); e.Result.Outcome != "" {
		return e
	}
	return g.Entry(urls.Untracked(url))
}
