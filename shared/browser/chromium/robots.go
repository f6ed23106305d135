package chromium

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/robots"
	"github.com/weftcrawl/weft/shared/urls"
)

const (
	maxRobotsRedirects = 5
	robotsLife         = time.Hour
	// unreachableLife spares the next few pages the wait for a dead host.
	unreachableLife = 30 * time.Second
)

// allowed reports whether robots.txt allows a URL. Requests to a new origin wait for one reading of its file.
func (g *gate) allowed(ctx context.Context, url string) bool {
	origin := urls.Origin(url)
	g.mu.Lock()
	read := g.rules[origin]
	if read == nil {
		read = sync.OnceValue(func() *robots.Rules { return g.readRobots(ctx, origin) })
		g.rules[origin] = read
	}
	g.mu.Unlock()
	rules := read()
	if rules == nil {
		return false
	}
	allowed, _ := rules.Check(url)
	return allowed
}

// readRobots returns the rules of another origin than the page's, or nil if they cannot be reached.
func (g *gate) readRobots(ctx context.Context, origin string) *robots.Rules {
	k := key{client: g.client.id, url: origin, robots: true}
	file, ok := g.cache.get(k, time.Now())
	if !ok {
		var err error
		switch file, err = g.fetchRobots(ctx, origin+"/robots.txt"); {
		case ctx.Err() != nil, errors.Is(err, errRefused): // this page's trouble says nothing about the origin
		case file == nil:
			g.cache.put(k, nil, time.Now().Add(unreachableLife))
		default:
			g.cache.put(k, file, time.Now().Add(robotsLife))
		}
	}
	if file == nil {
		return nil
	}
	return robots.Parse(file.Body, g.page.Settings.Agent())
}

// fetchRobots follows RFC 9309. An unavailable file comes back empty, and an unreachable one nil.
func (g *gate) fetchRobots(ctx context.Context, url string) (*httpclient.Response, error) {
	// A dead host that a page waits for must leave it the time to go on without.
	ctx, cancel := context.WithTimeout(ctx, g.page.Settings.Timeout/3)
	defer cancel()
	for range maxRobotsRedirects + 1 {
		// One byte more shows the parser that the last line may be cut.
		response, err := g.send(ctx, httpclient.Request{URL: url, Limit: func(int, http.Header, []byte) (int64, bool) { return robots.MaxSize + 1, true }})
		switch {
		case err != nil:
			return nil, err
		case response.Status >= 500, response.Status == http.StatusTooManyRequests:
			return nil, nil
		case response.Status/100 == 2:
			return &httpclient.Response{Body: response.Body}, g.spend(int64(len(response.Body)))
		case !redirects(response):
			return &httpclient.Response{}, nil
		}
		url = response.Location
	}
	return &httpclient.Response{}, nil
}
