package query

import (
	"cmp"
	"context"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
)

// StoredPages passes on every current page whose body is stored, unparsed and with the extent of that body.
func (r Reader) StoredPages(ctx context.Context, yield func(model.Page) error) error {
	return r.read(ctx, catalog.ToRead, func(g *reading) error { return g.storedPages(ctx, yield) })
}

func (g *reading) storedPages(ctx context.Context, yield func(model.Page) error) error {
	keys, err := g.store.RowFiles(ctx, g.source)
	if err := cmp.Or(g.Damage, err); err != nil {
		return err
	}
	bodies := map[string]model.Extent{}
	var early []model.Page
	take := func(row model.Row) error {
		if row.Stored && row.Digest != "" {
			bodies[row.Digest] = row.WARC
		}
		if row.Digest == "" || row.Asset {
			return nil
		}
		if current := g.Result(row.URL); current.Run != row.Number || !current.FetchedAt.Equal(row.FetchedAt) {
			return nil
		}
		page := model.Page{Link: row.Link, Stored: bodies[row.Digest], Result: model.Result{
			Outcome: model.OK, Status: row.ContentStatus(), ContentType: row.ContentType, FetchedAt: row.FetchedAt,
			Digest: row.Digest, OptOuts: row.OptOuts,
		}}
		if page.Stored.Length == 0 {
			// A duplicate's file can sort before the file that has its body.
			early = append(early, page)
			return nil
		}
		return yield(page)
	}
	err = g.store.EachRows(ctx, keys, func(_ string, rows []model.Row, err error) error {
		for i := 0; err == nil && i < len(rows); i++ {
			err = take(rows[i])
		}
		return err
	})
	for _, page := range early {
		page.Stored = bodies[page.Result.Digest]
		if err == nil && page.Stored.Length > 0 {
			err = yield(page)
		}
	}
	return err
}
