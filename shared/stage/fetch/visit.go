package fetch

import (
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
)

// visit is the work done under one lease of a host. One goroutine runs it. Each request runs in a goroutine of its
// own, and sends its result on replies.
type visit struct {
	env   *stage.Env
	shift *shift
	plan  *plan
	// host is the record as the visit found it, and is only read.
	host  *frontier.Host
	lease frontier.Lease
	// resumed is set if the shift has kept the host since an earlier visit, and chained if other visits went on then.
	resumed, chained bool
	// kept is set if the shift keeps the host after this visit.
	kept *keptHost

	queue     hostQueue
	gate      *gate
	robots    *robotsFetcher
	requester *requester
	traps     trapWatch
	prober    prober
	// closed says why the host gets no more requests in this run, if it does not.
	closed string
	// freeListings is how many more sitemaps and feeds the run may read here.
	freeListings int
	// blocks is how many blocked pages parse had found here when the visit began.
	blocks int
	jar    *httpclient.Jar
	// crashedWithCookies is set if the last visit crashed, and may have saved the cookies that this one is given again.
	crashedWithCookies bool
	// keys holds some of the secrets in the source's seed URLs for this host. Any response may repeat them.
	keys []seeds.Key

	replies  chan reply
	inFlight int
	// popped is set once a URL has been taken from the queue.
	popped bool

	pages []model.Page
	// spilled holds the records that are not in pages, by URL.
	spilled map[string]*spill
	// bodies is for the handoff to parse.
	bodies map[string][]byte
	// unsettled has the index in pages of each URL that waits for a retry, whose result replaces it.
	unsettled map[string]int
	bytes     int
	counts    model.Counts
	// claims holds the memory of each response until the commit.
	claims    []*budget.Claim
	committed bool
	// err is what went wrong in the visit or its commit.
	err error
}

func (s *shift) newVisit(p *plan, h *frontier.Host, work *frontier.Work, now time.Time) *visit {
	// A host that has reached max_pages_per_host stays open for its pages' assets, which may be found later.
	closed := work.Closed
	if closed == "" && work.Pages >= p.MaxPagesPerHost && work.Ready[frontier.AssetLane] == 0 {
		closed = model.HostFull
	}
	v := &visit{
		env: s.env, shift: s, plan: p, host: h, blocks: work.Blocks, closed: closed,
		lease: frontier.Lease{ID: s.env.NewID(), Run: p.ID}, resumed: h.Lease == s.keep,
		requester: &requester{env: s.env, network: s.network, plan: p, fallback: work.Fallback, disk: s.disk},
		unsettled: map[string]int{}, bodies: map[string][]byte{}, spilled: map[string]*spill{},
		replies: make(chan reply),
	}
	v.gate = &gate{
		env: s.env, perHost: p.PerHost, perDomain: p.PerDomain, counts: &v.counts, fallback: work.Fallback,
		politeness: h.Politeness, delay: h.SharedDelay(), until: now.Add(p.visitTime(s.env.Tuning)),
	}
	v.chained = v.resumed && s.goesOn()
	if v.resumed && s.until.Before(v.gate.until) {
		v.gate.until = s.until
	}
	v.robots = &robotsFetcher{env: s.env, plan: p, visit: v, origins: map[string]*origin{}}
	v.prober = prober{visit: v, alone: work.OnlyProbes(), silence: work.Silence}
	return v
}

// run works through the queue until it is empty, the time is up or ctx ends. Writes use their own context, since they
// must outlast the requests. After an error the visit can still be committed.
func (v *visit) run(ctx, writes context.Context) error {
	// A kept host's last request was timed by this process's own clock.
	if !v.resumed {
		v.gate.politeness.Adopt(v.env.Now(), v.env.Tuning.Skew)
	}
	for range min(v.blocks, 3) {
		v.gate.politeness.Blocked("a blocked page", v.gate.delay)
		v.gate.politeness.Delay = max(v.gate.politeness.Delay, v.gate.politeness.Penalty)
	}
	var err error
	if v.closed == "" {
		err = v.work(ctx, writes)
	}
	if v.closed != "" {
		model.Tally(&v.counts.Left, v.closed, v.queue.discard())
	}
	v.queue.count(&v.counts)
	return err
}

func (v *visit) work(ctx, writes context.Context) error {
	source := v.plan.ID.Source
	err := v.loadCookies(writes)
	if err != nil {
		return err
	}
	if v.keys, err = v.env.Store.SiteKeys(writes, source, "http://"+v.host.Name+"/"); err != nil {
		return err
	}
	if v.plan.Renders() {
		denials, err := v.env.Store.Denials(writes)
		if err != nil {
			return err
		}
		for _, d := range denials {
			v.requester.denials = append(v.requester.denials, d.Prefix)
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
		if v.inFlight == 0 {
			break
		}
		v.settle(<-v.replies)
		v.inFlight--
	}
	return errors.Join(err, v.saveCookies(writes))
}
