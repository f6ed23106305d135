package chromium

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/robots"
	"github.com/weftcrawl/weft/shared/urls"
)

// The bounds on one page's requests.
const (
	maxRequests = 300
	maxPerHost  = 4
	maxAtOnce   = 16
)

// scriptLife is how long a script or a style serves later pages.
const scriptLife = 5 * time.Minute

// errRefused is for a request that was not made, or that another try would not help.
var errRefused = errors.New("refused")

// gate judges and makes the requests of one page.
type gate struct {
	page   browser.Page
	origin string
	client client
	cache  *cache

	atOnce *semaphore.Weighted
	// tried counts the requests that came as far as maxRequests, and made those that went out.
	tried, made, bytes atomic.Int64

	mu    sync.Mutex
	hosts map[string]*host
	// rules is by origin. A function returns nil if the origin's robots.txt cannot be reached.
	rules map[string]func() *robots.Rules
}

type host struct {
	atOnce *semaphore.Weighted
	jar    *httpclient.Jar
}

func newGate(p browser.Page, client client, cache *cache) *gate {
	origin := urls.Origin(p.URL)
	return &gate{
		page: p, origin: origin, client: client, cache: cache,
		atOnce: semaphore.NewWeighted(maxAtOnce),
		hosts:  map[string]*host{urls.Host(p.URL): {semaphore.NewWeighted(maxPerHost), httpclient.LoadJar(p.Cookies)}},
		rules: map[string]func() *robots.Rules{
			origin: sync.OnceValue(func() *robots.Rules { return robots.Parse(p.Robots, p.Settings.Agent()) }),
		},
	}
}

// denied reports whether the deny list covers a URL.
func (g *gate) denied(url string) bool {
	name := urls.DenyName(url)
	return slices.ContainsFunc(g.page.Denied, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// get answers a GET for a canonical URL. It follows no redirect: the browser does, and so comes back for each hop.
// shared says that other pages may get the same answer.
func (g *gate) get(ctx context.Context, url string, header http.Header, shared bool) (*httpclient.Response, error) {
	// Builtin names only the first rule that refuses, so it is shown no path or query.
	if urls.Builtin(urls.Origin(url)+"/", nil, time.Time{}).Rule == "ad_or_tracker" || g.denied(url) || !g.allowed(ctx, url) {
		return nil, errRefused
	}
	request := g.request(url)
	request.Header = header
	k := g.key(request)
	if shared {
		if response, ok := g.cache.get(k, time.Now()); ok {
			return response, g.spend(int64(len(response.Body)))
		}
	}
	var room int64
	request.Limit = func(int, http.Header, []byte) (int64, bool) {
		room = max(1, min(g.page.Settings.MaxSize, browser.MaxBytes-g.bytes.Load()))
		return room, false
	}
	response, err := g.send(ctx, request)
	switch {
	case errors.Is(err, httpclient.ErrTooLarge):
		g.bytes.Add(room)
		return nil, errRefused
	case errors.Is(err, httpclient.ErrPrivate):
		return nil, errRefused
	case err != nil:
		return nil, err
	}
	if shared && storable(response) {
		g.cache.put(k, response, time.Now().Add(scriptLife))
	}
	return response, g.spend(int64(len(response.Body)))
}

// storable takes in redirects, by which CDNs lead from a package's name to its version.
func storable(r *httpclient.Response) bool {
	control := strings.ToLower(strings.Join(r.Header.Values("Cache-Control"), ","))
	return (r.Status == http.StatusOK || redirects(r)) && !r.SetCookie && !strings.Contains(control, "no-store")
}

func redirects(r *httpclient.Response) bool { return r.Status/100 == 3 && r.Location != "" }

func (g *gate) spend(bytes int64) error {
	if g.bytes.Add(bytes) > browser.MaxBytes {
		return errRefused
	}
	return nil
}

// request gives the page's privileges to its own origin, and to no other.
func (g *gate) request(url string) httpclient.Request {
	own := urls.Origin(url) == g.origin
	return httpclient.Request{URL: url, Keys: g.page.Keys, Secrets: own && g.page.Seeded, Private: own && g.page.Private}
}

func (g *gate) key(r httpclient.Request) key {
	return key{client: g.client.id, url: r.URL, secrets: r.Secrets, private: r.Private, origin: r.Header.Get("Origin")}
}

// send is the only way out.
func (g *gate) send(ctx context.Context, r httpclient.Request) (*httpclient.Response, error) {
	if g.tried.Add(1) > maxRequests {
		return nil, errRefused
	}
	h := g.host(urls.Host(r.URL))
	for _, turn := range []*semaphore.Weighted{h.atOnce, g.atOnce} {
		if err := turn.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer turn.Release(1)
	}
	if g.bytes.Load() >= browser.MaxBytes {
		return nil, errRefused
	}
	r.Jar = h.jar
	response, err := g.client.Get(ctx, r)
	if !errors.Is(err, httpclient.ErrPrivate) {
		g.made.Add(1)
	}
	return response, err
}

func (g *gate) host(name string) *host {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.hosts[name] == nil {
		g.hosts[name] = &host{semaphore.NewWeighted(maxPerHost), httpclient.LoadJar(nil)}
	}
	return g.hosts[name]
}
