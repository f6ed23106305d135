// Package fetch is the second stage. For each ticket it leases the host, takes URLs from the host's
// batches, and requests them politely. Then it stages the responses as a segment for parse.
//
// Read begin.go, visit.go and commit.go first, in that order. Each step of a visit (step.go) takes a URL from queue.go,
// checks it with robots.go, waits at gate.go and requests it in page.go, and settle.go records the reply. shift.go runs
// the visits of one batch. The package may import package stage and the layers above it, but no other stage.
package fetch

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

// Network is how the stage reaches sites. Its fields are those of stage.Backend.
type Network struct {
	Credentials stage.Resolver
	TrustSeeds  bool
	Renderer    browser.Renderer
	Transport   http.RoundTripper
	Stalled     func() time.Duration
}

// Stage visits hosts. It is safe for concurrent use.
type Stage struct {
	env     *stage.Env
	network Network
	plans   stage.Plans[*plan]
	ending  gatherer
	// disk is the budget of the spilled responses.
	disk *budget.Budget
}

// New returns the stage.
func New(env *stage.Env, network Network) *Stage {
	plans := stage.NewPlans(env, func(p *stage.Plan) (*plan, error) {
		rules, err := admit.New(env.Store, p.ID.Source, p.Settings)
		return &plan{Plan: p, rules: rules, origins: budget.NewCache[string, *origin](cachedRobots)}, err
	})
	if network.Stalled == nil {
		network.Stalled = func() time.Duration { return 0 }
	}
	return &Stage{env: env, network: network, plans: plans, disk: budget.New(env.Tuning.Disk)}
}

// Handle visits the tickets' hosts side by side, and returns when all the visits are committed. FailureOf tells which
// hosts its error concerns.
func (s *Stage) Handle(ctx context.Context, messages []model.Message) error {
	if err := s.env.CheckFormat(ctx); err != nil {
		return err
	}
	return s.beginBatch(ctx, messages, Failures{})()
}

// Begin leases the tickets' hosts. It returns the rest of Handle, which must be called even after an error. If ctx
// ends, the requests in progress are cancelled, and the responses so far are still committed.
func (s *Stage) Begin(ctx context.Context, messages []model.Message) (rest func() error, err error) {
	if err := s.env.CheckFormat(ctx); err != nil {
		return func() error { return nil }, err
	}
	failed := Failures{}
	rest = s.beginBatch(ctx, messages, failed)
	return rest, failed.take()
}

func (s *Stage) beginBatch(ctx context.Context, messages []model.Message, failed Failures) (rest func() error) {
	var names []string
	for _, m := range messages {
		if !slices.Contains(names, m.Host) {
			names = append(names, m.Host)
		}
	}
	run, isolated := s.beginShift(ctx, names, false, failed)
	return func() error {
		run()
		for _, name := range isolated {
			run, _ := s.beginShift(ctx, []string{name}, true, failed)
			run()
		}
		return failed.take()
	}
}

func (s *Stage) beginShift(
	ctx context.Context, names []string, alone bool, failed Failures,
) (run func(), isolated []string) {
	leave := s.env.Isolation.Enter(alone)
	// Timers run at the same rate everywhere, so no request outlives its lease whatever the clocks say.
	limit := s.env.Tuning.Lease - s.env.Tuning.Skew
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline))
	}
	requests, cancel := context.WithTimeout(ctx, limit-model.CommitTime)
	sh := &shift{
		Stage: s, requests: requests, writes: context.WithoutCancel(ctx), alone: alone,
		keep: frontier.Lease{ID: s.env.NewID()}, leaseEnd: s.env.Now().Add(s.env.Tuning.Lease),
		deadline: time.Now().Add(limit), kept: map[string]*keptHost{}, failed: failed,
	}
	got := sh.begin(names)
	sh.until = s.env.Now().Add(s.env.Tuning.Visit)
	return func() {
		defer leave()
		defer cancel()
		sh.run(got.visits)
	}, got.isolated
}

// Visiting is the number of visits that this process is running.
func (s *Stage) Visiting() int {
	s.ending.mu.Lock()
	defer s.ending.mu.Unlock()
	return s.ending.running
}
