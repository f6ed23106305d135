package chromium

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/robots"
	"github.com/weftcrawl/weft/shared/urls"
)

const (
	robotsTTL = time.Hour
	// unreachableTTL spares the next few pages the wait for a dead host.
	unreachableTTL = 30 * time.Second
)

// allowed reports whether robots.txt allows a URL. Concurrent requests to a new origin share one fetch of its file.
func (f *fetcher) allowed(ctx context.Context, url string) bool {
	origin := urls.Origin(url)
	f.mu.Lock()
	read := f.rules[origin]
	if read == nil {
		read = sync.OnceValue(func() *robots.Rules { return f.readRobots(ctx, origin) })
		f.rules[origin] = read
	}
	f.mu.Unlock()
	rules := read()
	if rules == nil {
		return false
	}
	allowed, _ := rules.Check(url)
	return allowed
}

// readRobots returns the rules of another origin than the page's, or nil if they cannot be reached.
func (f *fetcher) readRobots(ctx context.Context, origin string) *robots.Rules {
	k := key{client: f.client.id, url: origin, robots: true}
	file, ok := f.cache.get(k, time.Now())
	if !ok {
		var err error
		file, err = f.fetchRobots(ctx, origin+"/robots.txt")
		switch {
		case ctx.Err() != nil, errors.Is(err, errRefused): // the cause is this page, so nothing is cached
		case file == nil:
			f.cache.put(k, nil, time.Now().Add(unreachableTTL))
		default:
			f.cache.put(k, file, time.Now().Add(robotsTTL))
		}
	}
	if file == nil {
		return nil
	}
	return robots.Parse(file.Body, f.page.Settings.Agent())
}

// fetchRobots returns an empty response for an unavailable file, and nil for an unreachable one.
func (f *fetcher) fetchRobots(ctx context.Context, url string) (*httpclient.Response, error) {
	// The page needs time to finish even if this host is dead.
	ctx, cancel := context.WithTimeout(ctx, f.page.Settings.Timeout/3)
	defer cancel()
	for redirects := 0; ; redirects++ {
		response, err := f.send(ctx, httpclient.Request{URL: url, Limit: httpclient.RobotsLimit})
		if err != nil {
			return nil, err
		}
		switch response.Robots(redirects) {
		case httpclient.RobotsFound:
			return &httpclient.Response{Body: response.Body}, f.countBytes(int64(len(response.Body)))
		case httpclient.RobotsUnavailable:
			return &httpclient.Response{}, nil
		case httpclient.RobotsUnreachable:
			return nil, nil
		case httpclient.RobotsRedirected:
			url = response.Location
		}
	}
}
