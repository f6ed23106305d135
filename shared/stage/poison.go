package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// maxBlindCrashes is how often a stage may die on a segment of pages, with no page to blame, before it gives up.
const maxBlindCrashes = 2 * frontier.MaxCrashes

// watch runs a step's work. A step that begins late first leases the segment, so that the sweep can tell a crash from
// a wait or a lost message. An ordinary step saves that write.
func (s *Step) watch(ctx context.Context, work func() error) error {
	if g := s.Segment; g.Resends == 0 && g.Until.IsZero() && s.env.Now().Before(g.Due) {
		return work()
	}
	until := s.env.LeaseEnd(ctx)
	err := s.update(ctx, func(g *model.Segment) error {
		if s.env.Now().Before(g.Until) {
			return ErrOvertaken
		}
		g.EndLease()
		g.Until = until
		return nil
	})
	if err != nil {
		return err
	}
	if g := s.Segment; g.Kind == model.Pages && g.Crashes[0] >= maxBlindCrashes {
		s.env.Log.Error("a segment keeps killing its stage, but none of its pages does so alone; it is given up",
			"source", g.Run.Source, "segment", g.ID, "stage", g.Stage)
		return s.Finish(ctx, model.Counts{}, nil, nil)
	}
	// What follows is not deferred, because after a panic the lease must stand. It also stands after a timeout.
	err = work()
	if err == nil || errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	return errors.Join(err, s.release(context.WithoutCancel(ctx), until))
}

// release ends the lease of a step that has met an error, which is no crash. The step may have changed its copy of the
// segment for a write that failed, so the record is read again.
func (s *Step) release(ctx context.Context, until time.Time) error {
	g, err := s.env.Store.Segment(ctx, s.Segment.Run, s.Segment.ID)
	if err != nil || !g.Until.Equal(until) {
		return err
	}
	var tx store.Tx
	g.Until, g.Suspect, g.Due = time.Time{}, 0, s.env.Now().Add(s.env.Tuning.ResendAfter(g.Resends))
	tx.PutSegment(g)
	s.Segment = g
	return IgnoreConflict(s.env.Store.Commit(ctx, &tx))
}

func (s *Step) update(ctx context.Context, change func(*model.Segment) error) error {
	return s.Write(ctx, func(tx *store.Tx, _ int) error {
		if err := change(s.Segment); err != nil {
			return err
		}
		tx.PutSegment(s.Segment)
		return nil
	})
}

// Screen returns the segment's poison pages by their indexes, each with the reason for its failure. If the stage has
// died on the segment, it first calls try on each page that has not passed yet, with that page stored as the suspect.
// try does as much of the step's work on the page as may be done again with the others.
func (s *Step) Screen(ctx context.Context, pages int, try func(i int) error) (poison map[int]string, err error) {
	if !s.Segment.Stuck() {
		return nil, nil
	}
	suspect := func(number, screened int) error {
		return s.update(ctx, func(g *model.Segment) error {
			g.Suspect, g.Screened = number, screened
			return nil
		})
	}
	poison = map[int]string{}
	for i := range pages {
		switch g := s.Segment; {
		case g.Crashes[i+1] >= frontier.MaxCrashes:
			poison[i] = fmt.Sprintf("%s: the page killed this stage %d times", g.Stage, frontier.MaxCrashes)
		case i >= g.Screened:
			if err := suspect(i+1, i); err != nil {
				return nil, err
			}
			if err := cmp.Or(try(i), ctx.Err()); err != nil {
				return nil, err
			}
		}
	}
	return poison, suspect(0, pages)
}
