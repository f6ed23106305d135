package stage

import (
	"context"
	"errors"
	"fmt"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// errOvertaken means that another copy of the stage has finished the step.
var errOvertaken = errors.New("the segment has moved on")

// job is one stage's step on one segment.
type job struct {
	*Stages
	plan    *plan
	segment *model.Segment
	// parcel is nil unless this process has made the segment, and done each step on it once.
	parcel *parcel
	memory *budget.Claim
	// input and output are the footprints of the answers that parse has read, and of the pages that it has made.
	input, output int
}

// Handle runs parse, dedup or linkextract on a message's segment. A message for a segment that has
// moved on is dropped.
func (s *Stages) Handle(ctx context.Context, m model.Message) error {
	if err := s.checkFormat(ctx); err != nil {
		return err
	}
	parcel := s.handover.take(m)
	segment, err := s.store.Segment(ctx, m.Run, m.Segment)
	if err != nil || !segment.Exists() || segment.Stage != m.Stage {
		return err
	}
	run, err := s.store.Run(ctx, m.Run)
	if err != nil {
		return err
	}
	j := &job{Stages: s, segment: segment, parcel: parcel, memory: s.budget.Claim()}
	defer j.memory.Release()
	if j.plan, err = s.plan(run); err != nil {
		return err
	}
	if m.Stage == model.Parse {
		// A death is held against whatever the process was doing, so a suspect has it to itself.
		defer s.solo.enter(segment.Resends >= suspectResends)()
	}
	if err := j.memory.Take(ctx, segment.Memory, 0); err != nil {
		return err
	}
	switch m.Stage {
	case model.Parse:
		err = j.parse(ctx)
	case model.Dedup:
		err = j.dedup(ctx)
	case model.LinkExtract:
		err = j.linkExtract(ctx)
	default:
		err = errors.New("no such stage")
	}
	if errors.Is(err, store.ErrNotFound) {
		// Unless another copy has closed the segment, its objects are gone for good. Its URLs stay
		// pending, for the next run.
		if err = j.finishStep(ctx, model.Counts{}, nil, nil); err == nil {
			s.log.Error("a segment's staged objects are gone; its URLs stay pending", "source", m.Run.Source, "segment", m.Segment)
		}
	}
	if err == nil || errors.Is(err, errOvertaken) {
		return nil
	}
	return fmt.Errorf("%s of segment %s in %s: %w", m.Stage, m.Segment, m.Run, err)
}

// write commits a transaction that also writes the segment, which is how only one copy of a step
// takes effect. build changes the segment and adds it, and is called again after a conflict.
func (j *job) write(ctx context.Context, build func(tx *store.Tx, attempt int) error) error {
	was := *j.segment
	return j.retry(ctx, func(attempt int) error {
		if attempt > 0 {
			now, err := j.store.Segment(ctx, was.Run, was.ID)
			if err != nil {
				return err
			}
			if !now.Exists() || now.Stage != was.Stage || now.Kind != was.Kind || now.Cursor != was.Cursor {
				return errOvertaken
			}
			j.segment = now
		}
		var tx store.Tx
		if err := build(&tx, attempt); err != nil {
			return err
		}
		return j.store.Commit(ctx, &tx)
	})
}

// handTo passes the segment on to the next stage, whose step will hold so many bytes.
func (j *job) handTo(ctx context.Context, next model.Stage, memory int, counts model.Counts) error {
	err := j.billing(1, func(used cost.Usage) error {
		counts.Usage = used
		return j.write(ctx, func(tx *store.Tx, _ int) error {
			j.segment.Memory = memory
			j.segment.Counts.Add(counts)
			j.segment.HandTo(next, j.now(), j.tuning)
			tx.PutSegment(j.segment)
			return nil
		})
	})
	if err == nil {
		j.handover.put(j.segment.Message(), j.parcel)
		j.send(ctx, j.segment.Message())
	}
	return err
}

// finishStep adds the segment's counts to its run. With a cursor the segment goes on from there.
// With none it goes on as its next kind, or closes. also, if given, adds to the transaction.
func (j *job) finishStep(ctx context.Context, counts model.Counts, next *model.Cursor, also func(*store.Tx, *model.Run)) error {
	closes := next == nil && len(j.segment.Then) == 0
	var added model.Counts
	build := func(tx *store.Tx, _ int) error {
		g, books := j.segment, j.newBooks()
		shard, err := books.shard(ctx, g.Run, books.from)
		if err != nil {
			return err
		}
		added = g.Counts
		added.Add(counts)
		shard.Counts.Add(added)
		books.write(tx)
		if also != nil {
			also(tx, books.ledgers[g.Run].Run)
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
		g.HandTo(model.LinkExtract, j.now(), j.tuning)
		tx.PutSegment(g)
		return nil
	}
	err := j.billing(1, func(used cost.Usage) error {
		counts.Usage = used
		return j.write(ctx, build)
	})
	if err != nil {
		return err
	}
	if j.home.Counted(j.plan.id, added); !closes {
		j.send(ctx, j.segment.Message())
	}
	return nil
}
