package httpclient

import (
	"sync"
	"time"
)

// minExtension is the least time by which a timeout is put off, so that it comes even if the process stays busy.
const minExtension = 100 * time.Millisecond

// stopwatch is a request's timeout. It counts only the server's time: it can be stopped while weft waits for memory,
// and it leaves out the time for which the process had no CPU.
type stopwatch struct {
	stalled func() time.Duration
	expire  func()

	mu    sync.Mutex
	timer *time.Timer
	// end is zero while it is stopped. stalledAt is what stalled returned when end was set.
	end       time.Time
	stalledAt time.Duration
}

func startStopwatch(limit time.Duration, stalled func() time.Duration, expire func()) *stopwatch {
	s := &stopwatch{stalled: stalled, expire: expire, end: time.Now().Add(limit), stalledAt: stalled()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = time.AfterFunc(limit, s.check)
	return s
}

func (s *stopwatch) check() {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch left := s.left(); {
	case s.end.IsZero():
	case left < minExtension:
		s.expire()
	default:
		s.timer.Reset(left)
	}
}

func (s *stopwatch) left() time.Duration { return time.Until(s.end.Add(s.stalled() - s.stalledAt)) }

// stop returns the time that is left.
func (s *stopwatch) stop() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer.Stop()
	left := s.left()
	s.end = time.Time{}
	return left
}

func (s *stopwatch) resume(left time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end, s.stalledAt = time.Now().Add(left), s.stalled()
	s.timer.Reset(left)
}
