package linkextract

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
)

// withdrawRefused gives a row to each of the next known URLs that include or exclude now refuses,
// which takes its page out of the export.
func withdrawRefused(ctx context.Context, j *job) error {
	records, next, err := j.nextURLs(ctx)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(seen *model.Seen) bool {
		return !seen.Known(j.plan.Run.Started) || seen.Last.Outcome == "" || seen.Last.Withdrawn() ||
			seen.Run == j.plan.ID.Number
	})
	links := model.Map(records, func(seen *model.Seen) model.Link { return seen.Link })
	refusals, err := j.plan.rules.Judge(ctx, links, j.env.Now())
	if err != nil {
		return err
	}
	var pages []model.Page
	var counts model.Counts
	for i, refusal := range refusals {
		result := model.Result{FetchedAt: j.env.Now().UTC()}.Skip(refusal.Rule, refusal.Detail)
		if result.Withdrawn() {
			pages = append(pages, model.Page{Link: records[i].Link, Result: result})
			if !records[i].Probe {
				counts.Claimed++
			}
			counts.Withdrawn += records[i].Kept.Rows
		}
	}
	return j.sendPages(ctx, pages, counts, next, nil)
}
