package fetch

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

// plan is what this process keeps for a run: its rules, its HTTP clients and its robots.txt cache.
type plan struct {
	*stage.Plan
	rules            *admit.Rules
	origins          *budget.Cache[string, *origin]
	direct, fallback atomic.Pointer[httpclient.Client]
}

// sharesRobots reports whether the run uses the jobs' common copies of robots.txt. A job with headers of its own may be
// shown another file.
func (p *plan) sharesRobots() bool {
	return model.IsJob(p.ID.Source) && len(p.Credentials.Headers) == 0
}

// settings returns the settings for requests. Their credentials still refer to the secrets, as stored.
func (q *requester) settings() config.Settings {
	settings := q.plan.Settings
	if q.env.Tuning.Request > 0 {
		settings.Timeout = min(settings.Timeout, q.env.Tuning.Request)
	}
	if q.fallback {
		settings.Credentials = settings.Credentials.Fallback()
	}
	// A webhook that cannot be looked up must not keep pages from being fetched.
	settings.Credentials.Notify, settings.Credentials.FallbackProxy = "", ""
	return settings
}

// client returns the run's HTTP client. No other stage looks up a site's secrets.
func (q *requester) client(ctx context.Context) (*httpclient.Client, error) {
	kept := &q.plan.direct
	if q.fallback {
		kept = &q.plan.fallback
	}
	if c := kept.Load(); c != nil {
		return c, nil
	}
	settings := q.settings()
	var err error
	if settings.Credentials, err = q.network.Credentials(ctx, settings.Credentials); err != nil {
		return nil, err
	}
	c, err := httpclient.New(httpclient.Options{
		Settings: settings, Transport: q.network.Transport, Stalled: q.network.Stalled,
	})
	if err != nil {
		return nil, err
	}
	// A client that loses this race has no connections to close.
	kept.CompareAndSwap(nil, c)
	return kept.Load(), nil
}

// Close drops idle connections. Visits that still hold the plan can go on using it.
func (p *plan) Close() error {
	for _, c := range []*httpclient.Client{p.direct.Load(), p.fallback.Load()} {
		if c != nil {
			c.Close()
		}
	}
	return nil
}

func (p *plan) maxTries() int {
	if p.OnlySeeds || model.IsJob(p.ID.Source) {
		return frontier.FewTries
	}
	return frontier.MaxTries
}

// jobVisit bounds a job's visit, since a scrape may be waiting for the host.
const jobVisit = 5 * time.Second

func (p *plan) visitTime(t model.Tuning) time.Duration {
	if model.IsJob(p.ID.Source) {
		return min(t.Visit, jobVisit)
	}
	return t.Visit
}
