// Package fetch is the second stage. For each ticket it leases the host, takes URLs from the host's
// batches, and requests them politely. Then it stages the responses as a segment for parse.
//
// Read begin.go, visit.go and commit.go first, in that order. A visit takes URLs from queue.go, checks them with
// robots.go, waits at gate.go, requests them in page.go and records the replies in settle.go. The package may import
// package stage and the layers above it, but no other stage.
package fetch

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

// maxBegin is the most hosts that one transaction leases.
const maxBegin = 32

// Network is how the stage reaches sites. Its fields are those of stage.Backend.
type Network struct {
	Credentials stage.Resolver
	TrustSeeds  bool
	Renderer    browser.Renderer
	Transport   http.RoundTripper
}

// Stage visits hosts. It is safe for concurrent use.
type Stage struct {
	env     *stage.Env
	network Network
	plans   stage.Plans[*plan]
	ending  gatherer
}

// New returns the stage.
func New(env *stage.Env, network Network) *Stage {
	plans := stage.NewPlans(env, func(p *stage.Plan) (*plan, error) {
		rules, err := admit.New(env.Store, p.ID.Source, p.Settings)
		return &plan{Plan: p, rules: rules, origins: budget.NewCache[string, *origin](cachedRobots)}, err
	})
	return &Stage{env: env, network: network, plans: plans}
}

// Handle visits the tickets' hosts side by side, and returns when all the visits are committed.
func (s *Stage) Handle(ctx context.Context, messages []model.Message) error {
	visit, err := s.Begin(ctx, messages)
	return errors.Join(err, visit())
}

// Begin leases the tickets' hosts. It returns the rest of Handle, which must be called even after an error. If ctx
// ends, the requests in progress are cancelled, and the responses so far are still committed.
func (s *Stage) Begin(ctx context.Context, messages []model.Message) (rest func() error, err error) {
	if err := s.env.CheckFormat(ctx); err != nil {
		return func() error { return nil }, err
	}
	var names []string
	for _, m := range messages {
		if !slices.Contains(names, m.Host) {
			names = append(names, m.Host)
		}
	}
	visit, isolated, err := s.beginVisits(ctx, names, false)
	return func() error {
		errs := []error{visit()}
		for _, name := range isolated {
			visit, _, err := s.beginVisits(ctx, []string{name}, true)
			errs = append(errs, err, visit())
		}
		return errors.Join(errs...)
	}, err
}

func (s *Stage) beginVisits(
	ctx context.Context, names []string, alone bool,
) (visit func() error, isolated []string, err error) {
	leave := s.env.Isolation.Enter(alone)
	// Timers run at the same rate everywhere, so no request outlives its lease whatever the clocks say.
	limit := s.env.Tuning.Lease - s.env.Tuning.Skew
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline))
	}
	requests, cancel := context.WithTimeout(ctx, limit-model.CommitTime)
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
	}, got.isolated, err
}

func (s *Stage) runVisits(requests, writes context.Context, visits []*visit) error {
	commit := func(ended []*visit) error { return s.commit(writes, ended) }
	errs := make([]error, len(visits))
	var group sync.WaitGroup
	for i, v := range visits {
		// Only its own goroutine holds a visit, so its pages are freed while slower ones go on.
		visits[i] = nil
		group.Go(func() {
			err := v.run(requests, writes)
			if err != nil {
				err = s.env.Blame(v.lease.Run, err)
			}
			errs[i] = errors.Join(err, s.ending.join(v, v.gatherWait(), commit))
			for _, claim := range v.claims {
				claim.Release()
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// gatherWait is how long an ended visit may wait to share a segment with others. It uses little of the host's delay,
// because the later stages may need the rest to find the host's next URL.
func (v *visit) gatherWait() time.Duration {
	// Only the visits of one run share a segment, and a job's caller is waiting.
	if model.IsJob(v.lease.Run.Source) || (v.bytes > 0 && v.env.Budget.Tight()) {
		return 0
	}
	return min(max(v.gate.politeness.NotBefore().Sub(v.env.Now())/8, v.env.Tuning.Gather), 5*v.env.Tuning.Gather)
}

// Visiting is the number of visits that this process is running.
func (s *Stage) Visiting() int {
	s.ending.mu.Lock()
	defer s.ending.mu.Unlock()
	return s.ending.running
}
