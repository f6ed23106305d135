package fetch_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	st "github.com/weftcrawl/weft/shared/stage/stagetest"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

// visit delivers the next ticket, and returns it with the pages that it has staged for parse, by path.
func visit(t *testing.T, c *st.Crawl) (model.Message, map[string]model.Page) {
	ticket := c.Until(model.Fetch)
	c.Deliver(ticket)
	m, pages := c.Until(model.Parse), map[string]model.Page{}
	segment := st.Must(c.Store.Segment(t.Context(), m.Run, m.Segment))
	for _, page := range st.Must(c.Store.StagedPages(t.Context(), segment, store.Results)) {
		pages[strings.TrimPrefix(page.Link.URL, c.URL)] = page
	}
	return ticket, pages
}

func TestAVisitObeysRobotsAndStagesEachResult(t *testing.T) {
	var mu sync.Mutex
	var requests []string
	c := st.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, r.URL.Path)
		switch r.URL.Path {
		case "/robots.txt":
			st.Must(io.WriteString(w, "User-agent: *\nDisallow: /private\n"))
		case "/page":
			st.Must(io.WriteString(w, "<p>Hello</p>"))
		case "/moved":
			http.Redirect(w, r, "/page", http.StatusMovedPermanently)
		default:
			http.NotFound(w, r)
		}
	})
	id := c.Open(model.Crawl, "/page", "/private", "/moved", "/missing")
	ticket, pages := visit(t, c)
	for path, want := range map[string]model.Outcome{
		"/page": model.OK, "/private": model.Disallowed, "/moved": model.Redirect, "/missing": model.Missing,
	} {
		if got := pages[path].Result.Outcome; got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	if body := st.Must(warc.Decode(pages["/page"].Record)).Body; string(body) != "<p>Hello</p>" {
		t.Errorf("the record holds %q", body)
	}
	ledger, host := st.Must(c.Store.Ledger(t.Context(), id)), st.Must(c.Store.Hosts(t.Context(), ticket.Host))[0]
	if n := ledger.Counts(); n.Pages != 3 || n.Requests != 4 || ledger.Visits() != 0 || host.State != frontier.Idle {
		t.Errorf("the run has %d visits and the counts %+v, and the host is %q", ledger.Visits(), n, host.State)
	}

	c.ChangesNothing(func() { c.Deliver(ticket) })
	mu.Lock()
	defer mu.Unlock()
	if len(requests) != 4 || requests[0] != "/robots.txt" || slices.Contains(requests, "/private") {
		t.Errorf("the site got %v", requests)
	}
}

func TestALeasedHostGetsNoSecondVisit(t *testing.T) {
	c := st.New(t, nil)
	c.Open(model.Crawl, "/")
	ticket := c.Until(model.Fetch)
	rest := st.Must(c.Fetch.Begin(t.Context(), []model.Message{ticket}))
	c.ChangesNothing(func() { c.Deliver(ticket) })
	during := c.Fetch.Visiting()
	st.Check(rest())
	if during != 1 || c.Fetch.Visiting() != 0 {
		t.Errorf("there were %d visits, and %d after the commit", during, c.Fetch.Visiting())
	}
}

func TestRetryAfterParksTheHostAndKeepsTheURL(t *testing.T) {
	var limited atomic.Bool
	c := st.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" && limited.CompareAndSwap(false, true) {
			w.Header().Set("Retry-After", "60")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		st.Must(io.WriteString(w, "<p>Hello</p>"))
	})
	c.Open(model.Crawl, "/")
	if _, pages := visit(t, c); pages["/"].Result.Outcome != model.Pending {
		t.Fatalf("the first try gave %+v", pages["/"].Result)
	}
	if len(c.Sent) != 1 || time.Until(c.Sent[0].At) < 30*time.Second {
		t.Fatalf("the host is not parked: %+v", c.Sent)
	}
	c.Ahead = time.Hour
	if _, pages := visit(t, c); pages["/"].Result.Outcome != model.OK {
		t.Errorf("the second try gave %+v", pages["/"].Result)
	}
}

func TestAVisitStaysWithinMaxPages(t *testing.T) {
	c := st.New(t, nil)
	c.Settings.MaxPages = 2
	id := c.Open(model.Crawl, "/a", "/b", "/c")
	if _, pages := visit(t, c); len(pages) != 2 || !st.Must(c.Store.HasBatches(t.Context(), id)) {
		t.Errorf("the visit fetched %d pages, or dropped the third URL", len(pages))
	}
}
