package fetch

import (
	"sync"
	"time"
)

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
// and commits them all. Only its call returns the commit's error.
func (g *gatherer) join(v *visit, wait time.Duration, commit func([]*visit) error) error {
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
		return nil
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
	return commit(mine.visits)
}
