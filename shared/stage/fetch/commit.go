package fetch

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	// maxBatchesBytes bounds the size of the batches in one transaction.
	maxBatchesBytes = 3 << 20
	// sharedCommitTime is how long visits try to commit together. It leaves most of model.CommitTime to each alone.
	sharedCommitTime = 5 * time.Second
)

// commit makes ended visits final, in one transaction for as many of a run's visits as fit.
func (s *Stage) commit(ctx context.Context, visits []*visit) {
	for len(visits) > 0 {
		var group, rest []*visit
		var shards []int
		items, bodies, batches := 2, 0, 0 // the segment and the quota
		for _, v := range visits {
			// A visit writes its host, its batches and perhaps a refill.
			n, size := 2+len(v.queue.changes(&frontier.Host{}, v.lease.Run)), v.queue.size()
			if !slices.Contains(shards, v.lease.Shard) {
				n++
			}
			fits := items+n <= store.MaxTransactItems && bodies+v.bytes <= s.env.Tuning.SegmentBytes &&
				batches+size <= maxBatchesBytes
			if len(group) > 0 && (v.lease.Run != group[0].lease.Run || !fits) {
				rest = append(rest, v)
				continue
			}
			group, shards = append(group, v), append(shards, v.lease.Shard)
			items, bodies, batches = items+n, bodies+v.bytes, batches+size
		}
		share := float64(len(group)) / float64(len(visits))
		if err := s.commitBilled(ctx, group, share, time.Now().Add(sharedCommitTime)); err != nil {
			s.commitEach(ctx, group, share, err)
		}
		visits = rest
	}
}

// commitEach commits the visits of a group that has failed, each by itself, so that one host's trouble stays its own.
func (s *Stage) commitEach(ctx context.Context, visits []*visit, share float64, cause error) {
	var group sync.WaitGroup
	for _, v := range visits {
		group.Go(func() {
			// A laptop's lease lasts a day, which is too long to wait for an error.
			deadline := time.Now().Add(min(time.Until(v.shift.deadline), model.FetchTimeout))
			err := s.commitBilled(ctx, []*visit{v}, share/float64(len(visits)), deadline)
			// If the lease is gone, the failed write may have been applied, and then its messages were not sent.
			if err == nil && !v.committed {
				err = cause
			}
			v.err = errors.Join(v.err, err)
		})
	}
	group.Wait()
}

func (s *Stage) commitBilled(ctx context.Context, visits []*visit, share float64, deadline time.Time) error {
	return s.env.Bill(share, func(used cost.Usage) error { return s.commitGroup(ctx, visits, used, deadline) })
}

// commitGroup stages the visits' pages. Then one transaction opens their segment, drops the used
// URLs, adds the retries, returns the unused pages and releases the hosts. Messages go last. After a conflict it tries
// again until the deadline, since a lost commit makes the sites serve its pages again.
func (s *Stage) commitGroup(ctx context.Context, visits []*visit, used cost.Usage, deadline time.Time) error {
	var segment *model.Segment
	var staged *stage.Handoff
	return stage.RetryUntil(ctx, s.env, deadline, func(int) (err error) {
		if segment == nil {
			if segment, staged, err = s.stagePages(ctx, visits); err != nil {
				return err
			}
		}
		names := model.Map(visits, func(v *visit) string { return v.host.Name })
		hosts, err := s.env.Store.Hosts(ctx, names...)
		if err != nil {
			return err
		}
		var held []*visit
		for i, v := range visits {
			if hosts[i].Lease == v.lease {
				held = append(held, v)
			}
		}
		if len(held) < len(visits) {
			// Another visit will fetch the same URLs, so these results must not become rows.
			s.env.Log.Warn("visits outlasted their leases, and their results are dropped", "count", len(visits)-len(held))
			visits, segment = held, nil
			if len(held) == 0 {
				return nil
			}
			return store.ErrConflict
		}

		var tx store.Tx
		counters, now := s.env.NewCounters(), s.env.Now()
		var total model.Counts
		var messages []model.Message
		for i, v := range visits {
			did := v.counts
			if i == 0 {
				did.Usage = used
			}
			if err := v.count(ctx, counters, did); err != nil {
				return err
			}
			total.Add(did)
			messages = append(messages, v.refill(&tx, hosts[i])...)
			v.release(&tx, hosts[i], segment)
		}
		counters.Write(&tx)
		if segment.ID != "" {
			segment.HandTo(model.Parse, now, s.env.Tuning)
			tx.PutSegment(segment)
		}
		if err := s.env.Store.Commit(ctx, &tx); err != nil {
			return err
		}
		for _, v := range visits {
			v.committed = true
		}
		s.env.Counted(segment.Run, total)
		messages = append(messages, frontier.Tickets(hosts...)...)
		if segment.ID != "" {
			s.env.Handoffs.Put(segment.Message(), staged)
			messages = slices.Insert(messages, 0, segment.Message())
		}
		s.env.Send(ctx, messages...)
		return nil
	})
}

// stagePages returns the visits' segment, which has no ID if they have no pages.
func (s *Stage) stagePages(ctx context.Context, visits []*visit) (*model.Segment, *stage.Handoff, error) {
	segment := &model.Segment{Run: visits[0].lease.Run, Kind: model.Pages}
	staged := &stage.Handoff{Bodies: map[string][]byte{}}
	records := map[int]*io.SectionReader{}
	for _, v := range visits {
		for i, page := range v.pages {
			if s := v.spilled[page.Link.URL]; s != nil && page.Result.Digest != "" {
				records[len(staged.Results)+i] = s.record.reader()
			}
		}
		staged.Results = append(staged.Results, v.pages...)
		maps.Copy(staged.Bodies, v.bodies)
	}
	if len(staged.Results) == 0 {
		return segment, nil, nil
	}
	segment.ID = s.env.NewID()
	if spill := s.env.Tuning.Spill; len(records) > 0 || (spill > 0 && stage.Footprints(staged.Results) > spill) {
		segment.Memory = s.env.ParseMemory(staged.Results)
		if len(records) > 0 {
			segment.Memory = budget.Default // a step on such large pages runs alone
		}
		return segment, nil, s.env.Store.StageSpilled(ctx, segment, staged.Results, records)
	}
	// Staging copies the records. It must not wait for memory, since the visits free theirs only afterwards.
	copied := s.env.Budget.Claim()
	defer copied.Release()
	copied.Force(stage.Footprints(staged.Results))
	return segment, staged, s.env.StageResults(ctx, segment, staged.Results)
}

// release writes what the visit did into the host's record, which may have got new URLs meanwhile.
func (v *visit) release(tx *store.Tx, h *frontier.Host, segment *model.Segment) {
	work := h.WorkFor(v.lease.Run)
	v.queue.write(tx, h, work)
	if v.closed == model.HostDown {
		work.Closed = v.closed
	}
	work.Pages += v.counts.Pages
	work.Listings += v.counts.Listings
	work.Silence = v.prober.silence
	h.Politeness = v.gate.politeness
	h.PoisonSearch.Survived()
	work.Blocks -= v.blocks
	work.Visited(v.plan.Priority)
	h.Schedule(v.env.Now(), v.env.Policy)
	v.kept = v.shift.keeps(v, h, segment)
	if v.kept != nil {
		h.Begin(v.shift.keep, v.shift.leaseEnd)
	}
	tx.PutHost(h)
}
