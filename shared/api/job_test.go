package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

func TestABatchHasADocumentForEachURL(t *testing.T) {
	w := newWorld(t, map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /private",
		"/a":          page("Same", "/unasked"), "/twin": page("Same", "/unasked"),
		"/hidden": `<html><meta name=robots content=noindex>` + page("Hidden"),
		"/old":    "-> /a", "/older": "-> /old", "/one": "-> /new", "/two": "-> /new", "/new": page("New"),
		"/gated": page("Gated"), "/gate": "cookie -> /gated", "/closed": "-> /private/2",
	})
	urls := []string{"no"}
	for _, path := range strings.Fields("a twin hidden old older one two gated lost private closed") {
		urls = append(urls, "SITE/"+path)
	}
	url, r := w.finish("/v2/batch/scrape", fields{"urls": urls, "formats": []string{"markdown", "rawHtml"}})
	w.equal("documents", outline(r), "/a /a 200", "/gated /gated 200", "/hidden /hidden 200", "/lost /lost 404",
		"/old /a 200", "/older /a 200", "/one /new 200", "/twin /twin 200", "/two /new 200")
	for _, d := range data[[]document](r) {
		whole := strings.Contains(d.Markdown, "paragraph") && strings.Contains(d.RawHTML, "<main>")
		if d.Metadata.Error == "" && !whole {
			t.Errorf("%+v lacks its content", d)
		}
	}
	problems := w.call("GET", url+"/errors", nil)
	w.equal("blocked", slices.Sorted(slices.Values(problems.RobotsBlocked)), "/closed", "/private")
	if r.Completed != 9 || r.Total != 9 || fmt.Sprint(problems.Errors) != "[{/lost MISSING HTTP 404 Not Found}]" {
		t.Errorf("%d of %d are completed, with the errors %v", r.Completed, r.Total, problems.Errors)
	}
}

func TestACrawlKeepsToItsOptions(t *testing.T) {
	w := newWorld(t, map[string]string{
		"/sitemap.xml": "<urlset><url><loc>SITE/blog/listed</loc></url></urlset>",
		"/":            "-> /blog",
		"/blog":        page("Blog", "/blog/one", "/blog/moved", "/blog/one?print", "/about?blog"),
		"/blog/one":    page("One", "/blog/two"), "/blog/one?print": page("Print"), "/blog/moved": "-> /blog/one",
		"/blog/two": page("Two"), "/blog/listed": page("Listed", "/blog/two"), "/about?blog": page("About"),
		"/guide": "-> /en/guide/", "/en/guide/": page("Guide", "step", "/blog"), "/en/guide/step": page("Step"),
	})
	for want, body := range map[string]fields{
		"Blog Listed One Print Two":       {},
		"About Blog Listed One Print Two": {"crawlEntireDomain": true},
		"Blog One Two":                    {"sitemap": "skip", "ignoreQueryParameters": true},
		"Blog Listed":                     {"sitemap": "only"},
		"Blog Listed One Print":           {"maxDiscoveryDepth": 1},
		"Blog One Print":                  {"crawlEntireDomain": true, "includePaths": []string{"^/blog/one$", "^blog"}},
		"About Blog":                      {"crawlEntireDomain": true, "excludePaths": []string{"blog."}},
		"Blog Listed Two":                 {"excludePaths": []string{"^http.*one"}, "regexOnFullURL": true},
		"Guide Step":                      {"url": "SITE/guide"},
		"Blog":                            {"url": "SITE/", "limit": 1},
	} {
		if body["url"] == nil {
			body["url"] = "SITE/blog"
		}
		_, r := w.finish("/v2/crawl", body)
		var got []string
		for _, d := range data[[]document](r) {
			got = append(got, d.Metadata.Title)
		}
		w.equal(fmt.Sprint(body), slices.Sorted(slices.Values(got)), strings.Fields(want)...)
	}
}

func TestPagesHoldEachDocumentOnce(t *testing.T) {
	pages, urls := map[string]string{}, []string{}
	for i := range 5 {
		pages[fmt.Sprint("/", i)] = page(fmt.Sprint(i)) + "<!--" + strings.Repeat("x", 3<<20) + "-->"
		urls = append(urls, fmt.Sprint("SITE/", i))
	}
	w := newWorld(t, pages)
	url, first := w.finish("/v2/batch/scrape", fields{"urls": urls, "formats": []string{"rawHtml"}})
	second := w.call("GET", first.Next, nil)
	w.equal("next", []string{first.Next, second.Next}, url+"?skip=3", "")
	w.equal("documents", slices.Sorted(slices.Values(slices.Concat(outline(first), outline(second)))),
		"/0 /0 200", "/1 /1 200", "/2 /2 200", "/3 /3 200", "/4 /4 200")
}

func TestAJobsURLHasTheNameThatTheClientUsed(t *testing.T) {
	w := newWorld(t, nil)
	headers := []string{"Host", "weft.example", "X-Forwarded-Proto", "https", "X-Idempotency-Key", "once"}
	body := fields{"urls": []string{"SITE/", "no"}}
	first, again := w.call("POST", "/v2/batch/scrape", body, headers...), w.call("POST", "/v2/batch/scrape", body, headers...)
	w.equal("the job", append(again.InvalidURLs, again.URL), "no", "https://weft.example/v2/batch/scrape/"+first.ID)
}

func TestAWebhookGetsTheEventsThatItWants(t *testing.T) {
	w := newWorld(t, map[string]string{"/old": "-> /", "/": page("Home")})
	events := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, in *http.Request) {
		var e struct {
			Type     string
			Data     []document
			Metadata map[string]string
		}
		_ = json.NewDecoder(in.Body).Decode(&e)
		events <- fmt.Sprint(e.Type, " ", len(e.Data), " ", e.Metadata, " ", in.Header.Get("X-Secret"))
	}))
	defer hook.Close()
	w.finish("/v2/crawl", fields{"url": "SITE/old", "webhook": fields{
		"url": hook.URL, "events": []string{"page", "completed"},
		"headers": fields{"X-Secret": "s"}, "metadata": fields{"a": "b"},
	}})
	w.equal("events", []string{<-events, <-events}, "crawl.page 1 map[a:b] s", "crawl.completed 0 map[a:b] s")
}

func TestAWatcherSeesACancelledJobEnd(t *testing.T) {
	w := newWorld(t, map[string]string{"/": page("Home", "/next"), "/next": page("Next")})
	job := w.call("POST", "/v2/crawl", fields{"url": "SITE/", "delay": 60})
	withKey := &websocket.DialOptions{Subprotocols: []string{key}}
	socket, _, err := websocket.Dial(t.Context(), job.URL, withKey) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = socket.CloseNow() }()
	for status := "scraping"; status != "cancelled"; {
		var message struct {
			Type string
			Data struct{ Status string }
		}
		if err := wsjson.Read(t.Context(), socket, &message); err != nil || message.Type == "done" {
			t.Fatalf("got %+v and %v", message, err)
		}
		status = message.Data.Status
		w.equal("DELETE", []string{w.call("DELETE", job.URL, nil).Status}, "cancelled")
	}
}
