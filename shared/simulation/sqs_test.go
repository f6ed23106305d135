package simulation

import (
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

const deduplicationWindow = 5 * time.Minute

// delivery is a message in a queue.
type delivery struct {
	model.Message
	receives int
}

// sqsQueue is one queue with its event source mapping. Fetch's queues are FIFO, with the host as the message group.
type sqsQueue struct {
	// Concurrency is this mapping's own.
	model.Function
	waiting []*delivery
	depths  depths
	// inFlight holds the messages that have been received, and neither deleted nor shown again.
	inFlight map[*delivery]bool
	// held counts each host's tickets in flight, which hold back its others.
	held map[string]int
	// sent holds when each deduplication ID was last accepted.
	sent map[model.Message]time.Time
	// running counts the mapping's invocations. idle is when it last had none, and no backlog.
	running int
	idle    time.Time
}

func newQueue(f model.Function) *sqsQueue {
	return &sqsQueue{
		Function: f, inFlight: map[*delivery]bool{}, held: map[string]int{}, sent: map[model.Message]time.Time{},
	}
}

func (q *sqsQueue) fifo() bool { return q.Stage == model.Fetch }

// isRepeat records a message's deduplication ID, and reports whether the queue drops the message for it.
func (q *sqsQueue) isRepeat(m model.Message) bool {
	if !q.fifo() {
		return false
	}
	id := model.Message{Host: m.Host, Version: m.Version}
	if time.Since(q.sent[id]) < deduplicationWindow {
		return true
	}
	q.sent[id] = time.Now()
	return false
}

// hasRoom reports whether the mapping may start an invocation. It begins with five, and adds five a second.
func (q *sqsQueue) hasRoom() bool {
	if q.running == 0 && len(q.waiting) <= 1 {
		q.idle = time.Now()
	}
	return q.running < min(q.Concurrency, 5+5*int(time.Since(q.idle).Seconds()))
}

// receive takes what waits now, up to a batch. Like SQS, it fills a batch from as few hosts as it can.
func (q *sqsQueue) receive() (batch []*delivery) {
	limit := 1
	if q.fifo() {
		limit = ticketBatch
	}
	for _, first := range q.waiting {
		if len(batch) == limit {
			break
		}
		if q.fifo() && q.held[first.Host] > 0 {
			continue
		}
		for _, d := range q.waiting {
			if len(batch) < limit && d.Host == first.Host {
				d.receives++
				q.held[d.Host]++
				batch, q.inFlight[d] = append(batch, d), true
			}
		}
	}
	if len(batch) > 0 {
		q.waiting = slices.DeleteFunc(q.waiting, func(d *delivery) bool { return q.inFlight[d] })
	}
	return batch
}

// remove deletes received messages, and returns those that a purge has not already deleted.
func (q *sqsQueue) remove(batch []*delivery) (removed []*delivery) {
	for _, d := range batch {
		if q.inFlight[d] {
			delete(q.inFlight, d)
			q.held[d.Host]--
			removed = append(removed, d)
		}
	}
	return removed
}

// show puts received messages back at the front, and returns how many go to the dead letters instead.
func (q *sqsQueue) show(batch []*delivery) (dead int) {
	batch = q.remove(batch)
	all := len(batch)
	batch = slices.DeleteFunc(batch, func(d *delivery) bool { return d.receives == maxReceives })
	q.waiting = append(batch, q.waiting...)
	return all - len(batch)
}

func (q *sqsQueue) purge() {
	q.waiting = nil
	q.depths.note(0)
	clear(q.inFlight)
	clear(q.held)
}
