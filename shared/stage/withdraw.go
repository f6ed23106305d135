package stage

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
)

// withdrawRefused gives a row to each of the next known URLs that include or exclude now refuses,
// which takes its page out of the export.
func (j *job) withdrawRefused(ctx context.Context) error {
	records, next, err := j.nextURLs(ctx)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(seen *model.Seen) bool {
		return !seen.Known(j.plan.run.Started) || seen.Last.Outcome == "" || seen.Last.Withdrawn() || seen.Run == j.plan.id.Number
	})
	links := make([]model.Link, len(records))
	for i, seen := range records {
		links[i] = seen.Link
	}
	refusals, err := j.plan.rules.Judge(ctx, links, j.now())
	if err != nil {
		return err
	}
	var pages []model.Page
	var counts model.Counts
	for i, refusal := range refusals {
		if result := skipped(model.Result{FetchedAt: j.now().UTC()}, refusal.Rule, refusal.Detail); result.Withdrawn() {
			pages = append(pages, model.Page{Link: records[i].Link, Result: result})
			counts.Claimed++
			counts.Withdrawn += records[i].Kept.Rows
		}
	}
	return j.sendPages(ctx, pages, counts, next, func() {})
}
