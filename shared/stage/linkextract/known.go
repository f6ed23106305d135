package linkextract

import (
	"context"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// urlsPerStep is how many of a source's URLs one step looks through.
const urlsPerStep = 5000

// dueBatchesPerStep makes a step about as large as urlsPerStep does.
const dueBatchesPerStep = 20

// takeLeftovers scans the source's next URLs, and claims those that the run's kind asks for.
func takeLeftovers(ctx context.Context, j *job) error {
	if over, err := j.endIfCutShort(ctx); over || err != nil {
		return err
	}
	records, next, err := j.nextURLs(ctx)
	if err != nil {
		return err
	}
	var found findings
	for _, seen := range records {
		if j.wants(seen) {
			found.add(seen.AsLink())
		}
	}
	return j.takeIn(ctx, &found, nil, next)
}

// nextURLs reads a step's worth of all the source's URLs. The cursor is nil after the last.
func (j *job) nextURLs(ctx context.Context) ([]*model.Seen, *model.Cursor, error) {
	records, cursor, err := j.env.Store.ScanSeen(ctx, j.plan.ID.Source, j.step.Segment.Cursor, urlsPerStep)
	if cursor.Part == store.SeenParts {
		return records, nil, err
	}
	return records, &cursor, err
}

// wants leaves out an errand that is done, since only a redirect calls for it again.
func (j *job) wants(seen *model.Seen) bool {
	return seen.Known(j.plan.Run.Started) && (!seen.Errand || seen.Waiting) &&
		seen.Claimable(j.plan.Run, model.Link{Probe: seen.Probe})
}

// endIfCutShort ends the search if the run will fetch no more. The URLs that it skips stay due. It waits until a
// batch is left over, because otherwise the run would end as complete.
func (j *job) endIfCutShort(ctx context.Context) (bool, error) {
	ledger, err := j.env.Store.Ledger(ctx, j.plan.ID)
	if err != nil {
		return false, err
	}
	stopped := ledger.Run.Ending != "" || (ledger.Full() && ledger.Counts().Assets == 0)
	if !stopped || ledger.Visits() > 0 {
		return false, nil
	}
	if left, err := j.env.Store.HasBatches(ctx, j.plan.ID); !left || err != nil {
		return false, err
	}
	return true, j.step.Finish(ctx, model.Counts{}, nil, nil)
}

// takeDue is takeLeftovers for an incremental run, which reads only the front of the due lists. An entry leaves its
// list once its URL is claimed, and countURLs lists the URL again at the run's end.
func takeDue(ctx context.Context, j *job) error {
	if over, err := j.endIfCutShort(ctx); over || err != nil {
		return err
	}
	batches, next, err := j.nextDue(ctx, j.step.Segment.Lists,
		func(b store.DueBatch) bool { return b.URLs[0].DueBy(j.plan.Run.AsOf) })
	if err != nil {
		return err
	}
	var found findings
	var tx store.Tx
	for _, b := range batches {
		kept, err := sortOutDue(ctx, j, b, &found)
		if err != nil {
			return err
		}
		tx.KeepDue(b, kept, j.dueExpiry())
	}
	if err := j.admit(ctx, &found); err != nil {
		return err
	}
	return j.step.Finish(ctx, model.Counts{}, next, func(step *store.Tx, _ *model.Run) { step.Join(&tx) })
}

// nextDue reads a step's worth of batches from the lists, each up to the first that is not wanted.
// The cursor is nil after the last.
func (j *job) nextDue(
	ctx context.Context, lists []model.DueList, wanted func(store.DueBatch) bool,
) ([]store.DueBatch, *model.Cursor, error) {
	var all []store.DueBatch
	source := j.plan.ID.Source
	for at := j.step.Segment.Cursor; at.Part < len(lists); at = (model.Cursor{Part: at.Part + 1}) {
		batches, err := j.env.Store.DueBatches(ctx, source, lists[at.Part], at.After, dueBatchesPerStep-len(all))
		if err != nil {
			return nil, nil, err
		}
		if end := slices.IndexFunc(batches, func(b store.DueBatch) bool { return !wanted(b) }); end >= 0 {
			batches = batches[:end]
		}
		all = append(all, batches...)
		if len(all) == dueBatchesPerStep {
			return all, &model.Cursor{Part: at.Part, After: all[len(all)-1].Place()}, nil
		}
	}
	return all, nil, nil
}

// sortOutDue adds a batch's URLs that the run wants to found, and returns the entries that stay in the list.
func sortOutDue(ctx context.Context, j *job, b store.DueBatch, found *findings) (kept []model.DueURL, err error) {
	due := b.URLs
	if later := slices.IndexFunc(due, func(d model.DueURL) bool { return !d.DueBy(j.plan.Run.AsOf) }); later >= 0 {
		due = due[:later]
	}
	records, err := j.dueRecords(ctx, due)
	for i, seen := range records {
		entry, listed := seen.Due(b.List)
		switch {
		case j.wants(seen):
			found.add(seen.AsLink())
		case seen.Exists() && listed && entry == due[i] && seen.Run < j.plan.ID.Number:
			kept = append(kept, entry)
		}
	}
	return append(kept, b.URLs[len(due):]...), err
}

func (j *job) dueRecords(ctx context.Context, due []model.DueURL) ([]*model.Seen, error) {
	return j.env.Store.Seen(ctx, j.plan.ID.Source, model.Map(due, func(d model.DueURL) string { return d.URL })...)
}

// dueExpiry is when the records of the URLs that are listed now have all expired.
func (j *job) dueExpiry() time.Time { return j.env.Now().Add(j.plan.Retention) }
