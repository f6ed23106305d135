// Package stage holds what the stages share: their access to the backend, a segment's life cycle, a run's
// compiled settings, and the ending of a run. Each stage is a sub-package, and none imports another.
// It may import the rules, the records and the ports, but no stage and no backend.
//
// Any step of a stage may be repeated, raced by a copy of itself, or cut short at any write.
package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// Backend is what the stages need from a stack or a data folder.
type Backend struct {
	Tables store.Tables
	Bucket store.Bucket
	Queue  store.Queue
	Tuning model.Tuning
	// Credentials looks up the secrets that a run's stored credentials refer to.
	Credentials Resolver
	// TrustSeeds lets requests to a seed's own origin reach a private address. It does not hold for a job.
	TrustSeeds bool
	// Expires is set where the tables and the bucket delete what is past its retention.
	Expires bool
	// Only reports whether this process crawls a source. If it is nil, the process crawls them all.
	Only func(source string) bool
	// OnRequest is set if the process starts no runs of its own.
	OnRequest bool

	// The rest is optional.
	Renderer browser.Renderer
	Events   store.Events
	Meter    Meter
	// Stalled returns for how long in all the process has waited for a CPU, which no site is blamed for.
	Stalled func() time.Duration
	// Counted is told what each committed step has added to a run's counts.
	Counted func(model.RunID, model.Counts)
	// Blame takes an error that concerns one run. If it returns nil, the stage goes on with the others.
	Blame     func(model.RunID, error) error
	Log       *slog.Logger
	Clock     model.Clock
	Rand      rand.Source
	Transport http.RoundTripper
	// Parse and Extractor take the place of extract.Parse and extract.Version.
	Parse     func(extract.Input, extract.Options) (*extract.Document, error)
	Extractor int
}

// Resolver turns stored credentials into those to send.
type Resolver = func(ctx context.Context, stored config.Credentials) (config.Credentials, error)

// Meter counts what a backend is charged for. The stages add its count to the runs that they work on.
type Meter interface {
	// Take returns what has been used since it was last called.
	Take() cost.Usage
	// Return gives back usage that could not be added to a run.
	Return(cost.Usage)
}

// Env is what all stages of one process share. It is safe for concurrent use, and what it holds
// between calls is only a cache.
type Env struct {
	Store  *store.Store
	Tuning model.Tuning
	Policy frontier.Policy
	// The fields from Expires to Now come from the Backend.
	Expires   bool
	OnRequest bool
	Blame     func(model.RunID, error) error
	Extractor int
	Counted   func(model.RunID, model.Counts)
	Log       *slog.Logger
	Now       model.Clock

	Budget    *budget.Budget
	Handoffs  *Handoffs
	Isolation Isolation
	Events    Publisher

	queue         store.Queue
	meter         Meter
	plans         []planCache
	formatChecked atomic.Bool
	randMu        sync.Mutex
	rand          *rand.Rand
}

// NewEnv returns the Env for a backend.
func NewEnv(b Backend) *Env {
	if b.Clock == nil {
		b.Clock = time.Now
	}
	if b.Counted == nil {
		b.Counted = func(model.RunID, model.Counts) {}
	}
	if b.Blame == nil {
		b.Blame = func(_ model.RunID, err error) error { return err }
	}
	if b.Rand == nil {
		b.Rand = rand.NewPCG(rand.Uint64(), rand.Uint64())
	}
	e := &Env{
		Store: store.New(b.Tables, b.Bucket), Tuning: b.Tuning,
		Policy: frontier.Policy{Tuning: b.Tuning, Only: b.Only}, OnRequest: b.OnRequest, Blame: b.Blame,
		Expires: b.Expires, Counted: b.Counted, Log: cmp.Or(b.Log, slog.New(slog.DiscardHandler)), Now: b.Clock,
		Extractor: cmp.Or(b.Extractor, extract.Version),
		Budget:    budget.New(b.Tuning.Memory), Handoffs: newHandoffs(b.Tuning.Handoff), Isolation: newIsolation(),
		queue: b.Queue, meter: b.Meter, rand: rand.New(b.Rand),
	}
	e.Events = Publisher{e, b.Events}
	return e
}

// CheckFormat refuses data that a newer weft has stored. It reads the format once in a process.
func (e *Env) CheckFormat(ctx context.Context) error {
	if e.formatChecked.Load() {
		return nil
	}
	err := e.Store.CheckFormat(ctx)
	e.formatChecked.Store(err == nil)
	return err
}

// Random returns a number from the backend's source, which a simulation seeds.
func (e *Env) Random() uint64 {
	e.randMu.Lock()
	defer e.randMu.Unlock()
	return e.rand.Uint64()
}

// Jitter returns a random number from 0 up to 1.
func (e *Env) Jitter() float64 { return float64(e.Random()>>11) / (1 << 53) }

// NewID returns a unique name that sorts by time.
func (e *Env) NewID() string { return fmt.Sprintf("%011x%016x", e.Now().UnixMilli(), e.Random()) }

const maxAttempts = 50

const maxBackoff = 500 * time.Millisecond

// Retry calls attempt, which reads and then writes, again after each conflict with another writer.
func (e *Env) Retry(ctx context.Context, attempt func(n int) error) error {
	return retry(ctx, e, attempt, func(n int) bool { return n == maxAttempts })
}

// RetryUntil is Env.Retry with a deadline in place of a number of attempts.
func RetryUntil(ctx context.Context, e *Env, deadline time.Time, attempt func(n int) error) error {
	return retry(ctx, e, attempt, func(int) bool { return !time.Now().Before(deadline) })
}

func retry(ctx context.Context, e *Env, attempt func(n int) error, last func(n int) bool) error {
	for n := 0; ; n++ {
		err := attempt(n)
		if !errors.Is(err, store.ErrConflict) || last(n) {
			return err
		}
		pause := min(e.Tuning.Backoff<<min(n, 10), maxBackoff)
		if err := model.Sleep(ctx, time.Duration(e.Jitter()*float64(pause))); err != nil {
			return err
		}
	}
}

// Send queues messages. It only logs a failure, since the sweep sends lost messages again.
func (e *Env) Send(ctx context.Context, messages ...model.Message) {
	if len(messages) == 0 {
		return
	}
	if err := e.queue.Send(ctx, messages); err != nil {
		e.Log.Warn("messages were not sent; the sweep will send them again", "count", len(messages), "error", err)
	}
}

// Depth returns about how many messages wait for a stage.
func (e *Env) Depth(ctx context.Context, of model.Stage) (int, error) { return e.queue.Depth(ctx, of) }

// LeaseEnd returns a time by which this invocation is over on any clock. Without a deadline, a lease ends with the
// process.
func (e *Env) LeaseEnd(ctx context.Context) time.Time {
	deadline, ok := ctx.Deadline()
	if !ok {
		return e.Now().Add(e.Tuning.Lease)
	}
	// A handler keeps about one skew of its function's time back from ctx.
	return e.Now().Add(time.Until(deadline) + 2*e.Tuning.Skew)
}

// CommitHosts commits a transaction that writes the hosts, and then sends their tickets.
func (e *Env) CommitHosts(ctx context.Context, tx *store.Tx, hosts ...*frontier.Host) error {
	err := e.Store.Commit(ctx, tx)
	if err == nil {
		e.Send(ctx, frontier.Tickets(hosts...)...)
	}
	return err
}

// Bill calls commit with a share of the usage that this process has not yet added to a run. If
// commit fails, that usage goes back to the meter.
func (e *Env) Bill(share float64, commit func(cost.Usage) error) error {
	if e.meter == nil {
		return commit(cost.Usage{})
	}
	all := e.meter.Take()
	e.meter.Return(cost.Usage{}.Plus(all, 1-share))
	used := cost.Usage{}.Plus(all, share)
	err := commit(used)
	if err != nil {
		e.meter.Return(used)
	}
	return err
}

// NoteTrouble keeps the error that handling a message met, to explain it if it becomes a dead letter.
func (e *Env) NoteTrouble(ctx context.Context, m model.Message, cause error) {
	var tx store.Tx
	tx.PutTrouble(m, model.Trouble{Error: model.Clip(cause.Error(), 1000), At: e.Now()})
	if _, err := e.Store.CommitEach(ctx, &tx); err != nil {
		e.Log.Warn("an error could not be recorded", "error", err)
	}
}
