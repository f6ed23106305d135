package fetch

import (
	"context"
	"fmt"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/urls"
)

// step deals with the next URL, or with the robots.txt that it waits for. It reports false if it cannot now.
func (v *visit) step(ctx, writes context.Context) (bool, error) {
	if v.closed != "" || v.inFlight >= v.gate.parallel() || v.full() || (v.lease.Suspect != "" && v.popped) {
		return false, nil
	}
	if err := v.queue.refill(); err != nil {
		return false, err
	}
	e, lane, ok := v.queue.peek(v.env.Now(), v.counts.Pages+v.inFlight < v.lease.Reserved)
	if !ok || (v.inFlight > 0 && e.Due.After(v.env.Now())) || !v.gate.sleepUntil(ctx, e.Due, v.env.Tuning.RetryWait) {
		return false, nil
	}
	switch listing := e.Listing && !e.Seed && !e.Guess; {
	case listing && v.freeListings <= 0:
		v.queue.pop(lane)
		model.Tally(&v.counts.Left, model.TooManyListings, 1)
		return true, nil
	case listing && v.counts.Listings+v.inFlight >= min(v.freeListings, max(v.lease.Reserved, 1)):
		// Visits do not reserve listings. This limit keeps concurrent visits from overrunning the run's share of them
		// by more than max_pages.
		return false, nil
	}
	pattern, err := v.traps.cuts(writes, v, e)
	if err != nil {
		return false, err
	}
	result, refused := v.forbidden(e)
	if pattern != "" && !refused {
		result, refused = trapResult(pattern), true
		v.counts.CountTrap(pattern, 1)
	}
	if e.Probe && !refused {
		result, refused = v.prober.givesUp()
	}
	var o *origin
	var keys []seeds.Key
	if !refused {
		if keys, err = v.env.Store.URLKeys(writes, v.plan.ID.Source, e.URL, v.keys); err != nil {
			return false, err
		}
		if o, err = v.robots.origin(writes, urls.Origin(e.URL)); err != nil {
			return false, err
		}
		switch unread := o.State == frontier.RobotsUnread; {
		case unread && e.Probe && o.Tries < probeTries:
			return v.prober.askRobots(ctx, writes, o)
		case unread && !e.Probe && !o.RetryAt.After(v.env.Now()):
			return v.robots.askRobots(ctx, writes, o)
		}
		if result, refused = o.refuse(e.URL); refused && e.Probe {
			result = probeResult(result, o.Status)
		}
	}
	if !refused {
		v.gate.obey(o)
		if v.inFlight >= v.gate.parallel() || !v.gate.awaitTurn(ctx) {
			return false, nil
		}
	}
	v.queue.pop(lane)
	v.popped = true
	if refused {
		if result.Outcome == model.Pending && !e.Guess {
			v.queue.putBack(e, o.RetryAt)
		}
		result.FetchedAt = v.env.Now().UTC()
		v.record(e, model.Page{Link: e.Link, Result: result}, false)
		return true, nil
	}
	v.inFlight++
	v.traps.asked(e)
	request := v.call(e.URL, o, keys)
	go func() { v.replies <- v.requester.fetchAndTrim(ctx, e, request) }()
	return true, nil
}

// tight reports whether others may be waiting for the memory or the disk that the visit holds.
func (v *visit) tight() bool {
	return (v.bytes > 0 && v.env.Budget.Tight()) || (len(v.spilled) > 0 && v.shift.disk.Tight())
}

// full reports whether the visit should commit what it holds before it asks for more.
func (v *visit) full() bool {
	return v.bytes >= v.env.Tuning.VisitBytes || v.tight() || v.traps.suspects >= maxSuspects
}

// forbidden returns the result for a URL that is on the deny list, or is a poison URL.
func (v *visit) forbidden(e frontier.Entry) (model.Result, bool) {
	if prefix, denied := v.host.Denies(urls.PathQuery(e.URL)); denied {
		return model.Result{Unasked: true}.Skip(model.RuleDenied, prefix+" is on the deny list"), true
	}
	if e.URL == v.host.PoisonSearch.PoisonURL() {
		return model.Result{
			Outcome: model.Failed, Reason: fmt.Sprintf("fetch: the URL killed its visit %d times", frontier.MaxCrashes),
		}, true
	}
	return model.Result{}, false
}

// call prepares a request on the visit's own goroutine, so that ask reads nothing that changes.
func (v *visit) call(url string, o *origin, keys []seeds.Key) call {
	if v.requester.fallback {
		keys = nil // the proxy never sees a secret
	}
	memory := v.env.Budget.Claim()
	v.claims = append(v.claims, memory)
	private := o.seeded && v.requester.network.TrustSeeds && !model.IsJob(v.plan.ID.Source)
	request := httpclient.Request{URL: url, Keys: keys, Secrets: o.seeded, Private: private, Jar: v.jar}
	if v.prober.alone && !o.seeded {
		request.Timeout = probeTimeout
	}
	return call{
		Request: request, gap: v.gate.politeness.Delay, robots: o.text, memory: memory,
	}
}
