package linkextract

import (
	"context"
	"sync"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// savedRanks reads the ranks that `weft links --rank` has saved, once in each process for each run.
type savedRanks struct {
	mu    sync.Mutex
	read  bool
	ranks fresh.Ranks
}

func (r *savedRanks) get(ctx context.Context, s *store.Store, run model.RunID) (_ fresh.Ranks, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Before a source's first run there was nothing to rank.
	if !r.read && run.Number > 1 {
		r.ranks, err = s.Ranks(ctx, run.Source)
		r.read = err == nil
	}
	return r.ranks, err
}
