package stage

import "sync"

// Isolation lets any number of visits and parses run together, or one that may crash the process run alone. While one
// waits to run alone, no other begins. Unlike a sync.RWMutex, it lets a test's fake clock advance while goroutines
// wait.
type Isolation struct {
	mu              sync.Mutex
	changed         *sync.Cond
	active, waiting int
}

func newIsolation() *Isolation {
	s := &Isolation{}
	s.changed = sync.NewCond(&s.mu)
	return s
}

// Enter waits until the caller may run.
func (s *Isolation) Enter(alone bool) (leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := 0
	if alone {
		n = 1
	}
	s.waiting += n
	for (alone && s.active > 0) || (!alone && s.waiting > 0) {
		s.changed.Wait()
	}
	s.active++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.active, s.waiting = s.active-1, s.waiting-n
		s.changed.Broadcast()
	}
}
