package stage

import (
	"context"
	"slices"

	"weft/shared/crawl"
)

// withdrawRefused gives a row to each of the next known URLs that include or exclude now refuses,
// which takes its page out of the export.
func (j *job) withdrawRefused(ctx context.Context) error {
	records, next, err := j.nextURLs(ctx)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(seen *crawl.Seen) bool {
		return !seen.Known(j.plan.run.Started) || seen.Last.Outcome == "" || seen.Last.Withdrawn() || seen.Run == j.plan.id.Number
	})
	links := make([]crawl.Link, len(records))
	for i, seen := range records {
		links[i] = seen.Link
	}
	refusals, err := j.plan.rules.Judge(ctx, links, j.now())
	if err != nil {
		return err
	}
	var pages []crawl.Page
	var counts crawl.Counts
	for i, refusal := range refusals {
		if answer := skipped(crawl.Answer{FetchedAt: j.now().UTC()}, refusal.Rule, refusal.Detail); answer.Withdrawn() {
			pages = append(pages, crawl.Page{Link: records[i].Link, Answer: answer})
			counts.Claimed++
			counts.Withdrawn += records[i].Kept.Rows
		}
	}
	return j.sendPages(ctx, pages, counts, next, func() {})
}
