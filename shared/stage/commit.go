package stage

import (
	"context"
	"errors"
	"maps"
	"slices"

	"weft/shared/bill"
	"weft/shared/crawl"
	"weft/shared/store"
)

// maxChunksBytes is what the chunks of one transaction hold at most.
const maxChunksBytes = 3 << 20

// commit makes ended visits final, in one transaction for as many of a run's visits as fit.
func (s *Stages) commit(ctx context.Context, visits []*visit) error {
	var errs []error
	for len(visits) > 0 {
		var group, rest []*visit
		var shards []int
		items, bodies, chunks := 2, 0, 0 // the segment and the quota
		for _, v := range visits {
			n, size := 1+len(v.agenda.changes(&crawl.Host{}, v.lease.Run)), v.agenda.size()
			if !slices.Contains(shards, v.lease.Shard) {
				n++
			}
			if len(group) > 0 && (v.lease.Run != group[0].lease.Run ||
				items+n > store.MaxTransactItems || bodies+v.bytes > s.pace.SegmentBytes || chunks+size > maxChunksBytes) {
				rest = append(rest, v)
				continue
			}
			group, shards = append(group, v), append(shards, v.lease.Shard)
			items, bodies, chunks = items+n, bodies+v.bytes, chunks+size
		}
		err := s.billing(float64(len(group))/float64(len(visits)), func(used bill.Usage) error { return s.commitGroup(ctx, group, used) })
		errs, visits = append(errs, err), rest
	}
	return errors.Join(errs...)
}

// commitGroup stages the visits' pages. Then one transaction opens their segment, drops the used
// URLs, adds the retries, returns the unused pages and releases the hosts. Messages go last.
func (s *Stages) commitGroup(ctx context.Context, visits []*visit, used bill.Usage) error {
	var segment *crawl.Segment
	var staged *parcel
	return s.retry(ctx, func(int) (err error) {
		if segment == nil {
			if segment, staged, err = s.stagePages(ctx, visits); err != nil {
				return err
			}
		}
		names := make([]string, len(visits))
		for i, v := range visits {
			names[i] = v.host.Name
		}
		hosts, err := s.store.Hosts(ctx, names...)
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
			// Another visit will fetch the same URLs, so these answers must not become rows.
			s.log.Warn("visits outlasted their leases, and their answers are dropped", "count", len(visits)-len(held))
			if visits, segment = held, nil; len(held) == 0 {
				return nil
			}
			return store.ErrConflict
		}

		var tx store.Tx
		books, now := s.newBooks(), s.now()
		var total crawl.Counts
		for i, v := range visits {
			did := v.counts
			if i == 0 {
				did.Usage = used
			}
			if err := books.settle(ctx, v, did); err != nil {
				return err
			}
			total.Add(did)
			v.release(&tx, hosts[i])
		}
		books.write(&tx)
		if segment.ID != "" {
			segment.HandTo(crawl.Parse, now, s.pace)
			tx.PutSegment(segment)
		}
		if err := s.store.Commit(ctx, &tx); err != nil {
			return err
		}
		s.home.Counted(segment.Run, total)
		messages := tickets(hosts...)
		if segment.ID != "" {
			s.handover.put(segment.Message(), staged)
			messages = slices.Insert(messages, 0, segment.Message())
		}
		s.send(ctx, messages...)
		return nil
	})
}

// stagePages returns the visits' segment, which has no ID if they have no pages.
func (s *Stages) stagePages(ctx context.Context, visits []*visit) (*crawl.Segment, *parcel, error) {
	segment, staged := &crawl.Segment{Run: visits[0].lease.Run, Kind: crawl.Pages}, &parcel{bodies: map[string][]byte{}}
	for _, v := range visits {
		staged.answers = append(staged.answers, v.pages...)
		maps.Copy(staged.bodies, v.bodies)
	}
	if len(staged.answers) == 0 {
		return segment, nil, nil
	}
	segment.ID = s.newID()
	// Staging copies the records, and must not wait: the visits' own memory is free only after it.
	copied := s.budget.Claim()
	defer copied.Release()
	copied.Force(footprints(staged.answers))
	return segment, staged, s.stageAnswers(ctx, segment, staged.answers)
}

// release writes what the visit did into the host's record, which may have got new URLs meanwhile.
func (v *visit) release(tx *store.Tx, h *crawl.Host) {
	work := h.WorkFor(v.lease.Run)
	v.agenda.write(tx, h, work)
	if v.closed == crawl.HostDown {
		work.Closed = v.closed
	}
	work.Pages += v.counts.Pages
	work.Listings += v.counts.Listings
	h.Spacing = v.spacing
	h.Inquest.Survived()
	work.Blocks -= v.blocks
	work.Visited(v.plan.Priority)
	h.Schedule(v.now(), v.pace)
	tx.PutHost(h)
}
