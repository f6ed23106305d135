package dedup

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// sharable reports whether a page has a body that is stored once for all URLs that give it.
func sharable(page model.Page) bool {
	return page.Result.Digest != "" && (page.Result.Outcome == model.OK || page.Result.Rule == model.RuleAsset)
}

// rowID identifies a page's row. It depends only on the run and the fetch, so a repeated step recognises the
// originals that it has claimed.
func (j *job) rowID(page model.Page) string {
	return stage.Hash(j.step.Segment.Run.Number, stage.RecordID(j.step.Segment.Run, page))
}

// claimOriginals returns, by digest, the fetch whose record holds each body. It writes before it reads, since most
// bodies are new.
func (j *job) claimOriginals(ctx context.Context, pages []model.Page) (map[string]*model.Original, error) {
	run, originals := j.step.Segment.Run, map[string]*model.Original{}
	var offers []model.Original
	index := map[string]int{}
	for _, page := range pages {
		if !sharable(page) {
			continue
		}
		result := page.Result
		offer := model.Original{
			Digest: result.Digest, Record: stage.RecordID(run, page), URL: page.Link.URL, FetchedAt: result.FetchedAt,
			Rows: store.RowsKey(j.step.Segment),
		}
		if page.Stored.Length > 0 {
			offer.Rows = store.RowsKeyOf(page.Stored)
		}
		if result.Outcome == model.OK {
			offer.Holder, offer.Run, offer.Extraction = j.rowID(page), run.Number, page.Extraction
		}
		j.disown(&offer)
		if i, ok := index[result.Digest]; ok {
			offers[i].Meet(offer, j.plan.Run)
		} else {
			index[result.Digest], offers = len(offers), append(offers, offer)
		}
	}
	return originals, j.env.Retry(ctx, func(attempt int) (err error) {
		digests, records := make([]string, len(offers)), make([]*model.Original, len(offers))
		for i, offer := range offers {
			digests[i], records[i] = offer.Digest, &model.Original{}
		}
		if attempt > 0 {
			if records, err = j.env.Store.Originals(ctx, run.Source, digests...); err != nil {
				return err
			}
		}
		var tx store.Tx
		var written []model.Original
		for i, o := range records {
			changed := !o.Exists()
			originals[digests[i]] = o
			if changed {
				*o = offers[i]
			}
			disowned := j.disown(o)
			if changed || o.Meet(offers[i], j.plan.Run) || disowned {
				tx.PutOriginal(run.Source, o, j.plan.Retention)
				written = append(written, offers[i])
			}
		}
		offers, err = commitEach(ctx, j, &tx, written)
		return err
	})
}

// commitEach applies one put for each item. If some lose their race, it returns those items and store.ErrConflict.
func commitEach[T any](ctx context.Context, j *job, tx *store.Tx, items []T) (lost []T, err error) {
	applied, err := j.env.Store.CommitEach(ctx, tx)
	for i, ok := range applied {
		if !ok {
			lost, err = append(lost, items[i]), store.ErrConflict
		}
	}
	return lost, err
}
