package fetch

import (
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// minGather is long enough for visits that began together, and made as many requests, to end together.
const minGather = 2 * time.Second

// gatherWait is how long an ended visit may wait to share a segment with others.
func gatherWait(v *visit) time.Duration {
	// Only the visits of one run share a segment, and a job's caller is waiting.
	if model.IsJob(v.lease.Run.Source) || v.tight() {
		return 0
	}
	// It waits no longer than it has worked, so a host that yields few links at a time still moves.
	var worked time.Duration
	if v.gate.asked {
		worked = v.env.Now().Sub(v.gate.first)
	}
	if !v.chained {
		worked = max(worked, minGather)
	}
	// It uses little of the host's delay, because the later stages may need the rest to find the host's next URL.
	pause, gather := v.gate.politeness.NotBefore().Sub(v.env.Now()), v.env.Tuning.Gather
	return min(worked, max(pause/8, gather), 5*gather)
}

// gatherer collects the visits that end at about the same time, so that they share a segment.
type gatherer struct {
	mu      sync.Mutex
	running int
	open    *gathering
}

type gathering struct {
	visits []*visit
	// timer fires at until, when the first of the visits has waited long enough.
	timer *time.Timer
	until time.Time
	// whole is closed when no visit is left to wait for, and done when the commit has returned.
	whole, done chan struct{}
}

func (g *gatherer) expect(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running += n
}

// join adds an ended visit and returns when it is committed. The first visit to join a gathering waits for the others
// and commits them all.
func (g *gatherer) join(v *visit, wait time.Duration, commit func([]*visit)) {
	g.mu.Lock()
	first, until := g.open == nil, time.Now().Add(wait)
	if first {
		g.open = &gathering{
			timer: time.NewTimer(wait), until: until, whole: make(chan struct{}), done: make(chan struct{}),
		}
	} else if until.Before(g.open.until) {
		g.open.until = until
		g.open.timer.Reset(wait)
	}
	mine := g.open
	mine.visits = append(mine.visits, v)
	g.running--
	if g.running == 0 {
		close(mine.whole)
		g.open = nil
	}
	g.mu.Unlock()
	if !first {
		<-mine.done
		return
	}

	defer close(mine.done)
	defer mine.timer.Stop()
	select {
	case <-mine.whole:
	case <-mine.timer.C:
	}
	g.mu.Lock()
	if g.open == mine {
		g.open = nil
	}
	g.mu.Unlock()
	commit(mine.visits)
}
