package simulation

import (
	"errors"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/fetch"
)

// errKilled ends an invocation that crashed or timed out, and so could not report on its batch.
var errKilled = errors.New("the function was killed")

// platform is SQS and Lambda. It decides which messages reach which function and when, and execute does the rest.
type platform struct {
	deployment
	// execute runs a function to its end. The batch of the schedule function is empty.
	execute func(f model.Function, batch []model.Message) error
	// crowded, if set, reports whether someone else's functions take all of the account's room just now.
	crowded func(model.Stage) bool
	running sync.WaitGroup

	lock sync.Mutex
	// queues has one for each stage but fetch, whose queues are groups.
	queues, groups []*sqsQueue
	// former is a ticket queue that no host hashes to, as after a change of the host groups.
	former *sqsQueue
	busy   int
	closed bool
	tally
}

// tally is what a platform has counted.
type tally struct {
	// mostBusy is the most functions that ran at once. throttled counts the invocations that the account refused.
	mostBusy, throttled int
	// tickets and batches are those that fetch was given.
	tickets, batches int
	// dropped counts the tickets that were deleted with their queue.
	dropped, deadLetters int
}

func newPlatform(d deployment, execute func(model.Function, []model.Message) error) *platform {
	p := &platform{deployment: d, execute: execute, former: newQueue(*d.function(model.Fetch))}
	for _, f := range d.functions {
		if f.Stage != model.Fetch && f.Stage != model.Schedule {
			p.queues = append(p.queues, newQueue(f))
		}
	}
	p.regroup(d.hostGroups)
	return p
}

// regroup changes the number of host groups. A queue that is removed loses its tickets, and one that stays keeps the
// tickets of hosts that now hash elsewhere.
func (p *platform) regroup(n int) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for len(p.groups) < n {
		p.groups = append(p.groups, newQueue(*p.function(model.Fetch)))
	}
	for i, q := range p.groups {
		q.Concurrency = max((p.function(model.Fetch).Concurrency+n-1-i)/n, 2)
		if i >= n {
			p.dropped += len(q.waiting)
			q.purge()
		}
	}
	p.groups = p.groups[:n]
}

// queueOf returns the queue that a message is sent to. The caller holds the lock.
func (p *platform) queueOf(m model.Message) *sqsQueue {
	if m.Stage == model.Fetch {
		return p.groups[crc32.ChecksumIEEE([]byte(m.Host))%uint32(len(p.groups))]
	}
	return p.queues[slices.IndexFunc(p.queues, func(q *sqsQueue) bool { return q.Stage == m.Stage })]
}

// enqueue adds the messages one by one, and a mapping with room takes each at once. So a batch fills only from a
// backlog. A parked host's ticket is dropped, as the adapter drops it.
func (p *platform) enqueue(messages ...model.Message) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, m := range messages {
		if q := p.queueOf(m); m.At.IsZero() && !q.isRepeat(m) {
			q.waiting = append(q.waiting, &delivery{Message: m})
			p.poll(q)
		}
	}
}

// repeat delivers a message a second time. A ticket comes by another queue, so only its host's lease keeps two visits
// apart.
func (p *platform) repeat(m model.Message) {
	p.lock.Lock()
	defer p.lock.Unlock()
	q := p.queueOf(m)
	if q.fifo() {
		q = p.former
	}
	q.waiting = append(q.waiting, &delivery{Message: m})
	p.poll(q)
}

// allQueues returns the queues in a fixed order. The caller holds the lock.
func (p *platform) allQueues() []*sqsQueue {
	return append(slices.Concat(p.queues, p.groups), p.former)
}

// poll gives a queue's messages to its function. A mapping does not know the account's limit, so it receives a batch
// first. If that is throttled, it stays in flight until its visibility timeout ends. The caller holds the lock.
func (p *platform) poll(q *sqsQueue) {
	defer func() { q.depths.note(len(q.waiting)) }()
	for !p.closed && q.hasRoom() {
		batch := q.receive()
		if len(batch) == 0 {
			return
		}
		if !p.admit(q.Stage) {
			p.showAfter(q.Visibility(), q, batch)
			continue
		}
		q.running++
		if q.fifo() {
			p.tickets, p.batches = p.tickets+len(batch), p.batches+1
		}
		f := q.Function
		p.running.Go(func() { p.deliver(f, q, batch) })
	}
}

// admit takes one of the account's places for a function. The caller holds the lock.
func (p *platform) admit(role model.Stage) bool {
	if p.busy == p.concurrency || (p.crowded != nil && p.crowded(role)) {
		p.throttled++
		return false
	}
	p.busy++
	p.mostBusy = max(p.mostBusy, p.busy)
	return true
}

func (p *platform) deliver(f model.Function, q *sqsQueue, batch []*delivery) {
	visible := time.Now().Add(f.Visibility())
	messages := make([]model.Message, len(batch))
	for i, d := range batch {
		messages[i] = d.Message
	}
	err := p.execute(f, messages)

	p.lock.Lock()
	defer p.lock.Unlock()
	switch {
	case err == nil:
		q.remove(batch)
	case q.fifo() && !errors.Is(err, errKilled):
		failed := func(d *delivery) bool { return fetch.FailureOf(d.Host, err) != nil }
		q.remove(slices.DeleteFunc(slices.Clone(batch), failed))
		p.showAfter(ticketRetry, q, batch)
	default:
		p.showAfter(time.Until(visible), q, batch)
	}
	p.busy--
	q.running--
	p.poll(q)
}

func (p *platform) showAfter(wait time.Duration, q *sqsQueue, batch []*delivery) {
	time.AfterFunc(wait, func() {
		p.lock.Lock()
		defer p.lock.Unlock()
		p.deadLetters += q.show(batch)
		p.poll(q)
	})
}

// schedule invokes the schedule function as EventBridge does. Lambda tries a throttled event again, ever later.
func (p *platform) schedule() {
	p.running.Go(func() {
		for wait := time.Second; ; wait = min(2*wait, 5*time.Minute) {
			p.lock.Lock()
			closed := p.closed
			admitted := !closed && p.admit(model.Schedule)
			p.lock.Unlock()
			if closed {
				return
			}
			if admitted {
				break
			}
			time.Sleep(wait)
		}
		_ = p.execute(*p.function(model.Schedule), nil) // The next sweep does what this one could not.
		p.lock.Lock()
		defer p.lock.Unlock()
		p.busy--
	})
}

// stop starts no more functions, and waits for those that run.
func (p *platform) stop() {
	p.lock.Lock()
	p.closed = true
	p.lock.Unlock()
	p.running.Wait()
}
