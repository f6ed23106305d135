package backend

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage/parse"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

// GetRequest asks for single pages.
type GetRequest struct {
	// URLs are canonical.
	URLs     []string
	Settings config.Settings
	// HTML also asks for each page's main content as HTML.
	HTML bool
}

// Page is what Get has for one URL. It has Content only if the page could be had.
type Page struct {
	query.Row
	// Asked is the URL before any redirect.
	Asked string
	HTML  string
}

// Get fetches pages with the stages of a crawl, in a temporary data folder. It returns a Page for each URL, in their
// order, and the run's counts.
func Get(ctx context.Context, in GetRequest, warn func(string), log *slog.Logger) ([]Page, model.Counts, error) {
	dir, err := os.MkdirTemp("", "weft-get-")
	if err != nil {
		return nil, model.Counts{}, err
	}
	defer os.RemoveAll(dir)
	b, err := Open(ctx, Location{Folder: dir}, Purpose(local.Options{Create: true, Crawls: true, Volatile: true}), warn, log)
	if err != nil {
		return nil, model.Counts{}, err
	}
	pages, counts, err := get(ctx, b, in)
	return pages, counts, errors.Join(err, b.Close())
}

func get(ctx context.Context, b *Backend, in GetRequest) (pages []Page, counts model.Counts, err error) {
	s, defaults := in.Settings.ForSeedsOnly(), config.Default()
	// A source's alerts and page limits are meant for its crawls.
	s.Credentials.Notify, s.MaxPages, s.MaxPagesPerHost = "", defaults.MaxPages, defaults.MaxPagesPerHost
	request := seed.Request{Source: "get", Settings: s, Read: seeds.Listed(in.URLs)}
	ledger, err := b.Run(ctx, request, func(model.RunID) func() { return func() {} })
	if err != nil {
		return nil, counts, err
	}
	err = b.Reader(ledger.Run).Land(ctx, in.URLs, func(asked string, at query.Landing) (err error) {
		page := Page{Row: at.Row, Asked: asked}
		if in.HTML {
			page.HTML, err = articleHTML(ctx, b, ledger.Run, at.Parts)
		}
		pages = append(pages, page)
		return err
	})
	return pages, ledger.Counts(), err
}

func articleHTML(ctx context.Context, b *Backend, run *model.Run, parts []query.Part) (html string, err error) {
	for _, part := range parts {
		response, err := b.Store.Responses(run.ID.Source).Get(ctx, part.Digest)
		if response == nil {
			return "", errors.Join(err, errors.New("the response of "+part.URL+" cannot be read back"))
		}
		doc, err := parse.Reread(run.Settings, part.URL, *response)
		if err != nil {
			return "", err
		}
		html += doc.HTML + "\n"
	}
	return html, nil
}
