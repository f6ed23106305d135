package simulation

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

const recoveryTime = 5 * time.Minute

// waitingHosts returns the hosts whose tickets wait, oldest first.
func (p *platform) waitingHosts() (names []string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, q := range p.groups {
		names = append(names, model.Map(q.waiting, func(d *delivery) string { return d.Host })...)
	}
	return names
}

func (p *platform) loseTickets(names []string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, q := range p.groups {
		q.waiting = slices.DeleteFunc(q.waiting, func(d *delivery) bool { return slices.Contains(names, d.Host) })
		p.poll(q)
	}
}

// awaitTickets returns how long it takes until each queued host has a ticket, or is visited.
func (a *account) awaitTickets(names []string) time.Duration {
	began := time.Now()
	for ; len(names) > 0 && time.Since(began) < 4*recoveryTime; time.Sleep(5 * time.Second) {
		hosts, err := a.world.store.Hosts(a.world.t.Context(), names...)
		a.world.expect(err)
		hosts = slices.DeleteFunc(hosts, func(h *frontier.Host) bool {
			return h.State != frontier.Queued || h.WakeAt.After(began.Add(model.AWSTuning().Resend))
		})
		waiting := a.waitingHosts()
		names = slices.DeleteFunc(model.Map(hosts, func(h *frontier.Host) string { return h.Name }),
			func(name string) bool { return slices.Contains(waiting, name) })
	}
	return time.Since(began)
}

// The hosts keep fetch busy throughout, so the queue is never empty for long.
func TestLostTicketsAreSentAgainWithinFiveMinutes(t *testing.T) {
	t.Parallel()
	last := func(n int) func(*account, []string) {
		return func(a *account, waiting []string) { a.loseTickets(waiting[max(len(waiting)-n, 0):]) }
	}
	for _, c := range []struct {
		name          string
		hosts, groups int
		lose          func(a *account, waiting []string)
	}{
		{"one ticket", 40, 1, last(1)},
		{"a batch", 45, 1, last(10)},
		{"the oldest of a long queue", 120, 1, func(a *account, waiting []string) { a.loseTickets(waiting[:1]) }},
		{"a purge", 120, 1, (*account).loseTickets},
		{"removed host groups", 120, 4, func(a *account, _ []string) { a.regroup(1) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(sized(1, 6)) {
				simulate(t, seed, faults{}, newWeb(), func(w *world) {
					d := defaultStack()
					d.hostGroups, d.concurrency, w.settings.Delay = c.groups, 100, 15*time.Second
					a := w.deploy(d, newWideWeb(slices.Repeat([]int{1000}, c.hosts), 0))
					defer a.close()
					time.Sleep(7*time.Minute + time.Duration(seed)*11*time.Second)
					waiting := a.waitingHosts()
					c.lose(a, waiting)
					took := a.awaitTickets(waiting)
					t.Logf("%d tickets waited; all had one again after %s", len(waiting), took)
					if len(waiting) == 0 || took == 0 || took >= recoveryTime {
						t.Fail()
					}
				})
			}
		})
	}
}

// watchSweeps counts the hosts and segments that the sweep writes.
type watchSweeps struct {
	store.Tables
	written *atomic.Int64
}

func (t watchSweeps) PutEach(ctx context.Context, puts []store.Write) ([]bool, error) {
	for _, put := range puts {
		if put.MayBeDue() {
			t.written.Add(1)
		}
	}
	return t.Tables.PutEach(ctx, puts)
}

func TestWaitingHostsCostNoWrites(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, newWeb(), func(w *world) {
		hosts := sized(1000, 100_000)
		w.settings.Delay = 20 * time.Second
		a := w.deploy(defaultStack(), newWideWeb(slices.Repeat([]int{1000}, hosts), 0))
		const minutes = 15
		time.Sleep(minutes * time.Minute)
		waiting := a.waitingHosts()
		a.close()
		_, sweep := a.unbooked()
		distinct := slices.Compact(slices.Sorted(slices.Values(waiting)))
		t.Logf("%d tickets wait for %d hosts, and the sweeps have used %+v", len(waiting), len(distinct), sweep)
		if len(distinct) < hosts/4 || len(waiting)-len(distinct) > 5 || sweep.Writes > 5*minutes ||
			sweep.Reads > float64(10*hosts) {
			t.Fail()
		}
	})
}

func TestSegmentsThatWaitAreLeftAlone(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, newWeb(), func(w *world) {
		for i := range 60 {
			w.web.addSite(fmt.Sprint("site", i), 1, 0)
		}
		var written atomic.Int64
		c := w.newAWS()
		w.tune = func(p *process, b *stage.Backend) {
			// Each visit makes a segment, which takes parse most of a minute.
			b.Tuning.SegmentBytes = 1
			b.Parse = func(in extract.Input, o extract.Options) (*extract.Document, error) {
				time.Sleep(45 * time.Second)
				return extract.Parse(in, o)
			}
			if p.role == model.Schedule {
				b.Tables = watchSweeps{b.Tables, &written}
			}
		}
		began := time.Now()
		c.upload(source+".txt", w.web.seeds)
		c.finish()
		w.checkPromises()
		if written.Load() > 0 || time.Since(began) < 20*time.Minute {
			w.fatalf("in %s the sweep has written %d hosts and segments", time.Since(began), written.Load())
		}
	})
}

func TestTheHostsOfAKilledFetchGoOnWithinFiveMinutes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(3, 12)) {
		simulate(t, seed, faults{}, newWeb(), func(w *world) {
			for i := range 3 {
				w.web.addSite(fmt.Sprint("site", i), 15, 0)
			}
			c := w.newAWS()
			// The kill comes at different times between two sweeps.
			c.after(time.Duration(seed)*23*time.Second%time.Minute, func() { c.upload(source+".txt", w.web.seeds) })
			var victim *life
			var killed time.Time
			c.running.Go(func() {
				for ; victim == nil; time.Sleep(100 * time.Millisecond) {
					w.web.mu.Lock()
					if len(w.web.log) > 0 {
						victim, killed = w.web.log[0].by, time.Now()
						victim.die()
					}
					w.web.mu.Unlock()
				}
			})
			c.minute()
			c.finish()
			w.checkPromises()
			host := urls.Host(w.web.log[0].url)
			i := slices.IndexFunc(w.web.log, func(r *request) bool { return r.by != victim && urls.Host(r.url) == host })
			if took := w.web.log[i].start.Sub(killed); took >= recoveryTime {
				w.fatalf("%s was asked again %s after the kill", host, took)
			}
		})
	}
}
