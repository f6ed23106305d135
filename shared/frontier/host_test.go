package frontier

import (
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

var (
	start   = time.Unix(1e9, 0)
	someRun = model.RunID{Source: "docs", Number: 1}
	policy  = Policy{Tuning: model.Tuning{Wait: 20 * time.Second, RetryWait: 3 * time.Second, Resend: time.Minute}}
)

func in(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }

// hostWithURLs returns a host at which someRun has ready URLs, and a delay of a second.
func hostWithURLs() (*Host, *Work) {
	h := &Host{Name: "a.localhost"}
	w := h.WorkFor(someRun)
	w.Ready[0], w.Delay = 5, time.Second
	return h, w
}

func TestSchedule(t *testing.T) {
	for _, c := range []struct {
		name    string
		change  func(*Host, *Work)
		state   HostState
		wakeAt  time.Time
		routine bool
	}{
		{"no URLs", func(_ *Host, w *Work) { w.Ready[0] = 0 }, Idle, time.Time{}, false},
		{"ready URLs", func(*Host, *Work) {}, Queued, in(60), false},
		{"a delay that a visit sleeps for", func(h *Host, _ *Work) {
			h.Politeness = Politeness{Last: start, Delay: 20 * time.Second}
		}, Queued, in(60), false},
		{"a longer delay", func(h *Host, _ *Work) {
			h.Politeness = Politeness{Last: start, Delay: 21 * time.Second}
		}, Parked, in(21), true},
		{"a longer Crawl-delay", func(h *Host, _ *Work) {
			h.Politeness = Politeness{Last: start, Delay: 21 * time.Second, Imposed: true}
		}, Parked, in(21), false},
		{"Retry-After", func(h *Host, _ *Work) { h.Politeness.QuietUntil = in(90) }, Parked, in(90), false},
		{"no turn in the domain", func(h *Host, _ *Work) { h.InLineUntil = in(90) }, Parked, in(90), true},
		{"a retry soon", func(_ *Host, w *Work) { w.Ready[0], w.RetryAt = 0, in(3) }, Queued, in(60), false},
		{"a retry later", func(_ *Host, w *Work) { w.Ready[0], w.RetryAt = 0, in(4) }, Parked, in(4), false},
		{"a retry and ready URLs", func(_ *Host, w *Work) { w.RetryAt = in(90) }, Queued, in(60), false},
		{"no pages to reserve", func(_ *Host, w *Work) { w.HoldUntil = in(10) }, Parked, in(10), false},
		{"closed, so that a visit makes no request", func(h *Host, w *Work) {
			h.Politeness.QuietUntil, w.Closed = in(90), model.HostDown
		}, Queued, in(60), false},
	} {
		h, w := hostWithURLs()
		c.change(h, w)
		h.Schedule(start, policy)
		if h.State != c.state || !h.WakeAt.Equal(c.wakeAt) {
			t.Errorf("%s: the host is %q until %s, want %q until %s", c.name, h.State, h.WakeAt, c.state, c.wakeAt)
		}
		ticket, ok := h.Ticket()
		if ok != (c.state != Idle) || ticket.At.IsZero() == (c.state == Parked) || ticket.Routine != c.routine {
			t.Errorf("%s: the ticket is %+v, and is sent: %t", c.name, ticket, ok)
		}
	}
}

func TestAnotherSourcesHostStaysParked(t *testing.T) {
	h, _ := hostWithURLs()
	h.Schedule(start, Policy{Tuning: policy.Tuning, Only: func(source string) bool { return source == "news" }})
	if h.State != Parked {
		t.Errorf("the host is %q", h.State)
	}
}

func TestAFullDelayFollowsACrashedVisit(t *testing.T) {
	h, w := hostWithURLs()
	w.Delay = time.Minute
	end := start.Add(time.Hour)
	h.Begin(Lease{ID: "visit", Run: someRun}, end)
	if h.State != Visiting || !h.WakeAt.Equal(end) || len(Tickets(h)) > 0 {
		t.Fatalf("during the visit the host is %+v", h)
	}
	h.Abandon(end, policy)
	if h.State != Parked || !h.WakeAt.Equal(end.Add(time.Minute)) || h.Lease != (Lease{}) {
		t.Errorf("after the crash the host is %+v", h)
	}
}

func TestRepeatedCrashesFindThePoisonURL(t *testing.T) {
	const poison = "http://a.localhost/poison"
	h, _ := hostWithURLs()
	search := &h.PoisonSearch
	crash := func(lease Lease) {
		h.Begin(lease, start)
		h.Abandon(start, policy)
	}
	want := func(after string, isolated int, url string) {
		t.Helper()
		if search.Left != isolated || search.PoisonURL() != url {
			t.Fatalf("after %s the search is %+v", after, *search)
		}
	}
	crash(Lease{Reserved: 5})
	search.Survived()
	crash(Lease{Reserved: 5})
	want("two crashes with a commit between them", 0, "")
	crash(Lease{Reserved: 5})
	want("two crashes in a row", 5, "")
	search.Survived()
	want("a harmless URL", 4, "")
	crash(Lease{Suspect: poison})
	crash(Lease{Suspect: poison})
	want("two crashes in isolation", 4, "")
	crash(Lease{Suspect: poison})
	want("the third", 4, poison)
	search.Survived()
	want("the commit that fails the URL", 0, "")
}

func TestSourcesShareAHostByPriority(t *testing.T) {
	h, early := hostWithURLs()
	for range 100 {
		early.Visited(0)
	}
	late := h.WorkFor(model.RunID{Source: "news", Number: 1})
	late.Ready[0], late.Delay = 5, 5*time.Second
	priority, visits := map[*Work]int{late: 2}, map[*Work]int{}
	for range 30 {
		w, _ := h.Next(start, policy)
		w.Visited(priority[w])
		visits[w]++
	}
	if visits[early] != 10 || visits[late] != 20 || h.SharedDelay() != late.Delay {
		t.Errorf("the sources got %d and %d visits, with a delay of %s", visits[early], visits[late], h.SharedDelay())
	}
}

func TestANewRunReplacesItsSourcesWork(t *testing.T) {
	h, _ := hostWithURLs()
	if w := h.WorkFor(model.RunID{Source: someRun.Source, Number: 2}); len(h.Work) != 1 || w.ReadyURLs() != 0 {
		t.Errorf("the host has %d entries, and the new run's is %+v", len(h.Work), w)
	}
}
