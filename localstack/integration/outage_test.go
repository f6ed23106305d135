//go:build integration

package integration_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAnOutageDeletesNothing(t *testing.T) {
	t.Parallel()
	const source, host = "outage", "outage.localhost"
	var down atomic.Bool
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.HandleFunc(host+"/", func(w http.ResponseWriter, r *http.Request) {
			if down.Load() || r.URL.Path == "/robots.txt" {
				http.NotFound(w, r)
				return
			}
			page(r.URL.Path, "/a", "/b", "/c")(w, r)
		})
	})
	want := []string{w.url(host + "/"), w.url(host + "/a"), w.url(host + "/b"), w.url(host + "/c")}
	expect := func(health, cause string) {
		t.Helper()
		expectEqual(t, "the export", urlsOf(t, stack.weft(t, 0, "export", "--source", source)), want)
		expectEqual(t, "the export since the crawl", stack.weft(t, 0, "export", "--since", "1", "--source", source), "")
		expectEqual(t, "the saved query", urlsOf(t, stack.savedQuery(t, source)), want)
		got := jsonLines[statusReport](t, stack.weft(t, 0, "status", "--json", "--source", source))[0].Sources[0]
		if got.Health != health || !strings.Contains(got.Cause, cause) {
			t.Errorf("the status is %+v, want %s with %q", got, health, cause)
		}
	}
	events := stack.subscribe(t, source)
	expectEqual(t, "the stream", urlsOf(t, stack.weft(t, 0, "crawl", want[0], "--stream", "--source", source)), want)
	down.Store(true)
	expectEqual(t, "the outage's stream", stack.weft(t, someFailed, "recrawl", "--all", "--stream", "--source", source), "")
	expect("degraded", "4 of 4 good pages looked at on "+host+" answer 404")
	down.Store(false)
	stack.weft(t, 0, "recrawl", "--source", source)
	expect("healthy", "")
	expectEqual(t, "the events", events(3), []string{
		"1 ended []", "1 new " + want[0], "1 new " + want[1], "1 new " + want[2], "1 new " + want[3],
		"2 ended [outage]", "3 ended []",
	})
}
