package frontier

import (
	"testing"
	"time"
)

func TestBackoff(t *testing.T) {
	for _, c := range []struct {
		fault  Fault
		tries  int
		jitter float64
		want   time.Duration
	}{
		{Fault{Kind: Outage}, 1, 0, 2 * time.Second},
		{Fault{Kind: Outage}, 4, 0, 16 * time.Second},
		{Fault{Kind: Outage}, 4, 1, 8 * time.Second},
		{Fault{Kind: RateLimit}, 1, 0, 8 * time.Second},
		{Fault{Kind: QuotaSpent}, 1, 0, 18 * time.Second},
		{Fault{Kind: RateLimit, RetryAfter: 3 * time.Second}, 1, 0, 3 * time.Second},
		{Fault{Kind: Overload, RetryAfter: 1000 * time.Hour}, 1, 1, MaxQuiet},
	} {
		if got := c.fault.Backoff(c.tries, c.jitter); got != c.want {
			t.Errorf("%+v: the backoff is %s", c, got)
		}
	}
}

func TestFailingHostIsBackedOffAndThenClosed(t *testing.T) {
	now := time.Unix(1e9, 0)
	for kind, want := range map[FaultKind]struct {
		closedAt int
		longest  time.Duration
	}{Outage: {17, 1024 * time.Second}, ServerError: {100, 8 * time.Second}} {
		var p Politeness
		n := 1
		for ; !p.Failed(Fault{Kind: kind}, 0, now, 0) && n < 1000; n++ {
			if quiet := p.NotBefore().After(now); quiet != (n >= 5) {
				t.Errorf("kind %d: after %d failures, quiet is %t", kind, n, quiet)
			}
		}
		if longest := p.NotBefore().Sub(now); n != want.closedAt || longest != want.longest {
			t.Errorf("kind %d: closed after %d failures, with waits of up to %s", kind, n, longest)
		}
	}
}

func TestOneFailingPageDoesNotSlowItsHost(t *testing.T) {
	var p Politeness
	now := time.Unix(1e9, 0)
	for tries := range MaxTries {
		if p.Failed(Fault{Kind: Outage}, tries, now, 0) || p.NotBefore().After(now) {
			t.Fatalf("after try %d the host is %+v", tries+1, p)
		}
	}
}

func TestPenaltiesAreBoundedAndFade(t *testing.T) {
	var limited, blocked Politeness
	for range 10 {
		limited.Failed(Fault{Kind: RateLimit}, 0, time.Unix(1e9, 0), 0)
		blocked.Blocked("HTTP 403", time.Second)
	}
	if limited.Gap(time.Second) != 30*time.Second || blocked.Gap(time.Second) != 4*time.Second {
		t.Errorf("the gaps are %s and %s", limited.Gap(time.Second), blocked.Gap(time.Second))
	}
	for range 30 {
		limited.Answered(time.Millisecond)
	}
	if gap := limited.Gap(0); gap != 0 {
		t.Errorf("after 30 responses the gap is still %s", gap)
	}
}
