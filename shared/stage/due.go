package stage

import (
	"context"

	"weft/shared/crawl"
	"weft/shared/store"
)

func (j *job) takeLeftovers(ctx context.Context) error {
	run := j.segment.Run
	ledger, err := j.store.Ledger(ctx, run)
	if err != nil {
		return err
	}
	// If the run will fetch no more, what it does not claim stays due all the same. But only a chunk
	// that is left shows that it was cut short.
	if (ledger.Run.Ending != "" || (ledger.Full() && ledger.Counts().Assets == 0)) && ledger.Visits() == 0 {
		if left, err := j.store.HasChunks(ctx, run); err != nil {
			return err
		} else if left {
			return j.finishStep(ctx, crawl.Counts{}, nil, nil)
		}
	}
	records, cursor, err := j.store.ScanSeen(ctx, run.Source, j.segment.Cursor, urlsPerStep)
	if err != nil {
		return err
	}
	var found findings
	for _, seen := range records {
		if seen.Known(j.plan.run.Started) && seen.Claimable(j.plan.run, crawl.Link{}) {
			found.add(seen.Link)
		}
	}
	next := &cursor
	if cursor.Part == store.SeenParts {
		next = nil
	}
	return j.takeIn(ctx, &found, nil, next)
}
