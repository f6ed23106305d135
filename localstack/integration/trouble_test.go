//go:build integration

package integration_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
)

func TestRetryAfterQuietsTheHost(t *testing.T) {
	t.Parallel()
	// The wait is longer than a visit's own, so the host is parked and the sweep must wake it.
	const host, wait = "limited.localhost", 25 * time.Second
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/{$}", page("start", "a", "busy", "z"))
		sites.Handle(host+"/a", page("a"))
		sites.Handle(host+"/z", page("z"))
		sites.Handle(host+"/busy", firstThen(status(http.StatusTooManyRequests, "Retry-After", "25"), page("busy")))
	})
	c := startPair(t, "limited", 0, w.url(host+"/")).finish(t)
	c.rows.expectOutcomes(t, w, map[string]model.Outcome{
		host + "/": model.OK, host + "/a": model.OK, host + "/busy": model.OK, host + "/z": model.OK,
	})
	for _, v := range []*view{&w.stack, &w.laptop} {
		v.expectPolite(t, host, delay)
		expectEqual(t, "requests", v.hits(host), map[string]int{"/robots.txt": 1, "/": 1, "/a": 1, "/busy": 2, "/z": 1})
		asked := v.asked(host)
		if i := slices.IndexFunc(asked, func(r request) bool { return r.path == "/busy" }); !t.Failed() && asked[i+1].start.Sub(asked[i].end) < wait {
			t.Errorf("%s was asked for %v after the 429, want %v", asked[i+1].path, asked[i+1].start.Sub(asked[i].end), wait)
		}
	}
}

func TestDeadHostFailsAlone(t *testing.T) {
	t.Parallel()
	const dead, alive = "dead.localhost", "alive.localhost"
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.HandleFunc(dead+"/", hangUp)
		sites.Handle(alive+"/{$}", page("alive", "next"))
		sites.Handle(alive+"/next", page("next"))
	})
	c := startPair(t, "dead", someFailed, w.url(dead+"/a"), w.url(dead+"/b"), w.url(dead+"/c"), w.url(alive+"/")).finish(t)
	c.rows.expectOutcomes(t, w, map[string]model.Outcome{
		dead + "/a": model.Failed, dead + "/b": model.Failed, dead + "/c": model.Failed, alive + "/": model.OK,
		alive + "/next": model.OK,
	})
	if reason, _ := c.rows[w.url(dead+"/a")]["reason"].(string); !strings.Contains(reason, "robots.txt") {
		t.Errorf("the reason is %q, which does not name robots.txt", reason)
	}
	for _, v := range []*view{&w.stack, &w.laptop} {
		expectEqual(t, "requests", v.hits(dead), map[string]int{"/robots.txt": frontier.MaxTries})
		asked := v.asked(dead)
		for i := 1; i < len(asked); i++ {
			if gap, least := asked[i].start.Sub(asked[i-1].end), (frontier.Fault{}).Backoff(i, 1); gap < least {
				t.Errorf("try %d came after %v, want %v or more", i+1, gap, least)
			}
		}
	}
}

func TestRedirectChain(t *testing.T) {
	t.Parallel()
	const old, moved = "old.localhost", "moved.localhost"
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(old+"/1", redirect(http.StatusMovedPermanently, "/2"))
		sites.Handle(old+"/2", redirect(http.StatusFound, "http://"+moved+":PORT/3"))
		sites.Handle(moved+"/robots.txt", file("text/plain", "User-agent: *\nDisallow: /private\n"))
		sites.Handle(moved+"/3", redirect(http.StatusPermanentRedirect, "/home"))
		sites.Handle(moved+"/home", page("home", "3", "sly"))
		sites.Handle(moved+"/sly", redirect(http.StatusTemporaryRedirect, "/private"))
	})
	c := startPair(t, "redirects", 0, w.url(old+"/1")).finish(t)
	c.rows.expectOutcomes(t, w, map[string]model.Outcome{
		old + "/1": model.Redirect, old + "/2": model.Redirect, moved + "/3": model.Redirect,
		moved + "/home": model.OK, moved + "/sly": model.Redirect, moved + "/private": model.Disallowed,
	})
	expectEqual[any](t, "redirect_to", c.rows[w.url(old+"/2")]["redirect_to"], w.url(moved+"/3"))
	expectEqual(t, "requests", w.stack.hits(moved), map[string]int{"/robots.txt": 1, "/3": 1, "/home": 1, "/sly": 1})
	w.stack.expectPolite(t, old, delay)
	w.stack.expectPolite(t, moved, delay)
}

func TestSitemapLeadsToUnlinkedPages(t *testing.T) {
	t.Parallel()
	const host, origin = "mapped.localhost", "http://mapped.localhost:PORT"
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/robots.txt", file("text/plain", "Sitemap: "+origin+"/index.xml\n"))
		sites.Handle(host+"/index.xml", file("application/xml",
			"<sitemapindex><sitemap><loc>"+origin+"/pages.xml</loc></sitemap></sitemapindex>"))
		sites.Handle(host+"/pages.xml", file("application/xml", "<urlset><url><loc>"+origin+"/docs/a</loc></url><url><loc>"+
			origin+"/docs/b</loc></url><url><loc>"+origin+"/outside</loc></url></urlset>"))
		sites.Handle(host+"/docs/{$}", page("start"))
		sites.Handle(host+"/docs/a", page("a"))
		sites.Handle(host+"/docs/b", page("b"))
	})
	c := startPair(t, "sitemap", 0, w.url(host+"/docs/")).finish(t)
	for _, path := range []string{"/docs/", "/docs/a", "/docs/b"} {
		expectEqual[any](t, "outcome of "+path, c.rows[w.url(host+path)]["outcome"], "ok")
	}
	expectEqual(t, "requests", w.stack.hits(host), map[string]int{
		"/robots.txt": 1, "/index.xml": 1, "/pages.xml": 1, "/docs/": 1, "/docs/a": 1, "/docs/b": 1,
	})
	w.stack.expectPolite(t, host, delay)
}

func TestBadSeedLineIsReportedAndTheRestCrawled(t *testing.T) {
	t.Parallel()
	const host, position = "lines.localhost", "lines.txt:3"
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/before", page("before"))
		sites.Handle(host+"/after", page("after"))
	})
	c := startPair(t, "lines", 0, "\ufeff# saved on Windows\r", w.url(host+"/before")+"\r", "http://[broken\r",
		w.url(host+"/after")+"\r").finish(t)
	c.rows.expectOutcomes(t, w, map[string]model.Outcome{host + "/before": model.OK, host + "/after": model.OK})
	for where, text := range map[string]string{
		"the run's notes": strings.Join(c.run.Notes, "\n"), "the functions' logs": stack.logText(t),
		"the laptop's output": c.laptopLog,
	} {
		if !strings.Contains(text, position) {
			t.Errorf("%s is not in %s:\n%.1000s", position, where, text)
		}
	}
}
