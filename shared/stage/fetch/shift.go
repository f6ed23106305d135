package fetch

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
)

// minPoll is the least time between two reads of a kept host. The time grows with the wait, since each read is billed.
const minPoll = 100 * time.Millisecond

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

// keptHost is a host between two visits of a shift.
type keptHost struct {
	since, nextRead time.Time
	// linksDue is the time until which the host is kept even if no visit goes on.
	linksDue time.Time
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
			s.note(v)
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
	s.ending.join(v, v.gatherWait(), func(ended []*visit) { s.commit(s.writes, ended) })
	v.free()
}

// note takes in a visit whose commit has returned.
func (s *shift) note(v *visit) {
	s.failed.add(v.err, v.host.Name)
	if !v.kept {
		return
	}
	now := s.env.Now()
	k := &keptHost{since: now, nextRead: now.Add(minPoll)}
	if v.resumed {
		k.linksDue = now.Add(s.env.Tuning.Linger)
	}
	s.kept[v.host.Name] = k
}

// goesOn reports whether the shift lasts anyway, so that another visit costs no time.
func (s *shift) goesOn() bool {
	return s.running.Load() > 0 && s.env.Now().Before(s.until) && s.requests.Err() == nil
}

// keeps reports whether an ended visit's host, which has been scheduled, stays with the shift. A host that lives on the
// links of its last page is kept for them even at the shift's end, so that it has a ticket when the next batch is made.
func (s *shift) keeps(v *visit, h *frontier.Host) bool {
	return s.env.Tuning.Linger > 0 && len(v.pages) > 0 && v.err == nil &&
		(s.goesOn() || (v.resumed && h.State == frontier.Idle))
}

// resumes reports whether a kept host may get another visit.
func (s *shift) resumes(h *frontier.Host) bool {
	return s.goesOn() && h.Politeness.NotBefore().Before(s.until)
}

// nextRead fires when a kept host is to be read again. With none, it never does.
func (s *shift) nextRead() <-chan time.Time {
	var first time.Time
	for _, k := range s.kept {
		if first.IsZero() || k.nextRead.Before(first) {
			first = k.nextRead
		}
	}
	if first.IsZero() {
		return nil
	}
	return time.After(first.Sub(s.env.Now()))
}

// resume begins visits to the kept hosts that have work, and releases those that the shift has no more use for.
func (s *shift) resume() []*visit {
	now, goesOn := s.env.Now(), s.goesOn()
	var due, done []string
	for _, name := range slices.Sorted(maps.Keys(s.kept)) {
		switch k := s.kept[name]; {
		case !goesOn && !now.Before(k.linksDue):
			done = append(done, name)
		case !now.Before(k.nextRead):
			due, k.nextRead = append(due, name), now.Add(max(now.Sub(k.since)/8, minPoll))
		}
	}
	// After an error the hosts are read again later, and an error that lasts is reported when they are released.
	if hosts, err := s.env.Store.Hosts(s.writes, due...); err == nil {
		for _, h := range hosts {
			if work, _ := h.Next(now, s.env.Policy); work != nil || h.Lease != s.keep {
				done = append(done, h.Name)
			}
		}
	}
	for _, name := range done {
		delete(s.kept, name)
	}
	return s.begin(done).visits
}
