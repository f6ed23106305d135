//go:build integration

package integration_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	// manualDelay is that of the sources manual and purged in testdata/weft.yaml.
	manualDelay = 10 * time.Millisecond
	smallHosts  = 10
	smallPages  = 6
)

// library is PostgreSQL's manual and some small sites, under host names that begin with a source's name.
type library struct {
	*web
	source string
	// pages are the manual's paths.
	pages []string
	// halfway, if set, runs before each response that the stack gets from half of the manual on.
	halfway func()
}

func newLibrary(t *testing.T, source string) *library {
	dir := cmp.Or(os.Getenv("WEFT_TEST_MANUAL"), "/usr/share/doc/postgresql-doc-15/html")
	names, _ := filepath.Glob(filepath.Join(dir, "*.html"))
	if len(names) < 200 {
		t.Fatalf("%s has %d pages; install Debian's postgresql-doc-15, or set WEFT_TEST_MANUAL to a copy of its html folder", dir, len(names))
	}
	l := &library{source: source}
	for _, name := range names {
		l.pages = append(l.pages, "/"+filepath.Base(name))
	}
	l.web = newWeb(t, func(sites *http.ServeMux) {
		var served atomic.Int64
		// http.FileServer would redirect index.html.
		sites.HandleFunc(l.manual()+"/", func(w http.ResponseWriter, r *http.Request) {
			if l.halfway != nil && sites == &l.stack.sites && served.Add(1) >= int64(len(l.pages)/2) {
				l.halfway()
			}
			data, err := os.ReadFile(filepath.Join(dir, path.Base(r.URL.Path)))
			if err != nil {
				http.NotFound(w, r)
				return
			}
			http.ServeContent(w, r, r.URL.Path, time.Time{}, bytes.NewReader(data))
		})
		for i := range smallHosts {
			l.addSmallSite(sites, i)
		}
	})
	return l
}

func (l *library) manual() string     { return l.source + ".localhost" }
func (l *library) small(i int) string { return fmt.Sprintf("%s-%d.localhost", l.source, i) }

// smallDelay is the Crawl-delay of a small site.
func smallDelay(i int) time.Duration { return time.Duration(i) * 50 * time.Millisecond }

// addSmallSite adds a tree of pages. Every page also links to one that robots.txt forbids, one
// that is missing, one that all the small sites have alike, and the next small site.
func (l *library) addSmallSite(sites *http.ServeMux, i int) {
	host := l.small(i)
	sites.Handle(host+"/robots.txt", file("text/plain",
		fmt.Sprintf("User-agent: *\nDisallow: /private\nCrawl-delay: %g\n", smallDelay(i).Seconds())))
	sites.Handle(host+"/terms", page("terms"))
	for n := range smallPages {
		sites.Handle(fmt.Sprintf("%s/%d", host, n), page(fmt.Sprintf("page %d of site %d", n, i),
			fmt.Sprint((2*n+1)%smallPages), fmt.Sprint((2*n+2)%smallPages), "/private", "/missing", "/terms", "//"+l.small((i+1)%smallHosts)+":PORT/3"))
	}
}

func (l *library) start(t *testing.T) *crawlPair {
	seeds := []string{l.url(l.manual() + "/index.html")}
	for i := range smallHosts {
		seeds = append(seeds, l.url(l.small(i)+"/0"))
	}
	return startPair(t, l.source, 0, seeds...)
}

// check requires that every page was fetched once and politely, and is in the export.
func (l *library) check(t *testing.T, c *crawlPair) {
	l.stack.expectPolite(t, l.manual(), manualDelay)
	hits := l.stack.hits(l.manual())
	for _, path := range l.pages {
		if row := c.rows[l.url(l.manual()+path)]; hits[path] != 1 || row["outcome"] != "ok" || row["title"] == "" {
			t.Fatalf("%s was asked for %d times, and has the row %.200v", path, hits[path], row)
		}
	}
	want := map[string]int{"/robots.txt": 1, "/missing": 1, "/terms": 1}
	for n := range smallPages {
		want[fmt.Sprint("/", n)] = 1
	}
	terms := map[any]int{}
	for i := range smallHosts {
		l.stack.expectPolite(t, l.small(i), max(manualDelay, smallDelay(i)))
		expectEqual(t, "requests to "+l.small(i), l.stack.hits(l.small(i)), want)
		terms[c.rows[l.url(l.small(i)+"/terms")]["outcome"]]++
	}
	expectEqual(t, "outcomes of the page that all small sites have", terms, map[any]int{"ok": 1, "duplicate": smallHosts - 1})
	expectWARC(t, c.rows, stack.objects(t, "warc/"+l.source+"/"))
	expectWARC(t, c.rows, c.laptopFiles(t, "warc"))
	t.Logf("%d rows, %d of them pages of the manual, in %v", len(c.rows), len(l.pages),
		c.run.Ended.Sub(c.run.Started).Round(time.Second))
}

// The two crawls take turns, so that the purge does not reach the first.
func TestManual(t *testing.T) {
	t.Parallel()
	t.Run("uploaded", func(t *testing.T) {
		l := newLibrary(t, "manual")
		c := l.start(t).finish(t)
		l.check(t, c)
		expectFetchesAtOnce(t, c.run)
	})
	t.Run("every queue purged half-way", func(t *testing.T) {
		l := newLibrary(t, "purged")
		// The site stalls, for less than a request's timeout, so that the crawl does not run on
		// while the stack is turned off.
		stall, release := context.WithCancel(t.Context())
		defer release()
		var reached atomic.Bool
		l.halfway = func() {
			reached.Store(true)
			_ = model.Sleep(stall, 10*time.Second) // it fails when released
		}
		stack.purging.Lock()
		purged := sync.OnceFunc(stack.purging.Unlock)
		defer purged()
		c := l.start(t)
		await(t, "half of the manual", reached.Load)
		resume := stack.queues.turnOff(t)
		release()
		// A message that a function already holds would outlive the purge.
		stack.queues.awaitIdle(t)
		lost, fetched := stack.queues.purge(t), len(l.stack.asked(l.manual()))
		if lost == 0 || fetched >= len(l.pages) {
			t.Fatalf("the purge came too late: it lost %d messages after %d requests", lost, fetched)
		}
		t.Logf("the purge lost %d messages after %d requests", lost, fetched)
		resume()
		purged()
		l.check(t, c.finish(t))
	})
}

// reportLine is the line with which Lambda ends an invocation's log, in its text or its JSON form.
var reportLine = regexp.MustCompile(`(?:^REPORT .*?\tDuration: |"durationMs": ?)([0-9.]+)`)

// expectFetchesAtOnce looks for two of fetch's log streams, and so two processes, that were at work
// together during a run, for longer than a log's times can be off.
func expectFetchesAtOnce(t *testing.T, run *model.Run) {
	const together = time.Second
	type invocation struct {
		stream     string
		start, end time.Time
	}
	var all []invocation
	for _, e := range stack.log(t, model.Fetch) {
		if match := reportLine.FindStringSubmatch(*e.Message); match != nil {
			took, err := time.ParseDuration(match[1] + "ms")
			must(t, err)
			if end := time.UnixMilli(*e.Timestamp); end.After(run.Started) && end.Before(run.Ended) {
				all = append(all, invocation{*e.LogStreamName, end.Add(-took), end})
			}
		}
	}
	most := 0
	for _, a := range all {
		streams := map[string]bool{}
		for _, b := range all {
			if !b.start.After(a.start) && b.end.After(a.start.Add(together)) {
				streams[b.stream] = true
			}
		}
		most = max(most, len(streams))
	}
	t.Logf("%d fetch processes at once", most)
	if most < 2 {
		t.Errorf("no two of %d invocations of fetch ran together for %v", len(all), together)
	}
}
