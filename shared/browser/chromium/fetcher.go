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
	maxInFlight = 16
)

// scriptTTL is how long a script or a style is cached for later pages.
const scriptTTL = 5 * time.Minute

// errRefused means that a rule or a limit stopped a request, so another try would not help.
var errRefused = errors.New("refused")

// fetcher checks and makes the requests of one page.
type fetcher struct {
	page   browser.Page
	origin string
	client client
	cache  *cache

	slots *semaphore.Weighted
	// tried counts the requests towards maxRequests, and made those that were sent.
	tried, made, bytes atomic.Int64

	mu    sync.Mutex
	hosts map[string]*host
	// rules is by origin. A function returns nil if the origin's robots.txt cannot be reached.
	rules map[string]func() *robots.Rules
}

type host struct {
	slots *semaphore.Weighted
	jar   *httpclient.Jar
}

func newFetcher(p browser.Page, client client, cache *cache) *fetcher {
	origin := urls.Origin(p.URL)
	return &fetcher{
		page: p, origin: origin, client: client, cache: cache,
		slots: semaphore.NewWeighted(maxInFlight),
		hosts: map[string]*host{urls.Host(p.URL): {semaphore.NewWeighted(maxPerHost), httpclient.LoadJar(p.Cookies)}},
		rules: map[string]func() *robots.Rules{
			origin: sync.OnceValue(func() *robots.Rules { return robots.Parse(p.Robots, p.Settings.Agent()) }),
		},
	}
}

// denied reports whether a URL is on the deny list or belongs to a known tracker.
func (f *fetcher) denied(url string) bool {
	// Builtin names only the first rule that matches, so it gets no path or query for another rule to match.
	if urls.Builtin(urls.Origin(url)+"/", nil, time.Time{}).Rule == "ad_or_tracker" {
		return true
	}
	name := urls.DenyName(url)
	return slices.ContainsFunc(f.page.Denied, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// get makes a request. Chromium follows redirects itself, so each hop is checked here. reusable says that the
// response may be cached for other pages.
func (f *fetcher) get(ctx context.Context, request httpclient.Request, reusable bool) (*httpclient.Response, error) {
	if f.denied(request.URL) || !f.allowed(ctx, request.URL) {
		return nil, errRefused
	}
	k := f.key(request)
	if reusable {
		if response, ok := f.cache.get(k, time.Now()); ok {
			return response, f.countBytes(int64(len(response.Body)))
		}
	}
	var limit int64
	request.Limit = func(int, http.Header, []byte) (int64, bool) {
		limit = max(1, min(f.page.Settings.MaxSize, browser.MaxBytes-f.bytes.Load()))
		return limit, false
	}
	response, err := f.send(ctx, request)
	switch {
	case errors.Is(err, httpclient.ErrTooLarge):
		f.bytes.Add(limit)
		return nil, errRefused
	case errors.Is(err, httpclient.ErrPrivate):
		return nil, errRefused
	case err != nil:
		return nil, err
	}
	if reusable && cacheable(response) {
		f.cache.put(k, response, time.Now().Add(scriptTTL))
	}
	return response, f.countBytes(int64(len(response.Body)))
}

// cacheable includes redirects, because CDNs redirect from a package's name to its current version.
func cacheable(r *httpclient.Response) bool {
	control := strings.ToLower(strings.Join(r.Header.Values("Cache-Control"), ","))
	return (r.Status == http.StatusOK || r.Redirects()) && !r.SetCookie && !strings.Contains(control, "no-store")
}

func (f *fetcher) countBytes(bytes int64) error {
	if f.bytes.Add(bytes) > browser.MaxBytes {
		return errRefused
	}
	return nil
}

// request allows credentials and private addresses only on the page's own origin.
func (f *fetcher) request(url string) httpclient.Request {
	own := urls.Origin(url) == f.origin
	return httpclient.Request{URL: url, Keys: f.page.Keys, Secrets: own && f.page.Seeded, Private: own && f.page.Private}
}

func (f *fetcher) key(r httpclient.Request) key {
	return key{client: f.client.id, url: r.URL, secrets: r.Secrets, private: r.Private, origin: r.Header.Get("Origin")}
}

// send makes every request of the page, so that the limits apply to robots.txt too.
func (f *fetcher) send(ctx context.Context, r httpclient.Request) (*httpclient.Response, error) {
	if f.tried.Add(1) > maxRequests {
		return nil, errRefused
	}
	h := f.host(urls.Host(r.URL))
	for _, slots := range []*semaphore.Weighted{h.slots, f.slots} {
		if err := slots.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer slots.Release(1)
	}
	if f.bytes.Load() >= browser.MaxBytes {
		return nil, errRefused
	}
	r.Jar = h.jar
	response, err := f.client.Get(ctx, r)
	if !errors.Is(err, httpclient.ErrPrivate) {
		f.made.Add(1)
	}
	return response, err
}

func (f *fetcher) host(name string) *host {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.hosts[name] == nil {
		shared := httpclient.LoadJar(f.page.Cookies).Shared()
		f.hosts[name] = &host{semaphore.NewWeighted(maxPerHost), httpclient.LoadJar(shared)}
	}
	return f.hosts[name]
}
