package simulation

import (
	"context"
	"hash/crc32"
	"slices"
	"strconv"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// fifoCalls is a FIFO queue's rate without high-throughput mode, which the stack turns on.
const fifoCalls = 300

// hostGroup is one FIFO queue with its event source mapping.
type hostGroup struct {
	calls resource
	// order lists the hosts that have tickets waiting, and out those whose tickets a function has.
	order   []string
	waiting map[string][]model.Message
	out     map[string]bool
	running int
}

// regroup changes the number of host groups. A queue that is removed loses its tickets, and one that stays keeps the
// tickets of hosts that now hash elsewhere.
func (a *account) regroup(n int) {
	a.lock.Lock()
	defer a.lock.Unlock()
	kept := min(n, len(a.groups))
	for _, g := range a.groups[kept:] {
		a.dropped += len(g.order)
	}
	a.groups = a.groups[:kept]
	for i := len(a.groups); i < n; i++ {
		calls := resource{"calls of one FIFO queue", strconv.Itoa(i), fifoCalls}
		g := &hostGroup{calls: calls, waiting: map[string][]model.Message{}, out: map[string]bool{}}
		a.groups = append(a.groups, g)
	}
}

// Send implements store.Queue.
func (a *account) Send(_ context.Context, messages []model.Message) error {
	time.Sleep(a.about(sendLatency))
	tickets := map[*hostGroup][]model.Message{}
	a.lock.Lock()
	for _, m := range messages {
		if m.Stage != model.Fetch {
			a.messages = append(a.messages, m)
		} else if m.At.IsZero() {
			g := a.groups[crc32.ChecksumIEEE([]byte(m.Host))%uint32(len(a.groups))]
			tickets[g] = append(tickets[g], m)
		}
	}
	a.lock.Unlock()
	defer a.poll()
	for g, all := range tickets {
		for batch := range slices.Chunk(all, 10) {
			if err := a.retry(a.sdkPause, demand{g.calls, 1}); err != nil {
				return err
			}
			a.lock.Lock()
			g.add(batch)
			a.lock.Unlock()
		}
	}
	return nil
}

func (g *hostGroup) add(tickets []model.Message) {
	for _, m := range tickets {
		if g.waiting[m.Host] == nil {
			g.order = append(g.order, m.Host)
		}
		g.waiting[m.Host] = append(g.waiting[m.Host], m)
	}
}

// receive skips the hosts whose tickets a function has. Like SQS, it fills a batch from as few hosts as it can.
func (g *hostGroup) receive(limit int) (batch []model.Message) {
	g.order = slices.DeleteFunc(g.order, func(host string) bool {
		if len(batch) == limit || g.out[host] {
			return false
		}
		all := g.waiting[host]
		n := min(len(all), limit-len(batch))
		batch, g.out[host], g.waiting[host] = append(batch, all[:n]...), true, all[n:]
		if n == len(all) {
			delete(g.waiting, host)
		}
		return n == len(all)
	})
	return batch
}

// poll starts a function for whatever waits, as far as the account's and the mappings' concurrency allow.
func (a *account) poll() {
	a.lock.Lock()
	defer a.lock.Unlock()
	free := func() bool { return !a.closed && a.busy < accountConcurrency }
	for ; len(a.messages) > 0 && free(); a.messages = a.messages[1:] {
		m := a.messages[0]
		// A failed message's visibility timeout is so long that the sweep comes first.
		a.start(m.Stage, func(ctx context.Context, f *lambda) error { return f.handle(ctx, m) })
	}
	for i, g := range a.groups {
		for free() && g.running < (a.fetchConcurrency+len(a.groups)-1-i)/len(a.groups) {
			batch := g.receive(a.batchSize)
			if len(batch) == 0 {
				break
			}
			g.running, a.tickets, a.batches = g.running+1, a.tickets+len(batch), a.batches+1
			a.start(model.Fetch, func(ctx context.Context, f *lambda) error { return a.deliver(ctx, f, g, batch) })
		}
	}
}

// deliver gives a batch to fetch. If that fails, the tickets come back after half a minute.
func (a *account) deliver(ctx context.Context, f *lambda, g *hostGroup, batch []model.Message) error {
	// The receive and the delete.
	err := a.retry(a.sdkPause, demand{g.calls, 2})
	if err == nil {
		err = f.fetch(ctx, batch)
	}
	release := func(again []model.Message) {
		a.lock.Lock()
		defer a.lock.Unlock()
		for _, m := range batch {
			delete(g.out, m.Host)
		}
		g.add(again)
	}
	if err == nil {
		release(nil)
	} else {
		a.running.Go(func() {
			time.Sleep(30 * time.Second)
			release(batch)
			a.poll()
		})
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	g.running--
	return err
}
