package stage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// ErrOvertaken means that another invocation has finished the same step.
var ErrOvertaken = errors.New("the segment has moved on")

// Step is one stage's work on one segment.
type Step struct {
	env     *Env
	Segment *model.Segment
	// Handoff is nil unless this process has made the segment, and has done each step on it once.
	Handoff *Handoff
	Memory  *budget.Claim
}

// RunStep calls work on the segment that a message names. It drops a message whose segment has moved on.
func RunStep[T any](ctx context.Context, e *Env, m model.Message, plans Plans[T], work func(*Step, T) error) error {
	if err := e.CheckFormat(ctx); err != nil {
		return err
	}
	handoff := e.Handoffs.take(m)
	segment, err := e.Store.Segment(ctx, m.Run, m.Segment)
	if err != nil || !segment.Exists() || segment.Stage != m.Stage {
		return err
	}
	run, err := e.Store.Run(ctx, m.Run)
	if err != nil {
		return err
	}
	plan, err := plans.For(run)
	if err != nil {
		return err
	}
	s := &Step{env: e, Segment: segment, Handoff: handoff, Memory: e.Budget.Claim()}
	defer s.Memory.Release()
	// A crash is blamed on the page in hand, so a stuck segment runs alone in the process.
	defer e.Isolation.Enter(segment.Stuck())()
	if err := s.Memory.Take(ctx, segment.Memory, 0); err != nil {
		return err
	}
	err = s.watch(ctx, func() error { return work(s, plan) })
	if errors.Is(err, store.ErrNotFound) {
		// Unless another copy has closed the segment, its objects are lost. The next run fetches its URLs again.
		if err = s.Finish(ctx, model.Counts{}, nil, nil); err == nil {
			e.Log.Error("a segment's staged objects are gone; its URLs stay pending",
				"source", m.Run.Source, "segment", m.Segment)
		}
	}
	if err == nil || errors.Is(err, ErrOvertaken) {
		return nil
	}
	return fmt.Errorf("%s of segment %s in %s: %w", m.Stage, m.Segment, m.Run, err)
}

// Staged returns the segment's Results or Parsed pages. The caller may set their fields.
func (s *Step) Staged(ctx context.Context, name store.Staged) ([]model.Page, error) {
	switch {
	case s.Handoff == nil:
		return s.env.Store.StagedPages(ctx, s.Segment, name)
	case name == store.Results:
		return slices.Clone(s.Handoff.Results), nil
	}
	return slices.Clone(s.Handoff.Parsed), nil
}

// Seen reads the records of the pages' URLs.
func (s *Step) Seen(ctx context.Context, pages []model.Page) ([]*model.Seen, error) {
	list := model.Map(pages, func(p model.Page) string { return p.Link.URL })
	return s.env.Store.Seen(ctx, s.Segment.Run.Source, list...)
}

// Awaits reports whether the segment's run has claimed a URL, and has no final result for it.
func (s *Step) Awaits(seen *model.Seen) bool { return seen.Waiting && seen.Run == s.Segment.Run.Number }

// Write commits a transaction that also writes the segment, so that only one copy of a step takes
// effect. build changes the segment and adds it, and is called again after a conflict.
func (s *Step) Write(ctx context.Context, build func(tx *store.Tx, attempt int) error) error {
	was := *s.Segment
	return s.env.Retry(ctx, func(attempt int) error {
		if attempt > 0 {
			now, err := s.env.Store.Segment(ctx, was.Run, was.ID)
			if err != nil {
				return err
			}
			if !now.Exists() || now.Stage != was.Stage || now.Kind != was.Kind || now.Cursor != was.Cursor {
				return ErrOvertaken
			}
			// The copy that has written or completed an intent goes on. If it dies, the sweep sends the segment again.
			if !bytes.Equal(now.Intent, was.Intent) {
				return ErrOvertaken
			}
			s.Segment = now
		}
		var tx store.Tx
		if err := build(&tx, attempt); err != nil {
			return err
		}
		return s.env.Store.Commit(ctx, &tx)
	})
}

// HandTo passes the segment on to the next stage, whose step will need so many bytes of memory.
func (s *Step) HandTo(ctx context.Context, next model.Stage, memory int, counts model.Counts) error {
	err := s.env.Bill(1, func(used cost.Usage) error {
		counts.Usage = used
		return s.Write(ctx, func(tx *store.Tx, _ int) error {
			s.Segment.Memory = memory
			s.Segment.Counts.Add(counts)
			s.Segment.HandTo(next, s.env.Now(), s.env.Tuning)
			tx.PutSegment(s.Segment)
			return nil
		})
	})
	if err == nil {
		s.env.Handoffs.Put(s.Segment.Message(), s.Handoff)
		s.env.Send(ctx, s.Segment.Message())
	}
	return err
}

// Finish ends a step of linkextract, and adds the segment's counts to its run. With a cursor, the segment's next step
// starts there. Without one, the segment becomes its next kind, or closes if it has none. also, if not nil, adds to
// the transaction.
func (s *Step) Finish(
	ctx context.Context, counts model.Counts, next *model.Cursor, also func(*store.Tx, *model.Run),
) error {
	closes := next == nil && len(s.Segment.Then) == 0
	var added model.Counts
	build := func(tx *store.Tx, _ int) error {
		g, counters := s.Segment, s.env.NewCounters()
		shard, err := counters.Shard(ctx, g.Run, counters.FirstShard)
		if err != nil {
			return err
		}
		added = g.Counts
		added.Add(counts)
		shard.Counts.Add(added)
		counters.Write(tx)
		if also != nil {
			also(tx, counters.ledgers[g.Run].Run)
		}
		switch {
		case closes:
			tx.CloseSegment(g)
			return nil
		case next != nil:
			g.Cursor = *next
		default:
			g.Kind, g.Then, g.Cursor = g.Then[0], g.Then[1:], model.Cursor{}
		}
		g.Counts = model.Counts{}
		g.HandTo(model.LinkExtract, s.env.Now(), s.env.Tuning)
		tx.PutSegment(g)
		return nil
	}
	err := s.env.Bill(1, func(used cost.Usage) error {
		counts.Usage = used
		return s.Write(ctx, build)
	})
	if err != nil {
		return err
	}
	s.env.Counted(s.Segment.Run, added)
	if !closes {
		s.env.Send(ctx, s.Segment.Message())
	}
	return nil
}
