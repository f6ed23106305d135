// Package dedup is the fourth stage. It keeps each body once within a source, and writes the lasting WARC
// and the rows. It alone writes a fetched URL's outcome, and the time at which that turns stale.
package dedup

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// Stage stores segments. It is safe for concurrent use.
type Stage struct {
	env   *stage.Env
	plans stage.Plans[*stage.Plan]
}

// New returns the stage.
func New(env *stage.Env) *Stage {
	return &Stage{env, stage.NewPlans(env, func(p *stage.Plan) (*stage.Plan, error) { return p, nil })}
}

// job is the stage's work on one segment.
type job struct {
	env   *stage.Env
	store *store.Store
	step  *stage.Step
	plan  *stage.Plan
}

// Handle stores the segment that a message names.
func (s *Stage) Handle(ctx context.Context, m model.Message) error {
	return stage.RunStep(ctx, s.env, m, s.plans, func(step *stage.Step, p *stage.Plan) error {
		return (&job{s.env, s.env.Store, step, p}).dedup(ctx)
	})
}

// dedup keeps each body once. It writes the lasting WARC, the rows, and each URL's outcome.
func (j *job) dedup(ctx context.Context) error {
	results, err := j.step.Staged(ctx, store.Results)
	if err != nil {
		return err
	}
	pages, err := j.step.Staged(ctx, store.Parsed)
	if err != nil {
		return err
	}
	archive := j.newArchive()
	rows, results, pages := j.archiveRobots(archive, results, pages)
	records, err := j.step.Seen(ctx, pages)
	if err != nil {
		return err
	}
	originals, err := j.claimOriginals(ctx, pages)
	if err != nil {
		return err
	}

	var counts model.Counts
	kept := make([]model.Kept, len(pages))
	for i := range pages {
		page := &pages[i]
		if a := &page.Result; a.Outcome == model.OK && a.Digest == "" && records[i].Last.Outcome == "" {
			a.Outcome, a.Reason = model.Pending, "the copy that its 304 confirms has been purged"
		}
		if page.Result.Outcome == model.Pending {
			continue
		}
		original := originals[page.Result.Digest]
		if !sharable(*page) {
			original = nil
		}
		kept[i] = j.keep(page, records[i], original)
		row := model.Row{RunID: j.step.Segment.Run, Link: page.Link, Result: page.Result}
		if original != nil && original.Holder == j.holder(*page) {
			row.Content, row.ContentHash, row.RowHash, row.Fingerprint = page.Content, page.Yield.ContentHash, page.Yield.RowHash, page.Fingerprint
		}
		archive.add(&row, results[i], original, stage.RecordID(j.step.Segment.Run, *page))
		rows = append(rows, row)
		j.count(&counts, row, kept[i].Yield, records[i].Was, original)
	}
	if err := j.store.PutWARC(ctx, j.step.Segment, archive.bytes()); err != nil {
		return err
	}
	if err := j.store.PutRows(ctx, j.step.Segment, rows); err != nil {
		return err
	}
	if err := j.recordOutcomes(ctx, pages, kept, records); err != nil {
		return err
	}
	if j.step.Handoff != nil {
		j.step.Handoff.KeepLinks()
	}
	return j.step.HandTo(ctx, model.LinkExtract, j.step.Segment.Memory, counts)
}

// archiveRobots makes the rows of the answers for robots.txt, and returns the others with their parsed pages.
func (j *job) archiveRobots(archive *archive, results, pages []model.Page) (rows []model.Row, _, _ []model.Page) {
	isRobots := func(p model.Page) bool { return p.Robots }
	for _, page := range results[:len(pages)] {
		if page.Robots {
			row := model.Row{RunID: j.step.Segment.Run, Link: page.Link, Result: page.Result}
			archive.add(&row, page, nil, "")
			rows = append(rows, row)
		}
	}
	return rows, slices.DeleteFunc(results, isRobots), slices.DeleteFunc(pages, isRobots)
}

// keep returns what is stored of a page after this answer. A 304 confirms the last answer, and
// takes on what that said.
func (j *job) keep(page *model.Page, seen *model.Seen, original *model.Original) model.Kept {
	a := &page.Result
	switch {
	case a.Outcome == model.OK && a.Digest == "":
		last := seen.Last
		last.Status, last.FetchedAt, last.Fallback = last.ContentStatus(), a.FetchedAt, a.Fallback
		// The opt-outs of robots.txt are not the page's, and may be new.
		last.OptOuts = model.Union(last.OptOuts, a.OptOuts)
		*a = last
		return seen.Kept
	case original != nil:
		kept := model.Kept{Yield: page.Yield, Validators: page.Validators, Text: page.Outage.Text, Stored: original.FetchedAt, Rules: j.plan.RulesHash}
		// The same bytes are no change, however an earlier release has hashed them.
		if a.Digest == seen.Last.Digest && kept.Rules == seen.Kept.Rules && j.plan.Run.Kind != model.Reparse {
			kept.ContentHash = seen.Kept.ContentHash
		}
		return kept
	case a.Outcome == model.Skipped && page.Yield.Type != "":
		return model.Kept{Yield: page.Yield, Validators: page.Validators, Stored: a.FetchedAt, Rules: j.plan.RulesHash}
	}
	return model.Kept{}
}

// sharable reports whether a page has a body that is stored once for all URLs that give it.
func sharable(page model.Page) bool {
	return page.Result.Digest != "" && (page.Result.Outcome == model.OK || page.Result.Rule == model.RuleAsset)
}

// holder names a page's row. Like a record's ID it follows from the answer, so a repeated step knows its own claims.
func (j *job) holder(page model.Page) string {
	return stage.Hash(j.step.Segment.Run.Number, stage.RecordID(j.step.Segment.Run, page))
}

// claimOriginals returns, by digest, the answer that holds each body. It writes before it reads,
// since most bodies are new.
func (j *job) claimOriginals(ctx context.Context, pages []model.Page) (map[string]*model.Original, error) {
	run, originals := j.step.Segment.Run, map[string]*model.Original{}
	var offers []model.Original
	index := map[string]int{}
	for _, page := range pages {
		if !sharable(page) {
			continue
		}
		a := page.Result
		offer := model.Original{Digest: a.Digest, Record: stage.RecordID(run, page), URL: page.Link.URL, FetchedAt: a.FetchedAt}
		if a.Outcome == model.OK {
			offer.Holder, offer.Run, offer.Rules = j.holder(page), run.Number, j.plan.RulesHash
		}
		if i, ok := index[a.Digest]; ok {
			offers[i].Meet(offer, j.plan.Run)
		} else {
			index[a.Digest], offers = len(offers), append(offers, offer)
		}
	}
	return originals, j.env.Retry(ctx, func(attempt int) error {
		digests, records := make([]string, len(offers)), make([]*model.Original, len(offers))
		for i, offer := range offers {
			digests[i], records[i] = offer.Digest, &model.Original{}
		}
		var err error
		if attempt > 0 {
			if records, err = j.store.Originals(ctx, run.Source, digests...); err != nil {
				return err
			}
		}
		var tx store.Tx
		var written []model.Original
		for i, o := range records {
			changed := !o.Exists()
			if originals[digests[i]] = o; changed {
				*o = offers[i]
			}
			if changed || o.Meet(offers[i], j.plan.Run) {
				tx.PutOriginal(run.Source, o, j.plan.Retention)
				written = append(written, offers[i])
			}
		}
		applied, err := j.store.CommitEach(ctx, &tx)
		if offers = unapplied(written, applied); err == nil && len(offers) > 0 {
			err = store.ErrConflict
		}
		return err
	})
}

// unapplied returns the items whose puts lost their race.
func unapplied[T any](items []T, applied []bool) []T {
	var rest []T
	for i, ok := range applied {
		if !ok {
			rest = append(rest, items[i])
		}
	}
	return rest
}

// count adds a row to the run's counts, given what its URL yields now and did before the run.
func (j *job) count(c *model.Counts, row model.Row, now, was model.Yield, original *model.Original) {
	outcome := row.Outcome
	switch {
	case outcome == model.OK && original != nil && original.URL != row.URL:
		outcome = model.Duplicate
	case row.Rule == model.RuleHeld:
		outcome = model.Held
	case outcome == model.Skipped:
		model.Tally(&c.Skipped, row.Rule, 1)
	case outcome == model.Failed || outcome == model.Blocked:
		c.Note(model.NewProblem(row.URL, row.Result))
	}
	model.Tally(&c.Outcomes, outcome, 1)
	if !row.Definite() || row.Withdrawn() || j.plan.Run.Kind == model.Reparse {
		return
	}
	switch {
	case now.ContentHash != "" && was.ContentHash == "":
		c.New++
	case now.ContentHash != "" && !fresh.SameHash(now.ContentHash, was.ContentHash):
		c.Changed++
	case row.Outcome.Dead() && was.ContentHash != "":
		c.Died++
	}
	if now.Unmatched != "" && was.Unmatched == "" && was.ContentHash != "" {
		c.Unmatched++
	}
	// A page that dies is news of its own. One that still answers, but with less, is what goes unnoticed.
	if row.Outcome == model.OK || row.Seed {
		c.Yield.Rows, c.Was.Rows = c.Yield.Rows+now.Rows, c.Was.Rows+was.Rows
	}
	if row.Seed {
		c.Yield.Links, c.Was.Links = c.Yield.Links+now.Links, c.Was.Links+was.Links
	}
}
