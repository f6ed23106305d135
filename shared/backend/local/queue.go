package local

import (
	"container/heap"
	"context"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// Queue is store.Queue in memory. It holds a parked host's ticket back until it is due, so nothing waits for a sweep.
// It keeps only the newest ticket of each host.
type Queue struct {
	mu       sync.Mutex
	messages map[model.Stage][]model.Message
	tickets  ticketHeap
	byHost   map[string]*ticket
	routine  int
	// changed gets a token whenever something is sent.
	changed chan struct{}
}

type ticket struct {
	model.Message
	index int
}

// NewQueue returns an empty queue.
func NewQueue() *Queue {
	return &Queue{
		messages: map[model.Stage][]model.Message{}, byHost: map[string]*ticket{}, changed: make(chan struct{}, 1),
	}
}

// Send implements store.Queue.
func (q *Queue) Send(_ context.Context, messages []model.Message) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, m := range messages {
		if m.Stage != model.Fetch {
			q.messages[m.Stage] = append(q.messages[m.Stage], m)
			continue
		}
		if old := q.byHost[m.Host]; old != nil {
			if old.Version > m.Version {
				continue
			}
			q.remove(old)
		}
		if m.At.IsZero() {
			m.At = time.Now()
		}
		if m.Routine {
			q.routine++
		}
		q.byHost[m.Host] = &ticket{Message: m}
		heap.Push(&q.tickets, q.byHost[m.Host])
	}
	select {
	case q.changed <- struct{}{}:
	default:
	}
	return nil
}

// Depth implements store.Queue.
func (q *Queue) Depth(_ context.Context, stage model.Stage) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if stage != model.Fetch {
		return len(q.messages[stage]), nil
	}
	due, now := 0, time.Now()
	for _, t := range q.tickets {
		if !t.At.After(now) {
			due++
		}
	}
	return due, nil
}

// Receive takes up to limit of a stage's messages that are due, oldest first.
func (q *Queue) Receive(stage model.Stage, limit int) []model.Message {
	if stage == model.Fetch {
		return q.ticketsDue(time.Now(), limit)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	n := min(limit, len(q.messages[stage]))
	taken := q.messages[stage][:n:n]
	q.messages[stage] = q.messages[stage][n:]
	return taken
}

func (q *Queue) ticketsDue(by time.Time, limit int) []model.Message {
	q.mu.Lock()
	defer q.mu.Unlock()
	var taken []model.Message
	for len(taken) < limit && len(q.tickets) > 0 && !q.tickets[0].At.After(by) {
		m := q.tickets[0].Message
		q.remove(q.tickets[0])
		m.At, m.Routine = time.Time{}, false
		taken = append(taken, m)
	}
	return taken
}

func (q *Queue) remove(t *ticket) {
	heap.Remove(&q.tickets, t.index)
	delete(q.byHost, t.Host)
	if t.Routine {
		q.routine--
	}
}

// backlog is the number of segments that wait for a stage.
func (q *Queue) backlog() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := 0
	for _, messages := range q.messages {
		n += len(messages)
	}
	return n
}

// nextTicket returns when the first ticket is due, or the zero time, and whether any is routine.
func (q *Queue) nextTicket() (at time.Time, routine bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.tickets) == 0 {
		return time.Time{}, false
	}
	return q.tickets[0].At, q.routine > 0
}

// ticketHeap implements heap.Interface, earliest first.
type ticketHeap []*ticket

func (h *ticketHeap) Len() int           { return len(*h) }
func (h *ticketHeap) Less(i, j int) bool { return (*h)[i].At.Before((*h)[j].At) }

func (h *ticketHeap) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (h *ticketHeap) Push(x any) {
	t := x.(*ticket)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *ticketHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
