package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	coldStart = 150 * time.Millisecond
	// pollLatency is from a message's arrival to its function's start, and again from its end to the delete.
	pollLatency = 20 * time.Millisecond
	// fifoCalls is a FIFO queue's rate without high-throughput mode, which the stack turns on.
	fifoCalls = 300
)

// account runs the stages on a platform, with AWS's latencies, rate limits and bill, and with no other faults.
type account struct {
	*platform
	*limits
	world *world
	web   *wideWeb
	// settled counts the pages that have passed the last stage. failures counts the invocations that failed by
	// DynamoDB's throttling, conflicts or timeouts.
	settled, failures atomic.Int64
	// segmentPages holds the number of pages of each segment that parse has seen.
	segmentPages sync.Map
	sweeps       *time.Timer

	// warm holds the idle copies of each function, under the platform's lock.
	warm map[model.Stage][]*lambda
}

// deploy starts the sweep, and uploads the web's seeds. The caller must close the account.
func (w *world) deploy(d deployment, sites *wideWeb) *account {
	a := &account{limits: newLimits(w.seed), world: w, web: sites, warm: map[model.Stage][]*lambda{}}
	a.platform = newPlatform(d, a.run)
	w.settings.MaxCost = 1e6
	key := store.SeedsPrefix + source + ".txt"
	if err := w.folder.Bucket.Put(w.t.Context(), key, []byte(strings.Join(sites.seeds, "\n"))); err != nil {
		w.fatalf("%v", err)
	}
	a.enqueue(model.Message{Stage: model.Seed, File: key})
	a.lock.Lock()
	defer a.lock.Unlock()
	a.sweeps = time.AfterFunc(time.Minute, func() {
		a.lock.Lock()
		defer a.lock.Unlock()
		if !a.closed {
			a.sweeps.Reset(time.Minute)
			a.schedule()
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

// close waits for the running functions, and checks politeness.
func (a *account) close() {
	a.stop()
	if a.web.early > 0 || (a.web.twice > 0 && a.failures.Load() == 0) {
		a.world.t.Errorf("%d requests came early, and %d pages were asked for twice", a.web.early, a.web.twice)
	}
}

// unbooked returns the usage of a closed account that no run has recorded. The sweep's is apart, since it belongs to
// the idle cost.
func (a *account) unbooked() (stages, sweep cost.Usage) {
	for role, functions := range a.warm {
		for _, f := range functions {
			if role == model.Schedule {
				sweep = sweep.Plus(f.meter.Take(), 1)
			} else {
				stages = stages.Plus(f.meter.Take(), 1)
			}
		}
	}
	return stages, sweep
}

// Send implements store.Queue.
func (a *account) Send(_ context.Context, messages []model.Message) error {
	time.Sleep(a.about(sendLatency))
	byQueue := map[*sqsQueue][]model.Message{}
	a.lock.Lock()
	for _, m := range messages {
		q := a.queueOf(m)
		byQueue[q] = append(byQueue[q], m)
	}
	queues := a.allQueues()
	a.lock.Unlock()
	for i, q := range queues {
		for batch := range slices.Chunk(byQueue[q], ticketBatch) {
			if q.fifo() {
				// The send, and the receive and the delete that follow.
				calls := demand{resource{"calls of one FIFO queue", fmt.Sprint(i), fifoCalls}, 3}
				if err := a.retry(a.sdkPause, calls); err != nil {
					return err
				}
			}
			a.enqueue(batch...)
		}
	}
	return nil
}

// run is one invocation, in a warm copy of the function if one is idle.
func (a *account) run(function model.Function, batch []model.Message) error {
	time.Sleep(a.about(pollLatency))
	defer time.Sleep(a.about(pollLatency))
	f, boot := a.takeLambda(function)
	end := f.meter.Invoke(f.MemoryMB)
	if function.Stage == model.Fetch {
		f.meter.ReceiveTickets()
	}
	time.Sleep(boot)
	ctx, cancel := context.WithTimeout(context.Background(), f.Timeout)
	defer cancel()
	err := f.handle(ctx, batch)
	end()
	if errors.Is(err, errThrottled) || errors.Is(err, store.ErrConflict) || errors.Is(err, context.DeadlineExceeded) {
		a.failures.Add(1)
	} else {
		a.world.expect(err)
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	a.warm[f.Stage] = append(a.warm[f.Stage], f)
	return err
}

func (a *account) takeLambda(function model.Function) (f *lambda, boot time.Duration) {
	a.lock.Lock()
	defer a.lock.Unlock()
	warm := a.warm[function.Stage]
	if len(warm) == 0 {
		return a.newLambda(function), coldStart
	}
	a.warm[function.Stage] = warm[:len(warm)-1]
	return warm[len(warm)-1], 0
}
