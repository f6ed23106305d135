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

	lru "github.com/hashicorp/golang-lru/v2"

	"weft/shared/bill"
	"weft/shared/budget"
	"weft/shared/config"
	"weft/shared/crawl"
	"weft/shared/extract"
	"weft/shared/render"
	"weft/shared/store"
)

// Home is what the stages need from the place where they run.
type Home struct {
	Tables store.Tables
	Bucket store.Bucket
	Queue  store.Queue
	Pace   crawl.Pace
	// Door turns the headers, params and so on of a run's record into those to send, with their secrets.
	Door func(ctx context.Context, stored config.Door) (config.Door, error)
	// TrustSeeds lets requests to a seed's own origin reach a private address.
	TrustSeeds bool

	// The rest is optional.
	Renderer render.Renderer
	Meter    Meter
	// Counted is told what each final step has added to a run's counts.
	Counted   func(crawl.RunID, crawl.Counts)
	Log       *slog.Logger
	Clock     crawl.Clock
	Rand      rand.Source
	Transport http.RoundTripper
	Parse     func(extract.Input, extract.Options) (*extract.Document, error)
}

// Meter counts what a home is charged for. The stages move its count into the runs that they work on.
type Meter interface {
	// Take returns what has been used since it was last called.
	Take() bill.Usage
	// Return gives back what could not be booked.
	Return(bill.Usage)
}

// billing calls book with what this process has used and not yet booked to a run.
func (s *Stages) billing(share float64, book func(bill.Usage) error) error {
	if s.home.Meter == nil {
		return book(bill.Usage{})
	}
	all := s.home.Meter.Take()
	s.home.Meter.Return(bill.Usage{}.Plus(all, 1-share))
	used := bill.Usage{}.Plus(all, share)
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
	pace     crawl.Pace
	now      crawl.Clock
	log      *slog.Logger
	store    *store.Store
	plans    *lru.Cache[crawl.RunID, *plan]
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
		home.Counted = func(crawl.RunID, crawl.Counts) {}
	}
	if home.Rand == nil {
		home.Rand = rand.NewPCG(rand.Uint64(), rand.Uint64())
	}
	plans, _ := lru.NewWithEvict(cachedPlans, func(_ crawl.RunID, p *plan) { p.close() }) // fails only on a size under 1
	return &Stages{
		home: home, pace: home.Pace, now: home.Clock, log: home.Log,
		store: store.New(home.Tables, home.Bucket), plans: plans, solo: newSolo(), dice: rand.New(home.Rand),
		budget:   budget.New(home.Pace.Memory),
		handover: handover{room: home.Pace.Handover, parcels: map[crawl.Message]*parcel{}},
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
		if err := crawl.Sleep(ctx, time.Duration(s.jitter()*float64(200*time.Microsecond<<min(n, 10)))); err != nil {
			return err
		}
	}
}

// send passes on messages. They are only hints, so a failure is left to the sweep.
func (s *Stages) send(ctx context.Context, messages ...crawl.Message) {
	if len(messages) == 0 {
		return
	}
	if err := s.home.Queue.Send(ctx, messages); err != nil {
		s.log.Warn("messages were not sent; the sweep will send them again", "count", len(messages), "error", err)
	}
}

// tickets returns the tickets that the hosts call for, once they are written.
func tickets(hosts ...*crawl.Host) []crawl.Message {
	var messages []crawl.Message
	for _, h := range hosts {
		if m, ok := h.Ticket(); ok {
			messages = append(messages, m)
		}
	}
	return messages
}
