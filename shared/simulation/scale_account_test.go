package simulation

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	accountConcurrency = 1000
	coldStart          = 150 * time.Millisecond
	oneCPU             = 1769
)

// deployment is the settings of a stack and the quota of its tables.
type deployment struct {
	hostGroups, fetchConcurrency, batchSize int
	tableWrites                             float64
}

// account runs the stages as an AWS account does, with its latencies and limits and no other faults.
type account struct {
	deployment
	*limits
	world   *world
	web     *wideWeb
	running sync.WaitGroup
	// settled counts the pages that have passed the last stage. failures counts the invocations that failed by
	// throttling, conflicts or timeouts.
	settled, failures atomic.Int64
	// segmentPages holds the number of pages of each segment that parse has seen.
	segmentPages sync.Map

	lock             sync.Mutex
	groups           []*hostGroup
	messages         []model.Message
	warm             map[model.Stage][]*lambda
	busy, mostBusy   int
	tickets, batches int
	// dropped counts the hosts whose tickets were deleted with a queue.
	dropped int
	closed  bool
}

// deploy starts the sweep, and uploads the web's seeds. The caller must close the account.
func (w *world) deploy(d deployment, sites *wideWeb) *account {
	a := &account{
		deployment: d, world: w, web: sites, warm: map[model.Stage][]*lambda{},
		limits: &limits{
			rng: rand.New(rand.NewPCG(w.seed, 0)), gauges: map[resource]*gauge{}, held: map[store.Key]bool{},
		},
	}
	a.regroup(d.hostGroups)
	w.settings.MaxPages, w.settings.MaxCost = 1e9, 1e6
	key := store.SeedsPrefix + source + ".txt"
	if err := w.folder.Bucket.Put(w.t.Context(), key, []byte(strings.Join(sites.seeds, "\n"))); err != nil {
		w.fatalf("%v", err)
	}
	w.expect(a.Send(w.t.Context(), []model.Message{{Stage: model.Seed, File: key}}))
	a.running.Go(func() {
		for open := true; open; {
			time.Sleep(time.Minute)
			a.lock.Lock()
			open = !a.closed
			if open {
				a.start(sweeper, func(ctx context.Context, f *lambda) error { return f.stages.Sweep.Sweep(ctx) })
			}
			a.lock.Unlock()
		}
	})
	return a
}

// awaitEnd returns the run once it has ended.
func (a *account) awaitEnd() *model.Run {
	for began := time.Now(); time.Since(began) < giveUp; time.Sleep(10 * time.Second) {
		if runs := a.world.runs(); len(runs) == 1 && !runs[0].Open() {
			return runs[0]
		}
	}
	a.close()
	a.world.fatalf("promise 6: the run has not ended")
	return nil
}

// close waits for the running functions, checks politeness, and returns the usage that no run has recorded.
func (a *account) close() (unbooked cost.Usage) {
	a.lock.Lock()
	a.closed = true
	a.lock.Unlock()
	a.running.Wait()
	if a.web.early > 0 || (a.web.twice > 0 && a.failures.Load() == 0) {
		a.world.t.Errorf("%d requests came early, and %d pages were asked for twice", a.web.early, a.web.twice)
	}
	for _, functions := range a.warm {
		for _, f := range functions {
			unbooked = unbooked.Plus(f.meter.Take(), 1)
		}
	}
	return unbooked
}

// start invokes a function. The caller holds the lock.
func (a *account) start(role model.Stage, handler func(context.Context, *lambda) error) {
	var f *lambda
	var boot time.Duration
	if warm := a.warm[role]; len(warm) > 0 {
		f, a.warm[role] = warm[len(warm)-1], warm[:len(warm)-1]
	} else {
		f, boot = a.newLambda(role), coldStart
	}
	a.busy++
	a.mostBusy = max(a.mostBusy, a.busy)
	a.running.Go(func() {
		end := f.meter.Invoke(f.memoryMB)
		time.Sleep(boot)
		ctx, cancel := context.WithTimeout(context.Background(), f.timeout)
		defer cancel()
		err := handler(ctx, f)
		if errors.Is(err, errThrottled) || errors.Is(err, store.ErrConflict) || errors.Is(err, context.DeadlineExceeded) {
			a.failures.Add(1)
		} else {
			a.world.expect(err)
		}
		end()
		a.lock.Lock()
		a.busy, a.warm[role] = a.busy-1, append(a.warm[role], f)
		a.lock.Unlock()
		a.poll()
	})
}
