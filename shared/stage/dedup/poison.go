package dedup

import (
	"context"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// screen finds the pages that kill the stage.
func (j *job) screen(ctx context.Context, results, pages []model.Page) error {
	poison, err := j.step.Screen(ctx, len(pages), func(i int) error { return j.try(ctx, results[i], pages[i]) })
	j.poison = map[string]string{}
	for i, reason := range poison {
		j.poison[j.rowID(pages[i])] = reason
	}
	return err
}

// try claims one page's body, and makes its WARC record, its row and its outcome without storing them.
func (j *job) try(ctx context.Context, fetched, page model.Page) error {
	records, err := j.step.Seen(ctx, []model.Page{page})
	if err != nil {
		return err
	}
	originals, err := j.claimOriginals(ctx, []model.Page{page})
	if err != nil {
		return err
	}
	original := originals[page.Result.Digest]
	kept := keep(&page, records[0], original)
	row := model.Row{Link: page.Link, Result: page.Result}
	j.newArchive().add(&row, fetched, original, stage.RecordID(j.step.Segment.Run, page))
	j.record(records[0], &page, kept, &fresh.HostStats{})
	_, err = store.Marshal(row)
	return err
}

// failIfPoison drops all that parse has derived from a poison page. Its response is still archived, since an earlier
// try may have stored the WARC object that the rows must point into.
func (j *job) failIfPoison(page *model.Page) {
	if len(j.poison) == 0 {
		return
	}
	if reason := j.poison[j.rowID(*page)]; reason != "" {
		*page = model.Page{Link: page.Link, Result: page.Result}
		page.Result.Outcome, page.Result.Rule, page.Result.Reason = model.Failed, "", reason
	}
}

// disown reports whether a poison page's row was to hold a body's content, and leaves that to the body's next row.
func (j *job) disown(o *model.Original) bool {
	if j.poison[o.Holder] == "" {
		return false
	}
	o.Holder, o.Run, o.Extraction = "", 0, model.Extraction{}
	return true
}
