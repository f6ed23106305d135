package stage

import (
	"context"
	"math"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// A run reads as many sitemaps and feeds as it may take pages, and at least minFreeListings. They do not count as pages.
const minFreeListings = 10

// allowance is what a run's brakes and budgets leave for one more visit.
type allowance struct {
	shard                     *model.Shard
	pages, listings, requests int
	// quota is nil without max_requests_per_day.
	quota *model.Quota
	// short is set if more URLs wait than the run has pages left for.
	short bool
}

// allowance also stops a run that has reached max_cost or used up its day's requests.
func (b *books) allowance(ctx context.Context, l model.Ledger, now time.Time) (a allowance, err error) {
	run, counts := l.Run, l.Counts()
	s := run.Settings
	a = allowance{
		requests: math.MaxInt, listings: max(s.MaxPages, minFreeListings) - counts.Listings,
		short: counts.Pages+counts.Waiting() > s.MaxPages,
	}
	a.shard, a.pages = l.Room(b.from)
	if dollars := counts.Usage.Dollars(); dollars > 0 && dollars >= s.MaxCost {
		b.stop(run, model.TooCostly)
	}
	if s.MaxRequestsPerDay > 0 && run.Ending == "" {
		if a.quota, err = b.quota(ctx, run.ID.Source); err != nil {
			return a, err
		}
		// A visit in progress may yet give some back.
		if a.requests = a.quota.Left(s.MaxRequestsPerDay, now); a.requests == 0 && l.Visits() == 0 {
			b.stop(run, model.OutOfQuota)
		}
	}
	if run.Ending != "" || run.Kind == model.Reparse {
		a.requests = 0
	}
	return a, nil
}

// reserve books a visit that begins.
func (b *books) reserve(v *visit, a allowance) {
	v.lease.Shard = a.shard.Index
	a.shard.Visits++
	a.shard.Reserved += v.lease.Reserved
	b.touch(v.lease.Run, a.shard)
	if a.quota != nil {
		a.quota.Used += v.requests
	}
}

// settle books a visit that has ended, and gives back the requests that it did not make. Those of a
// visit that dies stay used, since it may have made them.
func (b *books) settle(ctx context.Context, v *visit, did model.Counts) error {
	if err := b.release(ctx, v.lease, did); err != nil || v.day.IsZero() {
		return err
	}
	quota, err := b.quota(ctx, v.lease.Run.Source)
	if err == nil && quota.Day.Equal(v.day) {
		quota.Used -= v.requests - did.Requests
	}
	return err
}
