package control

import (
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// A live dedup writes its rows well within rowsPolls × rowsPollEvery of its WARC object.
const (
	rowsPolls     = 10
	rowsPollEvery = 200 * time.Millisecond
)

// scrubStaged replaces the chosen staged pages with pending results, and leaves the other pages of their segments. A
// damaged object is left for a repair to delete.
func (s source) scrubStaged(ctx context.Context, chosen func(model.Page) bool) error {
	return s.eachObject(ctx, store.StagedPrefix, func(ctx context.Context, o store.Object) error {
		pages, err := s.store.ReadStaged(ctx, o.Key)
		if errors.Is(err, store.ErrDamaged) {
			return nil
		}
		found := false
		for i, page := range pages {
			if !chosen(page) {
				continue
			}
			found = true
			pages[i] = model.Page{
				Link: page.Link, Robots: page.Robots, Loaded: page.Loaded, Sitemaps: page.Sitemaps,
				Outage: model.OutageSigns{Loss: page.Outage.Loss},
				Result: model.Result{Outcome: model.Pending, Reason: "its response was removed before it was stored"},
			}
		}
		if err != nil || !found {
			return err
		}
		if err := s.dropUnfinishedWARC(ctx, store.SegmentOf(o.Key)); err != nil {
			return err
		}
		return s.store.ReplaceStaged(ctx, o.Key, pages)
	})
}

// dropUnfinishedWARC deletes the WARC object of a dedup that died before it wrote its rows. The first write wins, so
// the object would not match the extents in the rows of the retry.
func (s source) dropUnfinishedWARC(ctx context.Context, segment string) error {
	g, err := s.store.Segment(ctx, s.last.ID, segment)
	if err != nil || g.Stage != model.Dedup {
		return err
	}
	_, err = s.store.Record(ctx, model.Extent{Object: store.WARCKey(g), Length: 1})
	if err != nil && !errors.Is(err, store.ErrDamaged) {
		return ignoreNotFound(err)
	}
	for range rowsPolls {
		if written, err := s.store.HasRows(ctx, g); written || err != nil {
			return err
		}
		if err := model.Sleep(ctx, rowsPollEvery); err != nil {
			return err
		}
	}
	return s.store.DeleteObjects(ctx, store.WARCKey(g))
}
