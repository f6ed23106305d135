package fetch

import (
	"context"
	"math"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

// A run may read as many sitemaps and feeds as pages, and at least minFreeListings. They do not count as pages.
const minFreeListings = 10

// allowance is what a run's limits leave for one more visit.
type allowance struct {
	shard                     *model.Shard
	pages, listings, requests int
	// quota is nil without max_requests_per_day.
	quota *model.Quota
	// short is set if more URLs wait than the run has pages left for.
	short bool
}

// allow returns the allowance of a run. It also stops a run that has reached max_cost or used up its day's requests.
func allow(ctx context.Context, counters *stage.Counters, l model.Ledger, now time.Time) (a allowance, err error) {
	run, counts := l.Run, l.Counts()
	s := run.Settings
	a = allowance{
		requests: math.MaxInt, listings: max(s.MaxPages, minFreeListings) - counts.Listings,
		short: counts.Pages+counts.Waiting() > s.MaxPages,
	}
	a.shard, a.pages = l.Room(counters.FirstShard)
	if dollars := counts.Usage.Dollars(); dollars > 0 && dollars >= s.MaxCost {
		counters.Stop(run, model.TooCostly)
	}
	if s.MaxRequestsPerDay > 0 && run.Ending == "" {
		if a.quota, err = counters.Quota(ctx, run.ID.Source); err != nil {
			return a, err
		}
		// The run does not stop while a visit is in progress, since that may return unused requests.
		a.requests = a.quota.Left(s.MaxRequestsPerDay, now)
		if a.requests == 0 && l.Visits() == 0 {
			counters.Stop(run, model.OutOfQuota)
		}
	}
	if run.Ending != "" || run.Kind == model.Reparse {
		a.requests = 0
	}
	return a, nil
}

// reserve takes a visit's pages and requests from its run.
func (a allowance) reserve(counters *stage.Counters, v *visit) {
	v.lease.Shard = a.shard.Index
	a.shard.Visits++
	a.shard.Reserved += v.lease.Reserved
	counters.Touch(v.lease.Run, a.shard)
	if a.quota != nil {
		a.quota.Used += v.gate.requests
	}
}

// count adds an ended visit to its run, and gives back the requests that it did not make. Those of a
// visit that dies stay used, since it may have made them.
func (v *visit) count(ctx context.Context, counters *stage.Counters, did model.Counts) error {
	if err := counters.Release(ctx, v.lease, did); err != nil || v.gate.day.IsZero() {
		return err
	}
	quota, err := counters.Quota(ctx, v.lease.Run.Source)
	if err == nil && quota.Day.Equal(v.gate.day) {
		quota.Used -= v.gate.requests - did.Requests
	}
	return err
}
