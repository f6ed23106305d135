package linkextract

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
)

// screening is a segment's pages, without those that kill the stage. dedup has recorded such a page already, so a
// failed result goes through the stages to replace that, and counts takes back what it has counted.
type screening struct {
	passed, failed []model.Page
	counts         model.Counts
}

func (j *job) screen(ctx context.Context, pages []model.Page) (s screening, _ error) {
	poison, err := j.step.Screen(ctx, len(pages), func(i int) error { return j.try(ctx, pages[i]) })
	if err != nil || len(poison) == 0 {
		return screening{passed: pages}, err
	}
	for i, page := range pages {
		switch {
		case poison[i] == "":
			s.passed = append(s.passed, page)
		case page.Result.Definite() && !page.Link.Probe && !page.Robots && !page.Loaded && !page.WrongGuess():
			if err := j.uncount(ctx, &s.counts, page); err != nil {
				return s, err
			}
			page.Link.Guess = false
			s.failed = append(s.failed, model.Page{Link: page.Link, Result: model.Result{
				Outcome: model.Failed, Rule: model.RuleCrash, Reason: poison[i], FetchedAt: j.env.Now().UTC(),
			}})
		}
	}
	return s, nil
}

// try claims one page's links. The refused ones are stored and counted later, with those of the other pages.
func (j *job) try(ctx context.Context, page model.Page) error {
	page.Links = slices.Clone(page.Links)
	found, scope, err := j.findLinks(ctx, []model.Page{page})
	if err != nil {
		return err
	}
	if err := j.plan.rules.Extend(ctx, scope); err != nil {
		return err
	}
	return j.admit(ctx, found)
}

func (j *job) uncount(ctx context.Context, counts *model.Counts, page model.Page) error {
	outcome := page.Result.Outcome
	switch {
	case outcome == model.Skipped:
		model.Tally(&counts.Skipped, page.Result.Rule, -1)
	case outcome == model.OK && page.Result.Digest != "":
		originals, err := j.env.Store.Originals(ctx, j.plan.ID.Source, page.Result.Digest)
		if err != nil {
			return err
		}
		if originals[0].URL != page.Link.URL {
			outcome = model.Duplicate
		}
	}
	model.Tally(&counts.Outcomes, outcome, -1)
	return nil
}
