package fetch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// The most that one visit takes, so that its commit fits in one transaction.
const (
	maxVisitURLs    = 256
	maxReadyBatches = 16
	maxRetryBatches = 4
)

const (
	// maxBegin is the most hosts that one transaction leases.
	maxBegin = 32
	// sharedBegins is how often that transaction is tried before each host gets its own.
	sharedBegins = 6
)

// errCrowded means that the hosts must be leased one by one: together they conflict or overfill a transaction.
var errCrowded = errors.New("crowded")

// begun holds the visits that tickets have started, and the hosts that must be visited in isolation.
type begun struct {
	visits   []*visit
	isolated []string
}

// begin leases the hosts that have work due, with pages reserved for each, and reschedules the
// others. A ticket for a host that is idle or being visited is dropped.
func (s *shift) begin(names []string) (got begun) {
	for batch := range slices.Chunk(names, maxBegin) {
		s.beginTogether(batch, &got)
	}
	s.ending.expect(len(got.visits))
	return got
}

func (s *shift) beginTogether(names []string, into *begun) {
	err := s.env.Retry(s.writes, func(n int) error {
		if n == sharedBegins && len(names) > 1 {
			return errCrowded
		}
		return s.tryBegin(s.writes, names, into)
	})
	if err == nil || len(names) == 1 {
		s.failed.add(err, names...)
		return
	}
	// One host's error, or its getting new URLs all the time, must not keep the others from starting.
	for _, name := range names {
		before := len(into.visits)
		s.beginTogether([]string{name}, into)
		// The failed write may have been applied, and then the host only seems to be in another visit.
		if len(into.visits) == before && !errors.Is(err, errCrowded) && s.failed[name] == nil {
			s.failed.add(err, name)
		}
	}
}

func (s *shift) tryBegin(ctx context.Context, names []string, into *begun) error {
	hosts, err := s.env.Store.Hosts(ctx, names...)
	if err != nil {
		return err
	}
	var tx store.Tx
	var got begun
	var written []*frontier.Host
	counters := s.env.NewCounters()
	if s.shard != nil {
		counters.FirstShard = *s.shard
	}
	for _, h := range hosts {
		if h.State != frontier.Queued && h.State != frontier.Parked && h.Lease != s.keep {
			continue
		}
		if work, _ := h.Next(s.env.Now(), s.env.Policy); work != nil && h.PoisonSearch.Left > 0 && !s.alone {
			got.isolated = append(got.isolated, h.Name)
			continue
		}
		v, err := s.beginAt(ctx, h, counters)
		if err != nil {
			return err
		}
		if v != nil {
			got.visits = append(got.visits, v)
		}
		tx.PutHost(h)
		written = append(written, h)
	}
	if len(written)+counters.Items() > store.MaxTransactItems {
		return errCrowded
	}
	counters.Write(&tx)
	if err := s.env.CommitHosts(ctx, &tx, written...); err != nil {
		return err
	}
	s.shard = &counters.FirstShard
	into.visits, into.isolated = append(into.visits, got.visits...), append(into.isolated, got.isolated...)
	return nil
}

// beginAt gives the host to a visit for the first work that can start, or else schedules it.
func (s *shift) beginAt(ctx context.Context, h *frontier.Host, counters *stage.Counters) (*visit, error) {
	for now := s.env.Now(); ; {
		work, _ := h.Next(now, s.env.Policy)
		if k := s.kept[h.Name]; work == nil || (k != nil && k.leaving) {
			h.Schedule(now, s.env.Policy)
			return nil, nil
		}
		ledger, err := counters.Ledger(ctx, work.Run)
		if err != nil {
			return nil, err
		}
		if !ledger.Run.Open() {
			h.Drop(work)
			continue
		}
		allowed, err := allow(ctx, counters, ledger, now)
		if err != nil {
			return nil, err
		}
		if allowed.requests == 0 || (allowed.pages == 0 && work.Closed == "" && work.Ready[frontier.AssetLane] == 0) {
			work.HoldUntil = now.Add(s.env.Tuning.Hold)
			continue
		}
		p, err := s.plans.For(ledger.Run)
		if err != nil {
			if err := s.env.Blame(work.Run, err); err != nil {
				return nil, err
			}
			work.HoldUntil = now.Add(s.env.Tuning.Hold)
			continue
		}
		work.Delay, work.HoldUntil = p.Delay, time.Time{}
		v := s.newVisit(p, h, work, now)
		if v.closed != "" || v.prober.outwaited() {
			h.InLineUntil = time.Time{}
		} else if booked, err := v.gate.bookTurn(ctx, counters, h, work, now); err != nil {
			return nil, err
		} else if !booked {
			continue
		}
		if err := v.prepare(ctx, work, allowed, v.gate.until.Sub(now)); err != nil {
			return nil, err
		}
		allowed.reserve(counters, v)
		h.Begin(v.lease, s.leaseEnd)
		return v, nil
	}
}

// prepare gives the visit as many URLs as it has time for, and decides what it reserves.
func (v *visit) prepare(ctx context.Context, work *frontier.Work, allowed allowance, span time.Duration) error {
	want := maxVisitURLs
	// Half of the usual latency, so that a host that has become quicker does not run out of URLs.
	if gap := max(v.gate.delay, v.gate.politeness.Delay) + v.gate.politeness.Latency/2; gap > 0 && v.closed == "" {
		want = min(want, int(span/gap)+2)
	}
	v.freeListings = min(allowed.listings, max(v.plan.MaxPagesPerHost, minFreeListings)-work.Listings)
	v.queue.draws = work.Draws
	v.queue.strict = allowed.short || work.Pages+work.ReadyURLs() > v.plan.MaxPagesPerHost
	if err := v.takeReady(ctx, work, want); err != nil {
		return err
	}
	if err := v.takeRetries(ctx, work); err != nil {
		return err
	}
	if v.closed == "" {
		v.lease.Reserved = max(min(want, v.queue.len(), allowed.pages, v.plan.MaxPagesPerHost-work.Pages), 0)
	}
	// A request for each URL, and a few for robots.txt and retries.
	v.gate.requests = allowed.requests
	if allowed.quota != nil {
		v.gate.requests, v.gate.day = min(v.gate.requests, min(want, v.queue.len())+4), allowed.quota.Day
	}
	if e, _, ok := v.queue.peek(v.env.Now(), v.lease.Reserved > 0); ok && v.host.PoisonSearch.Left > 0 {
		v.lease.Suspect = e.URL
	}
	return nil
}

// takeReady takes the first batches of each ready lane. The first lanes give enough URLs for the whole visit, and the
// others a few, since they are drawn from less often.
func (v *visit) takeReady(ctx context.Context, work *frontier.Work, want int) error {
	urls, batches := want, maxReadyBatches
	for i := range frontier.RetryLane {
		name := (i + frontier.AssetLane) % frontier.RetryLane
		lane := &v.queue.ready[name]
		lane.total = work.Ready[name]
		stored := lane.total
		if name == frontier.AssetLane && work.Guess != nil {
			lane.guess, lane.entries, stored = true, []frontier.Entry{*work.Guess}, stored-1
		}
		if stored == 0 {
			continue
		}
		taken, err := v.env.Store.Batches(ctx, work.Run, v.host.Name, name, max(batches, 2),
			min(max(urls, want/8+1), stored))
		if err != nil {
			return err
		}
		lane.batches, lane.entries = taken, append(lane.entries, entriesOf(taken)...)
		urls, batches = urls-len(lane.entries), batches-len(taken)
	}
	return nil
}

// takeRetries takes the retries that fall due while the visit lasts.
func (v *visit) takeRetries(ctx context.Context, work *frontier.Work) error {
	due := func(t time.Time) bool { return v.closed != "" || !t.After(v.gate.until.Add(v.env.Tuning.RetryWait)) }
	v.queue.later = work.RetryAt
	if work.RetryAt.IsZero() || !due(work.RetryAt) {
		return nil
	}
	const all = (maxRetryBatches + 1) * frontier.MaxBatchURLs
	batches, err := v.env.Store.Batches(ctx, work.Run, v.host.Name, frontier.RetryLane, maxRetryBatches+1, all)
	v.queue.later = time.Time{}
	for i, c := range batches {
		if i == maxRetryBatches || !due(c.Entries[0].Due) {
			batches, v.queue.later = batches[:i], c.Entries[0].Due
			break
		}
	}
	v.queue.retryBatches, v.queue.retries = batches, entriesOf(batches)
	slices.SortStableFunc(v.queue.retries, func(x, y frontier.Entry) int { return x.Due.Compare(y.Due) })
	return err
}
