package chromium

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/config"
)

func newBrowser(t testing.TB) *Browser {
	t.Helper()
	if testing.Short() {
		t.Skip("Chromium is slow to start")
	}
	if _, err := browser.Find(); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	b := New(func(_ context.Context, d config.Credentials) (config.Credentials, error) {
		return d.Expand(func(_, name string) (string, error) { return "secret-of-" + name, nil })
	})
	t.Cleanup(b.Close)
	return b
}

// site is a server on loopback that records what reaches it.
type site struct {
	*httptest.Server
	connections atomic.Int64

	mu       sync.Mutex
	requests []*http.Request
}

// routes holds a text or a handler for each path.
type routes map[string]any

func newSite(t testing.TB, routes routes) *site {
	s := &site{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		w.Header().Set("Access-Control-Allow-Origin", "*")
		switch route := routes[r.URL.Path].(type) {
		case string:
			if strings.HasSuffix(r.URL.Path, ".js") {
				w.Header().Set("Content-Type", "text/javascript")
			}
			_, _ = io.WriteString(w, route)
		case http.Handler:
			route.ServeHTTP(w, r)
		case func(http.ResponseWriter, *http.Request):
			route(w, r)
		default:
			http.NotFound(w, r)
		}
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func redirect(to string) http.Handler { return http.RedirectHandler(to, http.StatusFound) }

// page returns a seed's page. Its script may call say, and ask, which says how a fetch went.
func (s *site) page(body string) browser.Page {
	const helpers = `<!doctype html><body><script>
		const say = text => document.body.append("[" + text + "]");
		const ask = (name, url, options) => fetch(url, options).then(r => r.text()).catch(() => "failed").then(text => say(name + " " + text));
	</script>`
	return browser.Page{URL: s.URL + "/", Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(helpers + body), Settings: config.Default(), Seeded: true, Private: true}
}

func (s *site) header(path string) http.Header {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		if r.URL.Path == path {
			return r.Header
		}
	}
	return nil
}

// hits counts the requests by path.
type hits map[string]int

func (s *site) wantHits(t *testing.T, want hits) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	got := hits{}
	for _, r := range s.requests {
		got[r.URL.Path]++
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
}

// wantDOM renders p, and checks that the DOM has each of the parts.
func wantDOM(t testing.TB, b *Browser, p browser.Page, parts ...string) *browser.Result {
	t.Helper()
	result, err := b.Render(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range parts {
		if !strings.Contains(string(result.HTML), part) {
			t.Errorf("no %q in %.3000s", part, result.HTML)
		}
	}
	return result
}

func wantFailure(t *testing.T, b *Browser, p browser.Page, part string) {
	t.Helper()
	if _, err := b.Render(t.Context(), p); err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

type cases map[string]func(*testing.T, *Browser)

// run shares one browser, and keeps all its tabs busy whatever the number of cores, since cases mostly wait.
func (all cases) run(t *testing.T) {
	b := newBrowser(t)
	var wg sync.WaitGroup
	for name, test := range all {
		wg.Go(func() { t.Run(name, func(t *testing.T) { test(t, b) }) })
	}
	wg.Wait()
}
