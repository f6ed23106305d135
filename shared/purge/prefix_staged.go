package purge

import (
	"context"
	"time"

	"weft/shared/crawl"
	"weft/shared/store"
)

// A dedup that is at work writes its rows well within rowsLooks looks, rowsLook apart, after its WARC object.
const (
	rowsLooks = 10
	rowsLook  = 200 * time.Millisecond
)

// surveyStaged finds the bodies that a page of the target has claimed, but has not yet stored.
func (p *purge) surveyStaged(ctx context.Context) error {
	return p.eachObject(ctx, store.StagedPrefix, func(ctx context.Context, o store.Object) error {
		pages, err := p.store.ReadStaged(ctx, o.Key)
		if err != nil {
			return err
		}
		var digests []string
		for _, page := range pages {
			if p.target.has(page.Link.URL) {
				digests = append(digests, page.Answer.Digest)
			}
		}
		originals, err := p.store.Originals(ctx, p.name, digests...)
		p.locked(func() {
			p.affected = p.affected || len(digests) > 0
			for _, o := range originals {
				if p.target.has(o.URL) {
					p.lost[o.Digest] = true
				}
			}
		})
		return err
	})
}

// scrubStaged turns the staged pages of the target, and those with a lost body, into tries that
// settled nothing. The other pages of their segments go on.
func (p *purge) scrubStaged(ctx context.Context) error {
	return p.eachObject(ctx, store.StagedPrefix, func(ctx context.Context, o store.Object) error {
		pages, err := p.store.ReadStaged(ctx, o.Key)
		found := false
		for i, page := range pages {
			if !p.target.has(page.Link.URL) && !p.lost[page.Answer.Digest] {
				continue
			}
			found = true
			pages[i] = crawl.Page{
				Link: page.Link, Sitemaps: page.Sitemaps, Outage: crawl.OutageSigns{Loss: page.Outage.Loss},
				Answer: crawl.Answer{Outcome: crawl.Pending, Reason: "purge: its answer was removed"},
			}
		}
		if err != nil || !found {
			return err
		}
		if err := p.dropUnfinishedWARC(ctx, store.SegmentOf(o.Key)); err != nil {
			return err
		}
		return p.store.ReplaceStaged(ctx, o.Key, pages)
	})
}

// dropUnfinishedWARC deletes the WARC object of a dedup that died before it wrote its rows. The next
// one lays the records out anew, and its rows would not fit the first write.
func (p *purge) dropUnfinishedWARC(ctx context.Context, segment string) error {
	g, err := p.store.Segment(ctx, p.last.ID, segment)
	if err != nil || g.Stage != crawl.Dedup {
		return err
	}
	if _, err := p.store.Record(ctx, crawl.Extent{Object: store.WARCKey(g), Length: 1}); err != nil {
		return ignoreNotFound(err)
	}
	for range rowsLooks {
		if written, err := p.store.HasRows(ctx, g); written || err != nil {
			return err
		}
		if err := crawl.Sleep(ctx, rowsLook); err != nil {
			return err
		}
	}
	return p.store.DeleteObjects(ctx, store.WARCKey(g))
}
