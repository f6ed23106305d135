package stage

import (
	"context"
	"fmt"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const statsID = "census"

// openStats starts a run's last step. An incremental run goes on from the last run's totals.
func (s *Stages) openStats(ctx context.Context, run, before *model.Run, progress int) error {
	stats := &model.SourceStats{Of: progress, Totals: model.Totals{At: s.now()}}
	if run.Incremental {
		stats.Incremental, stats.Totals = true, before.SourceStats.Later(s.now())
	}
	segment := &model.Segment{Run: run.ID, ID: statsID, Kind: model.Counting, Then: []model.SegmentKind{model.Closing}, SourceStats: stats}
	return s.openLastStep(ctx, run, segment)
}

// dueID begins the IDs of the batches that the census adds to the due lists. A later census has a higher one.
func (j *job) dueID() string {
	return fmt.Sprintf("%06d-%012d", j.plan.id.Number, j.segment.SourceStats.Of)
}

// countURLs counts the next URLs, and enters them in the due lists: all of the source's, or for an
// incremental run those that it has claimed.
func (j *job) countURLs(ctx context.Context) error {
	stats := j.segment.SourceStats
	records, next, err := j.urlsToCount(ctx)
	if err != nil {
		return err
	}
	due := map[model.DueList][]model.DueURL{}
	lists := model.Recrawl.DueLists()
	for _, seen := range records {
		if !seen.Known(j.plan.run.Started) {
			continue
		}
		stats.Count(seen, j.plan.run)
		for _, list := range lists {
			if entry, listed := seen.Due(list); listed {
				due[list] = append(due[list], entry)
			}
		}
	}
	var tx store.Tx
	for _, list := range lists {
		tx.AddDue(j.plan.id.Source, list, j.dueID()+"/"+digest(j.segment.Cursor), due[list], j.dueExpiry())
	}
	if _, err := j.store.CommitEach(ctx, &tx); err != nil {
		return err
	}
	return j.finishStep(ctx, model.Counts{}, next, func(*store.Tx, *model.Run) { j.segment.SourceStats = stats })
}

func (j *job) urlsToCount(ctx context.Context) ([]*model.Seen, *model.Cursor, error) {
	if !j.segment.SourceStats.Incremental {
		return j.nextURLs(ctx)
	}
	records, after, err := j.store.Claimed(ctx, j.plan.id, j.segment.Cursor.After, urlsPerStep)
	if after == "" {
		return records, nil, err
	}
	return records, &model.Cursor{After: after}, err
}

// closeStats goes through the due lists. A whole census deletes the batches that it has replaced,
// and an incremental one finds the next recheck. After the last step it gives the run the result.
func (j *job) closeStats(ctx context.Context) error {
	stats, lists := j.segment.SourceStats, model.Recrawl.DueLists()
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
				stats.PlanRecheck(seen, j.plan.run)
			}
		} else if b.ID < j.dueID() {
			replaced.KeepDue(b, nil, j.dueExpiry())
		}
	}
	stats.EndHost()
	stats.Listed = true
	err = j.finishStep(ctx, model.Counts{}, next, func(tx *store.Tx, run *model.Run) {
		tx.Join(&replaced)
		j.segment.SourceStats = stats
		// A purge during an incremental census has made the run one that counts everything.
		if next == nil && (run.Incremental || !stats.Incremental) {
			run.SourceStats = stats
			tx.PutRun(run)
		}
	})
	if err == nil && next == nil {
		_, err = j.Finish(ctx, j.plan.id)
	}
	return err
}
