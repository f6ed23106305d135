package fetch

import (
	"context"
	"errors"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/robots"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/urls"
)

// hopelessTries is the limit for a name that does not resolve or a certificate that is not valid.
const hopelessTries = 2

// cachedRobots is how many bytes of compiled robots.txt files a run keeps, of up to 4,096 origins.
const cachedRobots = 16 << 20

// origin is what a visit knows of one origin.
type origin struct {
	frontier.Robots
	// rules is set once robots.txt is read.
	rules *robots.Rules
	// text is the file itself, which is kept only for a browser.
	text []byte
	// seeded is set on the origin of a seed.
	seeded bool
	// announced is set once a page of this visit carries the origin's sitemaps.
	announced bool
}

// robotsFetcher gets the robots.txt of each origin that a visit meets. It runs on the visit's goroutine.
type robotsFetcher struct {
	env     *stage.Env
	plan    *plan
	visit   *visit
	origins map[string]*origin
}

// origin returns the state of an origin in this run.
func (f *robotsFetcher) origin(ctx context.Context, name string) (*origin, error) {
	if o, ok := f.origins[name]; ok {
		return o, nil
	}
	var o origin
	if cached, ok := f.plan.origins.Get(name); ok && f.current(&cached.Robots) {
		o = *cached
	} else {
		record, text, err := f.stored(ctx, name)
		if err != nil {
			return nil, err
		}
		o.Robots = *record
		if !f.current(&o.Robots) {
			o.Robots = frontier.Robots{Origin: name, Run: f.plan.ID.Number, Fallback: f.visit.requester.fallback}
		}
		f.plan.learn(&o, text)
	}
	var err error
	if o.seeded, err = f.plan.rules.SeedOrigin(ctx, frontier.RobotsURL(name)); err != nil {
		return nil, err
	}
	f.origins[name] = &o
	return &o, nil
}

// stored reads the copy of an origin's robots.txt that the run goes by.
func (f *robotsFetcher) stored(ctx context.Context, origin string) (*frontier.Robots, []byte, error) {
	if f.plan.sharesRobots() {
		record, text, err := f.env.Store.Robots(ctx, model.AllJobs, origin)
		if err != nil || f.current(record) {
			return record, text, err
		}
	}
	return f.env.Store.Robots(ctx, f.plan.ID.Source, origin)
}

// current reports whether a stored robots.txt still holds for this visit.
func (f *robotsFetcher) current(r *frontier.Robots) bool {
	return r.Current(f.plan.ID.Number, f.visit.requester.fallback, f.env.Now())
}

// learn compiles a robots.txt that has been read, and caches its rules for later visits.
func (p *plan) learn(o *origin, text []byte) {
	if o.State == frontier.RobotsRead {
		o.Body, o.rules = nil, robots.Parse(text, p.Agent())
		if p.Renders() {
			o.text = text
		}
		p.origins.Put(o.Origin, &origin{Robots: o.Robots, rules: o.rules, text: o.text}, max(len(text), cachedRobots/4096))
	}
}

// refuse reports whether robots.txt keeps a URL from being requested, now or at all, and returns its result.
func (o *origin) refuse(url string) (model.Result, bool) {
	result := model.Result{Outcome: model.Pending, Reason: "robots.txt: " + o.Trouble, Unasked: true}
	switch o.State {
	case frontier.RobotsPrivate:
		result = privateResult(result)
	case frontier.RobotsFailed:
		result.Outcome = model.Failed
	case frontier.RobotsRead:
		allowed, rule := o.rules.Check(url)
		result.Outcome, result.Reason = model.Disallowed, "robots.txt: "+model.ShortText(rule)
		return result, !allowed
	}
	return result, true
}

// askRobots makes the next request for an origin's robots.txt, which may be a redirect's target, and saves the
// origin's new state. It reports false if the request could not be made.
func (f *robotsFetcher) askRobots(ctx, writes context.Context, o *origin) (moved bool, err error) {
	if moved, err := f.adoptRobots(writes, o); moved || err != nil {
		return moved, err
	}
	target := o.URL()
	at, err := f.origin(writes, urls.Origin(target))
	if err != nil {
		return false, err
	}
	if urls.Host(target) != f.visit.host.Name {
		// This visit does not hold the other host's lease, so it must not keep that origin's state.
		delete(f.origins, at.Origin)
		return f.askOtherHost(ctx, writes, o, at)
	}
	if !f.visit.gate.awaitTurn(ctx) {
		return false, nil
	}
	r := f.fetchRobots(ctx, o, f.visit.call(target, at, f.visit.keys))
	f.visit.ended(r)
	if r.cancelled {
		return false, nil
	}
	if r.fault != nil {
		f.visit.gate.politeness.Trouble = "robots.txt: " + r.fault.Reason
		f.visit.gate.politeness.Quiet(r.end, r.fault.RetryAfter)
	}
	return true, f.takeRobots(writes, o, at, r)
}

// adoptRobots finishes a robots.txt that redirects to another origin's, if the run has read that one.
func (f *robotsFetcher) adoptRobots(ctx context.Context, o *origin) (bool, error) {
	name := urls.Origin(o.URL())
	if name == o.Origin || o.URL() != frontier.RobotsURL(name) {
		return false, nil
	}
	record, text, err := f.stored(ctx, name)
	if err != nil || record.State != frontier.RobotsRead || !f.current(record) {
		return false, err
	}
	o.State = frontier.RobotsRead
	return true, f.saveRobots(ctx, o, text)
}

// takeRobots updates o from a reply that came from the origin at. If the reply is also the robots.txt of at, it is
// saved for both, so that the file is requested once.
func (f *robotsFetcher) takeRobots(ctx context.Context, o, at *origin, r reply) error {
	shared := at != o && o.URL() == frontier.RobotsURL(at.Origin)
	text := f.followRobots(o, r)
	if shared && o.State == frontier.RobotsRead {
		at.State = frontier.RobotsRead
		if err := f.saveRobots(ctx, at, text); err != nil {
			return err
		}
	}
	return f.saveRobots(ctx, o, text)
}

// fetchRobots makes one request for a robots.txt, and archives the response if the assets setting is on.
func (f *robotsFetcher) fetchRobots(ctx context.Context, o *origin, request call) reply {
	request.Limit = httpclient.RobotsLimit
	r, kept := f.visit.requester.ask(ctx, request), 0
	if f.plan.Assets && r.err == nil {
		page := f.plan.robotsPage(o, r)
		f.visit.pages = append(f.visit.pages, page)
		f.visit.bytes += len(r.response.Body)
		kept = stage.Footprint(&page)
	}
	request.memory.Keep(kept)
	return r
}

// followRobots applies RFC 9309 to a reply, and returns the rules' text if that is what it held.
func (f *robotsFetcher) followRobots(o *origin, r reply) []byte {
	switch {
	case errors.Is(r.err, httpclient.ErrPrivate):
		o.State = frontier.RobotsPrivate
	case r.fault != nil: // includes every status that is httpclient.RobotsUnreachable
		limit := f.plan.maxTries()
		if errors.Is(r.err, httpclient.ErrNoSuchHost) || errors.Is(r.err, httpclient.ErrCertificate) {
			limit = hopelessTries
		}
		o.Tries, o.Status = o.Tries+1, 0
		if r.response != nil {
			o.Status = r.response.Status
		}
		f.robotsFailed(o, *r.fault, o.Tries, limit)
	case r.response.Robots(o.Hops) == httpclient.RobotsFound:
		o.State = frontier.RobotsRead
		return r.response.Body
	case r.response.Robots(o.Hops) == httpclient.RobotsRedirected && followable(r.response.Location):
		o.Next = r.response.Location
		o.Hops++
	default:
		// The file is unavailable, which allows everything.
		o.State = frontier.RobotsRead
	}
	return nil
}

func followable(url string) bool {
	return url != "" && len(url) <= urls.MaxLength && len(urls.Host(url)) <= admit.MaxHostName
}

func (f *robotsFetcher) robotsFailed(o *origin, fault frontier.Fault, tries, limit int) {
	o.Trouble, o.RetryAt = fault.Reason, f.env.Now().Add(fault.Backoff(tries, f.env.Jitter()))
	if tries >= limit {
		o.State = frontier.RobotsFailed
	}
}

func (f *robotsFetcher) saveRobots(ctx context.Context, o *origin, text []byte) error {
	o.At = f.env.Now()
	source := f.plan.ID.Source
	// One job's failure to read the file is not held against the next.
	if o.State == frontier.RobotsRead && f.plan.sharesRobots() {
		source = model.AllJobs
	}
	if err := f.env.Store.SaveRobots(ctx, source, o.Robots, text); err != nil {
		return err
	}
	f.plan.learn(o, text)
	return nil
}
