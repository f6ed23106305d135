package fetch

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

// gate decides when a visit may start its next request: after the host's delay, within the visit's
// time and its turn in the domain, and while the run has requests left.
type gate struct {
	env                *stage.Env
	perHost, perDomain int
	// counts points to the visit's counts. fallback is set if its requests go through fallback_proxy.
	counts   *model.Counts
	fallback bool

	politeness frontier.Politeness
	// delay is the longest of the sources' delays and the Crawl-delays so far. imposed marks a Crawl-delay.
	delay   time.Duration
	imposed bool
	// until is when the visit stops starting requests. It applies only once asked is set, by the first request.
	until time.Time
	asked bool
	// first is when that request started.
	first time.Time
	// turnFrom and turnUntil bound the starts of its requests, if it has booked a turn in its domain.
	turnFrom, turnUntil time.Time
	// requests is how many it may make. day is set if they are reserved from that day's quota.
	requests int
	day      time.Time
}

// parallel is how many requests the host may have at once.
func (g *gate) parallel() int {
	if g.politeness.Gap(g.delay) > 0 {
		return 1
	}
	return g.perHost
}

// obey applies an origin's Crawl-delay, which also counts from the request that came before.
func (g *gate) obey(o *origin) {
	if delay := min(o.rules.Delay(), frontier.MaxQuiet); delay > g.delay {
		g.delay, g.imposed, g.politeness.Imposed = delay, true, true
	}
	g.politeness.Delay = max(g.politeness.Delay, g.delay)
}

// awaitTurn waits until the next request may start, and counts it. It reports false if that is too late for this
// visit.
func (g *gate) awaitTurn(ctx context.Context) bool {
	g.politeness.Delay = max(g.politeness.Delay, g.delay)
	patience := g.env.Tuning.Wait
	if !g.asked {
		patience += g.env.Tuning.Skew
	} else if g.env.Now().After(g.until) {
		return false
	}
	at := g.politeness.NotBefore()
	if g.turnFrom.After(at) {
		at = g.turnFrom
	}
	if g.spent() || (g.asked && !g.inTurn(at)) {
		return false
	}
	slept := g.sleepUntil(ctx, at, patience)
	if !slept || g.spent() || !g.inTurn(g.env.Now()) {
		return false
	}
	if !g.asked {
		g.asked, g.first = true, g.env.Now()
	}
	g.countRequest()
	return true
}

// spent reports whether the visit has no request left. Requests from a day's quota expire with that day.
func (g *gate) spent() bool {
	return g.counts.Requests >= g.requests || (!g.day.IsZero() && !g.env.Now().Before(g.day.AddDate(0, 0, 1)))
}

func (g *gate) countRequest() {
	g.counts.Requests++
	if g.fallback {
		g.counts.Fallback++
	}
}

// sleepUntil waits until t. It reports false if t is more than patience away or past the visit's end, or ctx ends.
func (g *gate) sleepUntil(ctx context.Context, t time.Time, patience time.Duration) bool {
	wait := t.Sub(g.env.Now())
	return wait <= 0 || (wait <= patience && (!g.asked || !t.After(g.until)) && model.Sleep(ctx, wait) == nil)
}
