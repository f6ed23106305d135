package stage

import (
	"context"
	"fmt"

	"weft/shared/crawl"
	"weft/shared/store"
)

const censusID = "census"

// openCensus starts a run's last step. An incremental run goes on from the last run's totals.
func (s *Stages) openCensus(ctx context.Context, run, before *crawl.Run, progress int) error {
	census := &crawl.Census{Of: progress, Totals: crawl.Totals{At: s.now()}}
	if run.Incremental {
		census.Incremental, census.Totals = true, before.Census.Later(s.now())
	}
	segment := &crawl.Segment{Run: run.ID, ID: censusID, Kind: crawl.Counting, Then: []crawl.SegmentKind{crawl.Closing}, Census: census}
	return s.openLastStep(ctx, run, segment)
}

// dueID begins the IDs of the batches that the census adds to the due lists. A later census has a higher one.
func (j *job) dueID() string { return fmt.Sprintf("%06d-%012d", j.plan.id.Number, j.segment.Census.Of) }

// takeCensus counts the next URLs, and enters them in the due lists: all of the source's, or for an
// incremental run those that it has claimed.
func (j *job) takeCensus(ctx context.Context) error {
	census := j.segment.Census
	records, next, err := j.censusURLs(ctx)
	if err != nil {
		return err
	}
	due := map[crawl.DueList][]crawl.DueURL{}
	lists := crawl.Recrawl.DueLists()
	for _, seen := range records {
		if !seen.Known(j.plan.run.Started) {
			continue
		}
		census.Count(seen, j.plan.run)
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
	return j.finishStep(ctx, crawl.Counts{}, next, func(*store.Tx, *crawl.Run) { j.segment.Census = census })
}

func (j *job) censusURLs(ctx context.Context) ([]*crawl.Seen, *crawl.Cursor, error) {
	if !j.segment.Census.Incremental {
		return j.nextURLs(ctx)
	}
	records, after, err := j.store.Claimed(ctx, j.plan.id, j.segment.Cursor.After, urlsPerStep)
	if after == "" {
		return records, nil, err
	}
	return records, &crawl.Cursor{After: after}, err
}

// closeCensus goes through the due lists. A whole census deletes the batches that it has replaced,
// and an incremental one finds the next recheck. After the last step it gives the run the result.
func (j *job) closeCensus(ctx context.Context) error {
	census, lists := j.segment.Census, crawl.Recrawl.DueLists()
	if census.Incremental {
		lists = crawl.Recheck.DueLists()
	}
	batches, next, err := j.nextDue(ctx, lists, func(store.DueBatch) bool { return true })
	if err != nil {
		return err
	}
	var replaced store.Tx
	for _, b := range batches {
		if census.Incremental {
			records, err := j.dueRecords(ctx, b.URLs)
			if err != nil {
				return err
			}
			for _, seen := range records {
				census.PlanRecheck(seen, j.plan.run)
			}
		} else if b.ID < j.dueID() {
			replaced.KeepDue(b, nil, j.dueExpiry())
		}
	}
	census.EndHost()
	census.Listed = true
	err = j.finishStep(ctx, crawl.Counts{}, next, func(tx *store.Tx, run *crawl.Run) {
		tx.Join(&replaced)
		j.segment.Census = census
		// A purge during an incremental census has made the run one that counts everything.
		if next == nil && (run.Incremental || !census.Incremental) {
			run.Census = census
			tx.PutRun(run)
		}
	})
	if err == nil && next == nil {
		_, err = j.Finish(ctx, j.plan.id)
	}
	return err
}
