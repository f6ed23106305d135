// Package graph reads a source's link graph: its links with their targets (links.go), and its pages' PageRank (rank.go).
// A crawl stores nothing for this. The links are found again in the current pages' stored responses (pages.go).
// It may import query, the parse stage and whatever those may import.
package graph

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/store"
)

// Coverage says which pages a result rests on.
type Coverage struct {
	Pages int
	// Unread counts the other pages, whose responses have expired, are lost or cannot be parsed. FirstUnread is one.
	Unread      int
	FirstUnread string
}

// graph is one reading of a source.
type graph struct {
	*catalog.Catalog
	store    *store.Store
	run      *model.Run
	coverage Coverage
}

func read(ctx context.Context, r query.Reader, body func(*graph) error) (Coverage, error) {
	g := &graph{store: r.Store, run: r.Run}
	err := r.WithCatalog(ctx, func(c *catalog.Catalog) error {
		g.Catalog = c
		return body(g)
	})
	return g.coverage, err
}

// isPage reports whether a crawl takes a response for a page and follows its links, even if it keeps no content.
func isPage(r catalog.Result) bool {
	return r.Digest != "" && (r.Outcome == model.OK || r.Outcome == model.Skipped && r.Rule == model.RuleTypes)
}
