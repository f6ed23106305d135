package linkextract

import (
	"context"
	"errors"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/outage"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// One step of judgeLosses takes the pages of at most asidePerStep segments, or about asideBytes.
const (
	asidePerStep = 50
	asideBytes   = 8 << 20
)

// judgeLosses sends pages that were set aside through the stages again, each with its host's verdict.
// One step chooses them, the next sends them, and the third deletes them, so a repeated step does the same.
func judgeLosses(ctx context.Context, j *job) error {
	at, after := j.step.Segment.Aside, j.step.Segment.Cursor.After
	if err := j.env.Store.DeleteAside(ctx, j.plan.ID, at.Round, at.Sent); err != nil {
		return err
	}
	var pages []model.Page
	for _, id := range at.Chosen {
		some, err := j.env.Store.Aside(ctx, j.plan.ID, at.Round, id)
		// The URLs of pages that have expired stay pending.
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		pages = append(pages, some...)
	}
	pages, err := applyVerdicts(ctx, j, pages)
	if err != nil {
		return err
	}
	chosen, err := j.env.Store.AsideSegments(ctx, j.plan.ID, at.Round, after, asidePerStep, asideBytes)
	if err != nil {
		return err
	}
	var next *model.Cursor
	if len(chosen)+len(at.Chosen) > 0 {
		next = &model.Cursor{Part: j.step.Segment.Cursor.Part + 1, After: slices.Max(append([]string{after}, chosen...))}
	}
	err = j.sendPages(ctx, pages, model.Counts{}, next, func() {
		j.step.Segment.Aside = model.Aside{Round: at.Round, Chosen: chosen, Sent: at.Chosen}
	})
	if err == nil && next == nil {
		_, err = j.env.Finish(ctx, j.plan.ID)
	}
	return err
}

// applyVerdicts returns the pages that the run still awaits, as their hosts' verdicts leave them.
func applyVerdicts(ctx context.Context, j *job, pages []model.Page) (judged []model.Page, err error) {
	records, err := j.step.Seen(ctx, pages)
	if err != nil {
		return nil, err
	}
	verdicts := map[string]*outage.Verdict{}
	for i, page := range pages {
		if !j.step.Awaits(records[i]) {
			continue
		}
		if !j.plan.Run.AcceptLosses {
			host := urls.Host(page.Link.URL)
			if verdicts[host] == nil {
				if verdicts[host], err = verdict(ctx, j, host); err != nil {
					return nil, err
				}
			}
			verdicts[host].Apply(&page)
		}
		judged = append(judged, page)
	}
	return judged, nil
}

// verdict weighs a host's losses once in a round, since a large host's reports are many.
func verdict(ctx context.Context, j *job, host string) (*outage.Verdict, error) {
	known, err := j.env.Store.Verdict(ctx, j.step.Segment, host)
	if err != nil || known.Exists() {
		return known, err
	}
	report, err := j.env.Store.LossReport(ctx, j.plan.ID, host)
	if err != nil {
		return nil, err
	}
	hostStats, err := j.env.Store.HostStats(ctx, j.plan.ID.Source, []string{host})
	if err != nil {
		return nil, err
	}
	verdict := outage.NewVerdict(host, report, hostStats[host].HostStats)
	var tx store.Tx
	tx.PutVerdict(j.step.Segment, host, &verdict)
	_, err = j.env.Store.CommitEach(ctx, &tx)
	return &verdict, err
}
