package parse

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// noteCrash reports whether the segment is stuck, so that one of its pages may be crashing the parser. If an earlier
// parse began a page and must have died by now, it raises that page's crash count.
func (j *job) noteCrash(ctx context.Context) (bool, error) {
	if stuck := j.step.Segment.Stuck(); !stuck || j.step.Segment.Suspect == 0 {
		return stuck, nil
	}
	return true, j.step.Write(ctx, func(tx *store.Tx, _ int) error {
		g := j.step.Segment
		if g.Suspect != 0 {
			if j.env.Now().Sub(g.SuspectAt) < j.env.Tuning.Parse+j.env.Tuning.Skew {
				return stage.ErrOvertaken
			}
			model.Tally(&g.Crashes, g.Suspect, 1)
		}
		// Reset the resend backoff, so that the next crash is noticed soon.
		g.Suspect, g.Resends = 0, model.StuckResends
		g.Due = j.env.Now().Add(j.env.Tuning.Parse + 2*j.env.Tuning.Skew)
		tx.PutSegment(g)
		return nil
	})
}

// markParsing stores the number of the page that is being parsed, or 0 for none, so that a crash can be traced to it.
func (j *job) markParsing(ctx context.Context, number int) error {
	return j.step.Write(ctx, func(tx *store.Tx, _ int) error {
		j.step.Segment.Suspect, j.step.Segment.SuspectAt = number, j.env.Now()
		tx.PutSegment(j.step.Segment)
		return nil
	})
}
