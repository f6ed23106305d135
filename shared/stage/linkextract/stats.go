package linkextract

import (
	"context"
	"fmt"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// dueID is the prefix of the IDs of the batches that this count adds to the due lists. A later count's sorts higher.
func (j *job) dueID() string {
	return fmt.Sprintf("%06d-%012d", j.plan.ID.Number, j.step.Segment.SourceStats.Of)
}

// countURLs counts the next URLs, and enters them in the due lists: all of the source's, or for an
// incremental run those that it has claimed.
func countURLs(ctx context.Context, j *job) error {
	stats := j.step.Segment.SourceStats
	records, next, err := urlsToCount(ctx, j)
	if err != nil {
		return err
	}
	due := map[model.DueList][]model.DueURL{}
	lists := model.Recrawl.DueLists()
	for _, seen := range records {
		if !seen.Known(j.plan.Run.Started) {
			continue
		}
		stats.Count(seen, j.plan.Run)
		for _, list := range lists {
			if entry, listed := seen.Due(list); listed {
				due[list] = append(due[list], entry)
			}
		}
	}
	var tx store.Tx
	for _, list := range lists {
		tx.AddDue(j.plan.ID.Source, list, j.dueID()+"/"+stage.Hash(j.step.Segment.Cursor), due[list], j.dueExpiry())
	}
	if _, err := j.env.Store.CommitEach(ctx, &tx); err != nil {
		return err
	}
	backlogHost, err := j.env.Store.NextBacklogHost(ctx, j.plan.ID.Source, "")
	if err != nil {
		return err
	}
	return j.step.Finish(ctx, model.Counts{}, next, func(*store.Tx, *model.Run) {
		j.step.Segment.SourceStats = stats
		if next == nil && backlogHost != "" {
			j.step.Segment.Then = []model.SegmentKind{model.Tallying, model.Closing}
		}
	})
}

func urlsToCount(ctx context.Context, j *job) ([]*model.Seen, *model.Cursor, error) {
	if !j.step.Segment.SourceStats.Incremental {
		return j.nextURLs(ctx)
	}
	records, after, err := j.env.Store.Claimed(ctx, j.plan.ID, j.step.Segment.Cursor.After, urlsPerStep)
	if after == "" {
		return records, nil, err
	}
	return records, &model.Cursor{After: after}, err
}

// closeStats goes through the due lists. After a full count it deletes the batches that were replaced, and after an
// incremental one it finds the next recheck. Its last step stores the statistics in the run.
func closeStats(ctx context.Context, j *job) error {
	stats, lists := j.step.Segment.SourceStats, model.Recrawl.DueLists()
	if stats.Incremental {
		lists = model.Recheck.DueLists()
	}
	batches, next, err := j.nextDue(ctx, lists, func(store.DueBatch) bool { return true })
	if err != nil {
		return err
	}
	var replaced store.Tx
	for _, b := range batches {
		if stats.Incremental {
			records, err := j.dueRecords(ctx, b.URLs)
			if err != nil {
				return err
			}
			for _, seen := range records {
				stats.PlanRecheck(seen, j.plan.Run)
			}
		} else if b.ID < j.dueID() {
			replaced.KeepDue(b, nil, j.dueExpiry())
		}
	}
	stats.EndHost()
	stats.Listed = true
	err = j.step.Finish(ctx, model.Counts{}, next, func(tx *store.Tx, run *model.Run) {
		tx.Join(&replaced)
		j.step.Segment.SourceStats = stats
		// If a purge has made the run non-incremental meanwhile, this incremental count is dropped.
		if next == nil && (run.Incremental || !stats.Incremental) {
			run.SourceStats = stats
			tx.PutRun(run)
		}
	})
	if err == nil && next == nil {
		_, err = j.env.Finish(ctx, j.plan.ID)
	}
	return err
}
