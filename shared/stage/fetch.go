package stage

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	// maxBegin is the most hosts that one transaction leases.
	maxBegin = 32
	// commitTime is kept free for the commit at the end of a lease and of a function's time.
	commitTime = 25 * time.Second
)

// Fetch visits the tickets' hosts side by side, and returns when all the visits are committed.
func (s *Stages) Fetch(ctx context.Context, messages []model.Message) error {
	visit, err := s.BeginFetch(ctx, messages)
	return errors.Join(err, visit())
}

// BeginFetch leases the tickets' hosts, and returns the rest of Fetch, which must be called even
// after an error. If ctx ends, that cuts the requests in progress short and still commits every
// answer received.
func (s *Stages) BeginFetch(ctx context.Context, messages []model.Message) (rest func() error, err error) {
	if err := s.checkFormat(ctx); err != nil {
		return func() error { return nil }, err
	}
	var names []string
	for _, m := range messages {
		if !slices.Contains(names, m.Host) {
			names = append(names, m.Host)
		}
	}
	visit, suspects, err := s.beginVisits(ctx, names, false)
	return func() error {
		errs := []error{visit()}
		for _, name := range suspects {
			visit, _, err := s.beginVisits(ctx, []string{name}, true)
			errs = append(errs, err, visit())
		}
		return errors.Join(errs...)
	}, err
}

func (s *Stages) beginVisits(ctx context.Context, names []string, alone bool) (visit func() error, suspects []string, err error) {
	leave := s.solo.enter(alone)
	// Timers run at the same rate everywhere, so no request outlives its lease whatever the clocks say.
	limit := s.tuning.Lease - s.tuning.Skew
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline))
	}
	requests, cancel := context.WithTimeout(ctx, limit-commitTime)
	writes := context.WithoutCancel(ctx)

	var got begun
	for batch := range slices.Chunk(names, maxBegin) {
		err = errors.Join(err, s.begin(writes, batch, alone, &got))
	}
	s.ending.expect(len(got.visits))
	return func() error {
		defer leave()
		defer cancel()
		return s.runVisits(requests, writes, got.visits)
	}, got.suspects, err
}

func (s *Stages) runVisits(requests, writes context.Context, visits []*visit) error {
	commit := func(ended []*visit) error { return s.commit(writes, ended) }
	errs := make([]error, len(visits))
	var group sync.WaitGroup
	for i, v := range visits {
		// Only its own goroutine holds a visit, so its pages are freed while slower ones go on.
		visits[i] = nil
		group.Go(func() {
			errs[i] = errors.Join(v.run(requests, writes), s.ending.join(v, v.leisure(), commit))
			for _, claim := range v.claims {
				claim.Release()
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// leisure is how long an ended visit can wait for others. Most of the host's pause is left for the
// later stages, which may have to find its next URL.
func (v *visit) leisure() time.Duration {
	if v.bytes > 0 && v.budget.Tight() {
		return 0
	}
	return min(max(v.politeness.NotBefore().Sub(v.now())/8, v.tuning.Gather), 5*v.tuning.Gather)
}

// ShortOfMemory reports whether new visits should wait until some of this process's work is done.
func (s *Stages) ShortOfMemory() bool { return s.budget.Tight() }

// Visiting is the number of visits that this process is running.
func (s *Stages) Visiting() int {
	s.ending.mu.Lock()
	defer s.ending.mu.Unlock()
	return s.ending.running
}
