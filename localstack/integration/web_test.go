//go:build integration

package integration_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// laptopAgent lets the sites tell the two backends apart, so that both can crawl the same URLs at once.
const laptopAgent = "weft/laptop"

// web is one listener with any number of sites, each named NAME.localhost.
type web struct {
	port          int
	stack, laptop view
}

// view is the web as one backend sees it: sites with their own state, and what they were asked.
type view struct {
	sites http.ServeMux

	mu       sync.Mutex
	requests []request
}

type request struct {
	host, path string
	header     http.Header
	status     int
	// end is just before the response's first byte, so a gap measured from it is never too short.
	start, end time.Time
}

// newWeb calls build for each backend, to add handlers with patterns such as "NAME.localhost/path".
func newWeb(t *testing.T, build func(sites *http.ServeMux)) *web {
	w := &web{}
	build(&w.stack.sites)
	build(&w.laptop.sites)
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.port = server.Listener.Addr().(*net.TCPAddr).Port
	return w
}

// url turns "NAME.localhost/path" into a URL.
func (w *web) url(address string) string {
	host, path, _ := strings.Cut(address, "/")
	return fmt.Sprintf("http://%s:%d/%s", host, w.port, path)
}

func (w *web) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	v := &w.stack
	if strings.HasPrefix(r.UserAgent(), laptopAgent) {
		v = &w.laptop
	}
	result := v.result(r)
	maps.Copy(out.Header(), result.Header())
	out.WriteHeader(result.Code)
	_, _ = result.Body.WriteTo(out) // the client may hang up
}

func (v *view) result(r *http.Request) *httptest.ResponseRecorder {
	host, _, _ := strings.Cut(r.Host, ":")
	seen := request{host: host, path: r.URL.RequestURI(), header: r.Header, start: time.Now()}
	defer func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		seen.end = time.Now()
		v.requests = append(v.requests, seen)
	}()
	result := httptest.NewRecorder()
	v.sites.ServeHTTP(result, r)
	seen.status = result.Code
	return result
}

// asked returns a host's answered requests, in the order of their starts.
func (v *view) asked(host string) []request {
	v.mu.Lock()
	defer v.mu.Unlock()
	requests := slices.DeleteFunc(slices.Clone(v.requests), func(r request) bool { return r.host != host })
	slices.SortFunc(requests, func(a, b request) int { return a.start.Compare(b.start) })
	return requests
}

// hits counts a host's requests by path, without the look for a sitemap.
func (v *view) hits(host string) map[string]int {
	hits := map[string]int{}
	for _, r := range v.asked(host) {
		hits[r.path]++
	}
	delete(hits, "/sitemap.xml")
	return hits
}

// expectPolite checks that robots.txt came first, and that each request waited out the delay
// after the response before it, which also rules out two at once.
func (v *view) expectPolite(t *testing.T, host string, delay time.Duration) {
	t.Helper()
	requests := v.asked(host)
	if len(requests) == 0 || requests[0].path != "/robots.txt" {
		t.Errorf("%s was not asked for robots.txt first", host)
	}
	v.expectSpaced(t, host, delay)
}

// expectSpaced is expectPolite for a crawl that has read robots.txt already.
func (v *view) expectSpaced(t *testing.T, host string, delay time.Duration) {
	t.Helper()
	requests := v.asked(host)
	for i := 1; i < len(requests); i++ {
		if gap := requests[i].start.Sub(requests[i-1].end); gap < delay {
			t.Errorf("%s was asked for %s %v after it answered %s, want %v", host, requests[i].path, gap,
				requests[i-1].path, delay)
		}
	}
}

// page is an HTML page with links. Its title makes its content unique.
func page(title string, links ...string) http.HandlerFunc {
	body := fmt.Sprintf("<!doctype html><html lang=en><title>%s</title><p>This is the page called %[1]s.</p>", title)
	for _, link := range links {
		body += fmt.Sprintf(`<a href="%s">more</a> `, link)
	}
	return file("text/html; charset=utf-8", body)
}

// file responds with a fixed body, in which PORT stands for the listener's port.
func file(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, withPort(body, r))
	}
}

// tagged responds as h does, with an ETag, and with 304 to a request that has the tag already.
func tagged(h http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		h.ServeHTTP(whole, r)
		maps.Copy(w.Header(), whole.Header())
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(whole.Body.Bytes())))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(whole.Body.Bytes()))
	}
}

// firstThen gives its first request to first, and all others to later.
func firstThen(first, later http.Handler) http.HandlerFunc {
	var asked atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) {
		if asked.Swap(true) {
			later.ServeHTTP(w, r)
		} else {
			first.ServeHTTP(w, r)
		}
	}
}

// status responds with no body, and with headers given as names and values.
func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
	}
}

func redirect(status int, to string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, withPort(to, r), status) }
}

func withPort(text string, r *http.Request) string {
	_, port, _ := strings.Cut(r.Host, ":")
	return strings.ReplaceAll(text, "PORT", port)
}

// hangUp closes the connection without a response.
func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
