package store

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

func sweepKey(*model.Sweep) Key { return Key{Frontier, "sweep", "-"} }

// LastSweep returns what NoteSweep last recorded.
func (s *Store) LastSweep(ctx context.Context) (*model.Sweep, error) {
	return loadOne(ctx, s, &model.Sweep{}, sweepKey)
}

// NoteSweep records that a sweep has ended, with its error if it failed.
func (s *Store) NoteSweep(ctx context.Context, at time.Time, failure error) error {
	last := &model.Sweep{At: at}
	if failure != nil {
		last.Error = model.Clip(failure.Error(), 1000)
	}
	var t Tx
	t.overwrite(sweepKey(last), last)
	_, err := s.CommitEach(ctx, &t)
	return err
}
