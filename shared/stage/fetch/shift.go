package fetch

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
)

// shift is the visits that one batch of tickets leads to.
//
// SQS delivers no other ticket for any of these hosts until the last visit has ended. So the shift keeps the host of a
// visit that ends early, and visits it again as soon as it has work. A kept host stays leased, because each ticket sent
// for it meanwhile would take another host's place in the next batch.
type shift struct {
	*Stage
	// shard is where the first visits reserved their pages. Later ones follow, since a commit conflicts on each shard
	// of its visits.
	shard *int
	// requests ends in time for the last commit, and writes never ends.
	requests, writes context.Context
	// alone is set if nothing else may run in the process.
	alone bool
	// keep is the lease on a kept host. It belongs to no run, and so keeps none from ending.
	keep     frontier.Lease
	leaseEnd time.Time
	// until is when the shift stops visiting its hosts again, and deadline when it gives up its commits.
	until, deadline time.Time
	// running counts the visits that have not ended.
	running atomic.Int32

	// The rest belongs to the goroutine that runs the shift.
	kept   map[string]*keptHost
	failed Failures
}

// run returns when all visits are committed and all hosts released.
func (s *shift) run(visits []*visit) {
	committed, open := make(chan *visit), 0
	for open+len(visits)+len(s.kept) > 0 {
		s.running.Add(int32(len(visits)))
		for i, v := range visits {
			// Only its own goroutine holds a visit, so its pages are freed while slower ones go on.
			visits[i] = nil
			go func() {
				s.finish(v)
				committed <- v
			}()
		}
		open += len(visits)
		select {
		case v := <-committed:
			open--
			s.failed.add(v.err, v.host.Name)
			if v.kept != nil {
				v.kept.since, v.kept.nextRead = s.env.Now(), s.env.Now().Add(minPoll)
				s.kept[v.host.Name] = v.kept
			}
		case <-s.nextRead():
		}
		visits = s.resume()
	}
}

// finish runs a visit and commits it.
func (s *shift) finish(v *visit) {
	if err := v.run(s.requests, s.writes); err != nil {
		v.err = s.env.Blame(v.lease.Run, err)
	}
	s.running.Add(-1)
	s.ending.join(v, gatherWait(v), func(ended []*visit) { s.commit(s.writes, ended) })
	for _, claim := range v.claims {
		claim.Release()
	}
	for _, spilled := range v.spilled {
		spilled.close()
	}
}

// goesOn reports whether the shift lasts anyway, so that another visit costs no time.
func (s *shift) goesOn() bool {
	return s.running.Load() > 0 && s.env.Now().Before(s.until) && s.requests.Err() == nil
}
