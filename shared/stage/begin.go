package stage

import (
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/store"
)

// What one visit takes at most. Its commit must fit in a transaction.
const (
	maxVisitURLs    = 256
	maxReadyBatches = 16
	maxRetryBatches = 4
)

// errCrowded means that a batch of hosts must begin one by one.
var errCrowded = errors.New("crowded")

// begun is the visits that a batch of tickets has led to, and the hosts that must be visited alone.
type begun struct {
	visits   []*visit
	suspects []string
}

// begin leases the hosts that have work due, with pages reserved for each, and reschedules the
// others. A ticket for a host that is idle or being visited is dropped.
func (s *Stages) begin(ctx context.Context, names []string, alone bool, into *begun) error {
	err := s.retry(ctx, func(n int) error {
		if n == 3 && len(names) > 1 {
			return errCrowded
		}
		return s.tryBegin(ctx, names, alone, into)
	})
	if !errors.Is(err, errCrowded) {
		return err
	}
	// One host that gets new URLs all the time must not keep the others from starting.
	errs := make([]error, len(names))
	for i := range names {
		errs[i] = s.begin(ctx, names[i:i+1], alone, into)
	}
	return errors.Join(errs...)
}

func (s *Stages) tryBegin(ctx context.Context, names []string, alone bool, into *begun) error {
	hosts, err := s.store.Hosts(ctx, names...)
	if err != nil {
		return err
	}
	var tx store.Tx
	var got begun
	var written []*frontier.Host
	books := s.newBooks()
	for _, h := range hosts {
		if h.State != frontier.Queued && h.State != frontier.Parked {
			continue
		}
		if work, _ := h.Next(s.now(), s.policy); work != nil && h.PoisonSearch.Left > 0 && !alone {
			got.suspects = append(got.suspects, h.Name)
			continue
		}
		v, err := s.beginAt(ctx, h, books)
		if err != nil {
			return err
		}
		if v != nil {
			got.visits = append(got.visits, v)
		}
		tx.PutHost(h)
		written = append(written, h)
	}
	if len(written)+books.items() > store.MaxTransactItems {
		return errCrowded
	}
	books.write(&tx)
	if err := s.store.Commit(ctx, &tx); err != nil {
		return err
	}
	s.send(ctx, tickets(written...)...)
	into.visits, into.suspects = append(into.visits, got.visits...), append(into.suspects, got.suspects...)
	return nil
}

// beginAt gives the host to a visit for the first work that can start, or else schedules it.
func (s *Stages) beginAt(ctx context.Context, h *frontier.Host, books *books) (*visit, error) {
	for now := s.now(); ; {
		work, _ := h.Next(now, s.policy)
		if work == nil {
			h.Schedule(now, s.policy)
			return nil, nil
		}
		ledger, err := books.ledger(ctx, work.Run)
		if err != nil {
			return nil, err
		}
		if !ledger.Run.Open() {
			h.Drop(work)
			continue
		}
		allowed, err := books.allowance(ctx, ledger, now)
		if err != nil {
			return nil, err
		}
		if allowed.requests == 0 || (allowed.pages == 0 && work.Closed == "" && work.Ready[frontier.AssetLane] == 0) {
			work.HoldUntil = now.Add(s.tuning.Hold)
			continue
		}
		p, err := s.plan(ledger.Run)
		if err != nil {
			return nil, err
		}
		work.Delay, work.HoldUntil = p.Delay, time.Time{}
		v := s.newVisit(p, h, work, now)
		booked, err := v.bookTurn(ctx, books, work, now)
		if err != nil {
			return nil, err
		}
		if !booked {
			continue
		}
		if err := v.prepare(ctx, work, allowed); err != nil {
			return nil, err
		}
		books.reserve(v, allowed)
		h.Begin(v.lease, v.leaseEnd)
		return v, nil
	}
}

// prepare gives the visit as many URLs as it has time for, and decides what it reserves.
func (v *visit) prepare(ctx context.Context, work *frontier.Work, allowed allowance) error {
	want := maxVisitURLs
	// Half of the usual latency, so that a host that has become quicker does not run out of URLs.
	if gap := max(v.delay, v.politeness.Delay) + v.politeness.Latency/2; gap > 0 && v.closed == "" {
		want = min(want, int(v.tuning.Visit/gap)+2)
	}
	v.freeListings = min(allowed.listings, max(v.plan.MaxPagesPerHost, minFreeListings)-work.Listings)
	v.agenda.draws = work.Draws
	v.agenda.strict = allowed.short || work.Pages+work.ReadyURLs() > v.plan.MaxPagesPerHost
	if err := v.takeReady(ctx, work, want); err != nil {
		return err
	}
	if err := v.takeRetries(ctx, work); err != nil {
		return err
	}
	if v.closed == "" {
		v.lease.Reserved = max(min(want, v.agenda.len(), allowed.pages, v.plan.MaxPagesPerHost-work.Pages), 0)
	}
	// A request for each URL, and a few for robots.txt and retries.
	v.requests = allowed.requests
	if allowed.quota != nil {
		v.requests, v.day = min(v.requests, min(want, v.agenda.len())+4), allowed.quota.Day
	}
	if e, _, ok := v.agenda.peek(v.now(), v.lease.Reserved > 0); ok && v.poisonSearch.Left > 0 {
		v.lease.Suspect = e.URL
	}
	return nil
}

// takeReady takes the first batches of each ready lane: enough for the whole visit from the first
// lanes, and for the few turns of the others.
func (v *visit) takeReady(ctx context.Context, work *frontier.Work, want int) error {
	urls, batches := want, maxReadyBatches
	for i := range frontier.RetryLane {
		name := (i + frontier.AssetLane) % frontier.RetryLane
		lane := &v.agenda.ready[name]
		if lane.total = work.Ready[name]; lane.total == 0 {
			continue
		}
		taken, err := v.store.Batches(ctx, work.Run, v.host.Name, name, max(batches, 2), min(max(urls, want/8+1), lane.total))
		if err != nil {
			return err
		}
		lane.take(taken)
		urls, batches = urls-len(lane.entries), batches-len(taken)
	}
	return nil
}

// takeRetries takes the retries that fall due while the visit lasts.
func (v *visit) takeRetries(ctx context.Context, work *frontier.Work) error {
	due := func(t time.Time) bool { return v.closed != "" || !t.After(v.until.Add(v.tuning.RetryWait)) }
	if v.agenda.later = work.RetryAt; work.RetryAt.IsZero() || !due(work.RetryAt) {
		return nil
	}
	const all = (maxRetryBatches + 1) * frontier.MaxBatchURLs
	batches, err := v.store.Batches(ctx, work.Run, v.host.Name, frontier.RetryLane, maxRetryBatches+1, all)
	v.agenda.later = time.Time{}
	for i, c := range batches {
		if i == maxRetryBatches || !due(c.Entries[0].Due) {
			batches, v.agenda.later = batches[:i], c.Entries[0].Due
			break
		}
	}
	v.agenda.takeRetries(batches)
	return err
}
