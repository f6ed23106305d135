package simulation

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

const (
	ownSite    = "http://a.localhost"
	otherSite  = "http://other.localhost"
	busySite   = "http://busy.localhost"
	silentSite = "http://silent.localhost"
)

// linkedWeb is a site of three pages, whose links lead to files and to other sites in every state.
func linkedWeb() *web {
	w := newWeb()
	front := w.addSite("a", 3, 0) + "/"
	w.pages[otherSite+"/robots.txt"] = page{text: "User-agent: *\nDisallow: /private\nSitemap: " + otherSite + "/map.xml\n"}
	w.pages[otherSite+"/beyond"] = page{text: "beyond"}
	w.pages[otherSite+"/end"] = page{status: http.StatusGone}
	w.pages[silentSite+"/robots.txt"] = page{failures: 100, hangs: true}
	w.pages[busySite+"/robots.txt"] = page{status: http.StatusTooManyRequests}
	for url, p := range map[string]page{
		ownSite + "/fares.zip":                    {text: "PK", mime: "application/zip"},
		ownSite + "/lost.zip":                     {status: http.StatusNotFound},
		otherSite + "/friend":                     {text: "friend", links: []string{otherSite + "/beyond"}},
		otherSite + "/moved":                      {redirect: otherSite + "/end"},
		otherSite + "/flaky":                      {text: "flaky", failures: 1},
		otherSite + "/down":                       {failures: 100},
		otherSite + "/shy":                        {status: 999},
		otherSite + "/private":                    {},
		otherSite + "/items/7/delete":             {},
		busySite + "/":                            {},
		otherSite + "/excluded":                   {},
		otherSite + "/wp-login.php?action=logout": {},
		silentSite + "/":                          {},
	} {
		w.link(front, url, p)
	}
	w.link(ownSite+"/p/1", otherSite+"/friend", w.pages[otherSite+"/friend"])
	return w
}

func probedOutcomes() map[string]model.Outcome {
	return map[string]model.Outcome{
		ownSite + "/": model.OK, ownSite + "/p/1": model.OK, ownSite + "/p/2": model.OK,
		ownSite + "/fares.zip": model.Skipped, ownSite + "/lost.zip": model.Missing,
		otherSite + "/friend": model.Skipped, otherSite + "/moved": model.Redirect, otherSite + "/end": model.Gone,
		otherSite + "/flaky": model.Skipped, otherSite + "/down": model.Failed, otherSite + "/shy": model.Blocked,
		otherSite + "/private": model.Disallowed, silentSite + "/": model.Failed, busySite + "/": model.Blocked,
	}
}

func (w *world) checkProbed(want map[string]model.Outcome) {
	w.t.Helper()
	w.checkPolite()
	if diff := cmp.Diff(want, w.export()); diff != "" {
		w.fatalf("the export differs (-want +got):\n%s", diff)
	}
	run := w.lastRun()
	if c := run.Counts; run.Audit.Result != model.Success || c.Errors()+c.Waiting()+c.Retrying+c.Assets != 0 {
		w.fatalf("the probes count against the run: %+v, %+v", run.Audit, c)
	}
}

func TestCheckLinksUnderFaults(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(3, 30)) {
		f := faults{atRandom: 0.02 * float64(min(seed, 1)), lose: 0.1, repeat: 0.2, skew: time.Second}
		onBothBackends(t, seed, f, linkedWeb, func(w *world) {
			w.settings.CheckLinks, w.settings.Exclude, w.settings.MaxPages = true, []string{"excluded"}, 3
			w.crawl()
			w.checkProbed(probedOutcomes())
			want := model.Probes{Claimed: 11, Redirects: 1, Alive: 3, Broken: 4, Unknown: 3}
			if c := w.lastRun().Counts; c.Probes != want || c.Pages != 3 {
				w.fatalf("counted %d pages and %+v, want 3 and %+v", c.Pages, c.Probes, want)
			}
			if asked := w.web.asked; seed == 0 && (asked[otherSite+"/friend"] != 1 || asked[silentSite+"/robots.txt"] != 2) {
				w.fatalf("asked for %v", asked)
			}
		})
	}
}

func TestCheckLinksFromRunToRun(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, linkedWeb, func(w *world) {
		want := probedOutcomes()
		w.settings.Exclude = []string{"excluded"}
		w.crawl()
		w.settings.CheckLinks = true
		w.run(seed.Request{Source: source, Settings: w.settings})
		w.checkProbed(want)

		w.recrawl()
		if status, asked := w.fetched()[otherSite+"/friend"]; asked {
			w.fatalf("a link that is not due was checked again, with status %d", status)
		}
		w.web.pages[otherSite+"/flaky"], want[otherSite+"/flaky"] = page{failures: 100}, model.Failed
		all := w.newRound()
		all.Kind = model.RecrawlAll
		w.run(all)
		w.checkProbed(want)

		w.web.pages[ownSite+"/lost.zip"], want[ownSite+"/lost.zip"] = page{}, model.Skipped
		time.Sleep(2 * w.settings.MaxAge)
		w.recrawl()
		w.checkProbed(want)

		w.settings.Scope, w.settings.Exclude = config.ScopeWeb, []string{"excluded|silent|busy|delete|down|flaky|shy"}
		w.recrawl()
		if got := w.export(); got[otherSite+"/friend"] != model.OK || got[otherSite+"/beyond"] != model.OK {
			w.fatalf("a checked URL that came into scope was not crawled: %v", got)
		}
	})
}

func TestNoCheckedHostHoldsARun(t *testing.T) {
	t.Parallel()
	sites := func() *web {
		w := newWeb()
		front := w.addSite("a", 1, 0) + "/"
		w.pages[otherSite+"/robots.txt"] = page{text: "User-agent: *\nCrawl-delay: 3600\n"}
		for i := range 40 {
			w.link(front, fmt.Sprint(otherSite, "/", i), page{})
			w.link(front, fmt.Sprint(silentSite, "/", i), page{failures: 100, hangs: true})
		}
		return w
	}
	onBothBackends(t, 1, faults{}, sites, func(w *world) {
		w.settings.CheckLinks = true
		w.crawl()
		run, want := w.lastRun(), model.Probes{Claimed: 80, Broken: 40, Unknown: 40}
		if took := run.Ended.Sub(run.Started); took > 5*time.Minute || run.Counts.Probes != want ||
			run.Ending != model.Complete || run.Audit.Result != model.Success {
			w.fatalf("the run ended as %s after %s, with %+v and %+v", run.Ending, took, run.Counts.Probes, run.Audit)
		}
	})
}

func TestEntriesOfSitemapsAreNotChecked(t *testing.T) {
	t.Parallel()
	sites := func() *web {
		w := newWeb()
		w.addSite("a", 1, 0)
		w.pages[ownSite+"/sitemap.xml"] = page{xml: true, text: `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` +
			`<url><loc>` + ownSite + `/listed.zip</loc></url></urlset>`}
		return w
	}
	onBothBackends(t, 1, faults{}, sites, func(w *world) {
		w.settings.CheckLinks = true
		w.crawl()
		if c := w.lastRun().Counts; c.Probes.Claimed != 0 || c.Refused["extension"] != 1 {
			w.fatalf("counted %+v", c)
		}
	})
}

// A link marked nofollow is probed at once. A later page has it without the mark, which brings it into the crawl.
func TestAProbedURLIsCrawledInTheSameRun(t *testing.T) {
	t.Parallel()
	sites := func() *web {
		w := newWeb()
		w.addSite("a", 4, 0)
		w.pages[otherSite+"/robots.txt"] = page{}
		w.edit(ownSite+"/", `<a rel=nofollow href="`+otherSite+`/friend">A friend</a>`)
		w.link(ownSite+"/p/3", otherSite+"/friend", page{text: "friend"})
		return w
	}
	for n := range uint64(sized(3, 30)) {
		onBothBackends(t, n, faults{atRandom: 0.02, repeat: 0.2}, sites, func(w *world) {
			w.settings.CheckLinks, w.settings.Scope = true, config.ScopeWeb
			w.crawl()
			run := w.lastRun()
			why, err := w.reader().Why(w.t.Context(), otherSite+"/friend")
			if err != nil || why.Outcome != model.OK ||
				run.Counts.Probes.Claimed != 1 || run.Counts.Waiting() != 0 || run.SourceStats.Pages != 5 {
				w.fatalf("why says %+v, %v; the run has %+v and %+v", why, err, run.Counts, run.SourceStats)
			}
		})
	}
}
