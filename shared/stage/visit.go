package stage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/urls"
)

// visit is one exclusive stay at a host. One goroutine runs it; requests report back over replies.
type visit struct {
	*Stages
	plan *plan
	// host is the record as the visit found it, and is only read.
	host         *frontier.Host
	poisonSearch frontier.PoisonSearch
	lease        frontier.Lease
	leaseEnd     time.Time
	// until is when the visit stops starting requests, once it has made one.
	until time.Time
	// turnFrom and turnUntil bound the starts of its requests, if it has booked a turn in its domain.
	turnFrom, turnUntil time.Time
	// freeListings is how many more sitemaps and feeds the run may read here.
	freeListings int
	// requests is how many it may make. day is set if they are reserved from that day's quota.
	requests int
	day      time.Time
	// fallback is set if it asks through fallback_proxy, and blocks is how many blocked pages it has taken note of.
	fallback bool
	blocks   int
	// denials is the whole deny list, which only a browser needs.
	denials []string

	agenda     agenda
	politeness frontier.Politeness
	// delay is the longest of the sources' delays and the Crawl-delays met.
	delay   time.Duration
	imposed bool
	closed  string
	origins map[string]*origin
	jar     *httpclient.Jar
	// keys is some of the keys that the source's seeds have for the host. Any answer may repeat them.
	keys []seeds.Key

	replies chan reply
	flying  int
	// asked is set once a request has gone out, and popped once a URL has been dealt with.
	asked, popped bool

	pages []model.Page
	// bodies is for the handover.
	bodies map[string][]byte
	// waiting finds the page of a URL that is not settled yet, which a later try replaces.
	waiting map[string]int
	bytes   int
	counts  model.Counts
	// claims holds the memory of each request's answer until the commit.
	claims []*budget.Claim
}

func (s *Stages) newVisit(p *plan, h *frontier.Host, work *frontier.Work, now time.Time) *visit {
	// A host that has given its pages still gives the assets that they need, which may be found later.
	closed := work.Closed
	if closed == "" && work.Pages >= p.MaxPagesPerHost && work.Ready[frontier.AssetLane] == 0 {
		closed = model.HostFull
	}
	return &visit{
		Stages: s, plan: p, host: h, poisonSearch: h.PoisonSearch, fallback: work.Fallback, blocks: work.Blocks,
		lease: frontier.Lease{ID: s.newID(), Run: p.id}, leaseEnd: now.Add(s.tuning.Lease), until: now.Add(s.tuning.Visit),
		politeness: h.Politeness, delay: h.SharedDelay(), closed: closed,
		origins: map[string]*origin{}, waiting: map[string]int{}, bodies: map[string][]byte{}, replies: make(chan reply),
	}
}

// run works through the agenda until it is done, the time is spent or ctx ends. Writes use their
// own context, since they must outlast the requests. After an error the visit can still be committed.
func (v *visit) run(ctx, writes context.Context) error {
	v.politeness.Adopt(v.now(), v.tuning.Skew)
	for range min(v.blocks, 3) {
		v.politeness.Blocked("a blocked page", v.delay)
		v.politeness.Delay = max(v.politeness.Delay, v.politeness.Penalty)
	}
	var err error
	if v.closed == "" {
		err = v.work(ctx, writes)
	}
	if v.closed != "" {
		model.Tally(&v.counts.Left, v.closed, v.agenda.discard())
	}
	v.agenda.count(&v.counts)
	return err
}

func (v *visit) work(ctx, writes context.Context) error {
	source := v.plan.id.Source
	cookies, err := v.store.Cookies(writes, source, v.host.Name)
	if err != nil {
		return err
	}
	v.jar = httpclient.LoadJar(cookies)
	if v.keys, err = v.store.SiteKeys(writes, source, "http://"+v.host.Name+"/"); err != nil {
		return err
	}
	if v.plan.Render != config.RenderNever {
		denials, err := v.store.Denials(writes)
		if err != nil {
			return err
		}
		for _, d := range denials {
			v.denials = append(v.denials, d.Prefix)
		}
	}
	for {
		moved := false
		if err == nil && ctx.Err() == nil {
			moved, err = v.step(ctx, writes)
		}
		if moved {
			continue
		}
		if v.flying == 0 {
			break
		}
		v.settle(<-v.replies)
		v.flying--
	}
	if cookies, changed := v.jar.Save(); changed {
		err = errors.Join(err, v.store.SaveCookies(writes, source, v.host.Name, cookies, v.now()))
	}
	return err
}

// step deals with the next URL, or with the robots.txt that it waits for. It reports false if it cannot now.
func (v *visit) step(ctx, writes context.Context) (bool, error) {
	if v.closed != "" || v.flying >= v.parallel() || v.full() || (v.lease.Suspect != "" && v.popped) {
		return false, nil
	}
	if err := v.agenda.refill(); err != nil {
		return false, err
	}
	e, lane, ok := v.agenda.peek(v.now(), v.counts.Pages+v.flying < v.lease.Reserved)
	if !ok || (v.flying > 0 && e.Due.After(v.now())) || !v.sleepUntil(ctx, e.Due, v.tuning.RetryWait) {
		return false, nil
	}
	switch listing := e.Listing && !e.Seed; {
	case listing && v.freeListings <= 0:
		v.agenda.pop(lane)
		model.Tally(&v.counts.Left, model.TooManyListings, 1)
		return true, nil
	case listing && v.counts.Listings+v.flying >= min(v.freeListings, max(v.lease.Reserved, 1)):
		// Visits reserve no listings. With this limit, those that run at once overrun the bound by max_pages at most.
		return false, nil
	}
	result, refused := v.forbidden(e)
	var o *origin
	var keys []seeds.Key
	if !refused {
		var err error
		if keys, err = v.store.URLKeys(writes, v.plan.id.Source, e.URL, v.keys); err != nil {
			return false, err
		}
		if o, err = v.origin(writes, urls.Origin(e.URL)); err != nil {
			return false, err
		}
		if o.State == frontier.RobotsUnread && !o.RetryAt.After(v.now()) {
			return v.askRobots(ctx, writes, o)
		}
		result, refused = o.refuse(e.URL)
	}
	if !refused {
		if v.obey(o); v.flying >= v.parallel() || !v.awaitTurn(ctx) {
			return false, nil
		}
	}
	v.agenda.pop(lane)
	if v.popped = true; refused {
		if result.Outcome == model.Pending {
			v.agenda.putBack(e, o.RetryAt)
		}
		result.FetchedAt = v.now().UTC()
		v.record(e, model.Page{Link: e.Link, Result: result}, false)
		return true, nil
	}
	v.flying++
	request := v.call(e.URL, o, keys)
	go func() {
		r := v.fetchPage(ctx, e, request)
		request.memory.Keep(footprint(&r.page) + cap(r.body))
		v.replies <- r
	}()
	return true, nil
}

// full reports whether the visit should commit what it holds before it asks for more.
func (v *visit) full() bool {
	return v.bytes >= v.tuning.VisitBytes || (v.bytes > 0 && v.budget.Tight())
}

// forbidden returns the answer for a URL that is on the deny list, or that kills its visits.
func (v *visit) forbidden(e frontier.Entry) (model.Result, bool) {
	if prefix, denied := v.host.Denies(urls.PathQuery(e.URL)); denied {
		return skipped(model.Result{Unasked: true}, model.RuleDenied, prefix+" is on the deny list"), true
	}
	if e.URL == v.poisonSearch.PoisonURL() {
		return model.Result{Outcome: model.Failed, Reason: fmt.Sprintf("fetch: the URL killed its visit %d times", frontier.MaxCrashes)}, true
	}
	return model.Result{}, false
}

// parallel is how many requests the host may have at once.
func (v *visit) parallel() int {
	if v.politeness.Gap(v.delay) > 0 {
		return 1
	}
	return v.plan.PerHost
}

// obey takes on an origin's Crawl-delay, which also holds for the request that came before.
func (v *visit) obey(o *origin) {
	if delay := min(o.rules.Delay(), frontier.MaxQuiet); delay > v.delay {
		v.delay, v.imposed, v.politeness.Imposed = delay, true, true
	}
	v.politeness.Delay = max(v.politeness.Delay, v.delay)
}

// awaitTurn waits until the host may be asked, and reports false if that is too far off for this visit.
func (v *visit) awaitTurn(ctx context.Context) bool {
	v.politeness.Delay = max(v.politeness.Delay, v.delay)
	patience := v.tuning.Wait
	if !v.asked {
		patience += v.tuning.Skew
	} else if v.now().After(v.until) {
		return false
	}
	at := v.politeness.NotBefore()
	if v.turnFrom.After(at) {
		at = v.turnFrom
	}
	if v.spent() || (v.asked && !v.inTurn(at)) || !v.sleepUntil(ctx, at, patience) || v.spent() || !v.inTurn(v.now()) {
		return false
	}
	v.asked = true
	v.countRequest()
	return true
}

// spent reports whether the visit has no request left. Those from a day's quota lapse at its end.
func (v *visit) spent() bool {
	return v.counts.Requests >= v.requests || (!v.day.IsZero() && !v.now().Before(v.day.AddDate(0, 0, 1)))
}

func (v *visit) countRequest() {
	if v.counts.Requests++; v.fallback {
		v.counts.Fallback++
	}
}

func (v *visit) sleepUntil(ctx context.Context, t time.Time, patience time.Duration) bool {
	wait := t.Sub(v.now())
	return wait <= 0 || (wait <= patience && (!v.asked || !t.After(v.until)) && model.Sleep(ctx, wait) == nil)
}
