// Package stage is the crawler: seed, fetch, parse, dedup, linkextract and the sweep, the same in
// both homes. Every step can be repeated, raced or cut short at any write. It may import the
// vocabulary, the rules, the ports and admit.
package stage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// Home is what the stages need from the place where they run.
type Home struct {
	Tables store.Tables
	Bucket store.Bucket
	Queue  store.Queue
	Tuning model.Tuning
	// Credentials turns the headers, params and so on of a run's record into those to send, with their secrets.
	Credentials func(ctx context.Context, stored config.Credentials) (config.Credentials, error)
	// TrustSeeds lets requests to a seed's own origin reach a private address.
	TrustSeeds bool
	// Expires is set where the tables and the bucket delete what is past its retention.
	Expires bool
	// OnlySource names the one source that this process crawls, or is "" if it crawls them all.
	OnlySource string

	// The rest is optional.
	Renderer browser.Renderer
	Meter    Meter
	// Counted is told what each final step has added to a run's counts.
	Counted   func(model.RunID, model.Counts)
	Log       *slog.Logger
	Clock     model.Clock
	Rand      rand.Source
	Transport http.RoundTripper
	Parse     func(extract.Input, extract.Options) (*extract.Document, error)
}

// Meter counts what a home is charged for. The stages move its count into the runs that they work on.
type Meter interface {
	// Take returns what has been used since it was last called.
	Take() cost.Usage
	// Return gives back what could not be booked.
	Return(cost.Usage)
}

// billing calls book with what this process has used and not yet booked to a run.
func (s *Stages) billing(share float64, book func(cost.Usage) error) error {
	if s.home.Meter == nil {
		return book(cost.Usage{})
	}
	all := s.home.Meter.Take()
	s.home.Meter.Return(cost.Usage{}.Plus(all, 1-share))
	used := cost.Usage{}.Plus(all, share)
	err := book(used)
	if err != nil {
		s.home.Meter.Return(used)
	}
	return err
}

// Stages runs the stages in one process. It is safe for concurrent use. What it holds between calls
// is only a cache.
type Stages struct {
	home     Home
	policy   frontier.Policy
	tuning   model.Tuning
	now      model.Clock
	log      *slog.Logger
	store    *store.Store
	plans    *lru.Cache[model.RunID, *plan]
	ending   gatherer
	solo     *solo
	handover handover
	budget   *budget.Budget

	formatChecked, denialsFolded atomic.Bool

	diceMu sync.Mutex
	dice   *rand.Rand
}

// New returns the stages for a home.
func New(home Home) *Stages {
	if home.Log == nil {
		home.Log = slog.New(slog.DiscardHandler)
	}
	if home.Clock == nil {
		home.Clock = time.Now
	}
	if home.Parse == nil {
		home.Parse = extract.Parse
	}
	if home.Counted == nil {
		home.Counted = func(model.RunID, model.Counts) {}
	}
	if home.Rand == nil {
		home.Rand = rand.NewPCG(rand.Uint64(), rand.Uint64())
	}
	plans, _ := lru.NewWithEvict(cachedPlans, func(_ model.RunID, p *plan) { p.close() }) // fails only on a size under 1
	return &Stages{
		home: home, policy: frontier.Policy{Tuning: home.Tuning, OnlySource: home.OnlySource}, tuning: home.Tuning, now: home.Clock, log: home.Log,
		store: store.New(home.Tables, home.Bucket), plans: plans, solo: newSolo(), dice: rand.New(home.Rand),
		budget:   budget.New(home.Tuning.Memory),
		handover: handover{room: home.Tuning.Handoff, parcels: map[model.Message]*parcel{}},
	}
}

// Close closes the kept connections.
func (s *Stages) Close() { s.plans.Purge() }

func (s *Stages) checkFormat(ctx context.Context) error {
	if s.formatChecked.Load() {
		return nil
	}
	err := s.store.CheckFormat(ctx)
	s.formatChecked.Store(err == nil)
	return err
}

func (s *Stages) random() uint64 {
	s.diceMu.Lock()
	defer s.diceMu.Unlock()
	return s.dice.Uint64()
}

// jitter returns a number from 0 up to 1.
func (s *Stages) jitter() float64 { return float64(s.random()>>11) / (1 << 53) }

// newID returns a unique name that sorts by time.
func (s *Stages) newID() string { return fmt.Sprintf("%011x%016x", s.now().UnixMilli(), s.random()) }

const maxAttempts = 50

// retry calls attempt, which reads and then writes, until no other write comes between the two.
func (s *Stages) retry(ctx context.Context, attempt func(n int) error) error {
	for n := 0; ; n++ {
		err := attempt(n)
		if !errors.Is(err, store.ErrConflict) || n == maxAttempts {
			return err
		}
		if err := model.Sleep(ctx, time.Duration(s.jitter()*float64(200*time.Microsecond<<min(n, 10)))); err != nil {
			return err
		}
	}
}

// send passes on messages. They are only hints, so a failure is left to the sweep.
func (s *Stages) send(ctx context.Context, messages ...model.Message) {
	if len(messages) == 0 {
		return
	}
	if err := s.home.Queue.Send(ctx, messages); err != nil {
		s.log.Warn("messages were not sent; the sweep will send them again", "count", len(messages), "error", err)
	}
}

// tickets returns the tickets that the hosts call for, once they are written.
func tickets(hosts ...*frontier.Host) []model.Message {
	var messages []model.Message
	for _, h := range hosts {
		if m, ok := h.Ticket(); ok {
			messages = append(messages, m)
		}
	}
	return messages
}
