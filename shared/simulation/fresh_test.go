package simulation

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/store"
)

func (w *world) wantFetched(want map[string]int) {
	w.t.Helper()
	if diff := cmp.Diff(want, w.fetched()); diff != "" {
		w.fatalf("the recrawl's requests differ (-want +got):\n%s", diff)
	}
}

func TestRecrawlAsksOnlyForWhatIsStale(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, oneSite(4), func(w *world) {
		w.crawl()
		w.recrawl()
		w.wantFetched(map[string]int{site + "/": 304})
		if share, _ := w.lastRun().Staleness(time.Now()); share != 0 {
			w.fatalf("a share of %v is stale just after a crawl", share)
		}

		w.web.edit(site+"/p/1", "edited")
		w.web.link(site+"/p/1", site+"/added", page{text: "a new page"})
		w.web.pages[site+"/p/2"] = page{status: http.StatusNotFound}
		time.Sleep(100 * day)
		if share, oldest := w.lastRun().Staleness(time.Now()); share != 1 || oldest < 10*day || oldest > 100*day {
			w.fatalf("after 100 days a share of %v is stale, the oldest by %s", share, oldest)
		}
		w.recrawl()
		w.wantFetched(map[string]int{
			site + "/": 304, site + "/p/1": 200, site + "/p/2": 404, site + "/p/3": 304, site + "/added": 200,
			site + "/sitemap.xml": 404,
		})
		w.checkPromises()
		run := w.lastRun()
		share, _ := run.Staleness(time.Now())
		if run.Counts.New != 1 || run.Counts.Changed != 1 || run.Counts.Died != 1 || share != 0 {
			w.fatalf("the recrawl counts %+v, and leaves a share of %v stale", run.Counts, share)
		}
	})
}

// A recrawl reaches each stale URL twice at once: among its known URLs, and by a link on a changed page.
func TestRecrawlAndLinkMeet(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(3, 30)) {
		onBothBackends(t, seed, someFaults(seed), oneSite(8), func(w *world) {
			w.crawl()
			for url := range w.web.outcomes() {
				w.web.edit(url, "the second edition of "+url)
			}
			time.Sleep(100 * day)
			// The seeds come again, so their links race with the reading of the known URLs.
			in := w.newRound()
			in.Read = w.seeds(source, w.web.seeds...).Read
			w.run(in)
			w.checkPromises()
			if c := w.lastRun().Counts; c.Claimed != 8 || c.Changed != 8 {
				w.fatalf("8 pages changed, and the recrawl counts %+v", c)
			}
		})
	}
}

// One page duplicates another, and then the original changes or is deleted. The duplicate must keep the content.
func TestDuplicateOutlivesItsOriginal(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(4, 30)) {
		onBothBackends(t, seed, someFaults(seed/2), oneSite(2), func(w *world) {
			const old = "the old content"
			w.web.link(site+"/", site+"/a", page{text: old})
			w.web.link(site+"/p/1", site+"/copy", page{text: old})
			w.crawl()
			w.web.pages[site+"/a"] = []page{{text: "something else"}, {status: http.StatusGone}}[seed%2]
			time.Sleep(100 * day)
			w.recrawl()
			w.checkPromises()
			var exported []string
			w.expect(w.reader().Export(w.t.Context(), query.Selection{}, func(row query.Row) error {
				if strings.Contains(row.Text, old) {
					exported = append(exported, row.URL)
				}
				return nil
			}))
			if !slices.Equal(exported, []string{site + "/copy"}) || w.fetched()[site+"/copy"] != http.StatusNotModified {
				w.fatalf("the old content is exported under %v, after %v", exported, w.fetched())
			}
		})
	}
}

// setSitemap gives the site a sitemap that has the given XML beside each URL.
func (w *web) setSitemap(entries map[string]string) {
	text := `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	for _, url := range slices.Sorted(maps.Keys(entries)) {
		text += "<url><loc>" + url + "</loc>" + entries[url] + "</url>"
	}
	w.pages[site+"/sitemap.xml"] = page{xml: true, text: text + "</urlset>"}
	w.edit(site+"/robots.txt", "Sitemap: "+site+"/sitemap.xml\n")
}

func TestListingsBringPagesForward(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, oneSite(5), func(w *world) {
		publish := func(changed time.Time) {
			date := changed.UTC().Format(time.RFC3339)
			w.web.setSitemap(map[string]string{
				site + "/p/1": "<lastmod>" + date + "</lastmod>", site + "/p/2": "<lastmod>1999-01-01</lastmod>",
			})
			w.web.pages[site+"/feed"] = page{xml: true, text: `<feed xmlns="http://www.w3.org/2005/Atom">` +
				`<entry><link href="` + site + `/p/3"/><updated>` + date + `</updated></entry></feed>`}
		}
		w.web.edit(site+"/", `<link rel=alternate type=application/atom+xml href=/feed>`)
		publish(time.Now().Add(-day))
		w.crawl()
		time.Sleep(10 * time.Minute)
		publish(time.Now())
		w.recrawl()
		w.wantFetched(map[string]int{
			site + "/": 304, site + "/sitemap.xml": 200, site + "/feed": 200, site + "/p/1": 304, site + "/p/3": 304,
		})
		w.recrawl()
		w.wantFetched(map[string]int{site + "/": 304, site + "/sitemap.xml": 304, site + "/feed": 304})
	})
}

func TestScheduleDoublesNoRun(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		simulate(t, seed, someFaults(seed), smallWeb(), func(w *world) {
			c := w.aws()
			w.web.addSite("slow", 4, time.Minute)
			w.settings.Schedule, w.settings.Seeds = "rate(1 minute)", w.web.seeds
			fire := func() {
				c.command(func(ctx context.Context, s *pipeline.Pipeline) error {
					return s.Seed.OpenScheduled(ctx, source, w.settings)
				})
			}
			c.after(time.Millisecond, fire)
			for range 3 {
				fire()
				c.minute()
			}
			c.finish()
			w.checkPromises()
			if len(w.runs()) != 1 {
				w.fatalf("the schedule started %d runs", len(w.runs()))
			}
			w.newRound()
			fire()
			c.finish()
			if len(w.runs()) != 2 || w.fetched()[site+"/"] != http.StatusNotModified {
				w.fatalf("after the run's end, the schedule led to %v", w.fetched())
			}
		})
	}
}

// DynamoDB may keep an expired item for days, and these tables keep it for ever. The reader must skip expired rows.
func TestRetention(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(3)(), func(w *world) {
		w.settings.MaxPages = twoShards
		w.settings.MinAge, w.settings.MaxAge, w.settings.Retention = 9*day, 10*day, 25*day
		w.web.link(site+"/", site+"/copy", w.web.pages[site+"/p/2"])
		w.crawl()
		for range sized(15, 100) {
			time.Sleep(3 * day)
			if diff := cmp.Diff(w.web.outcomes(), w.export()); diff != "" {
				w.fatalf("after %d runs the export differs (-want +got):\n%s", len(w.runs()), diff)
			}
			w.recrawl()
		}
		// A forgotten URL is new again, even to a crawl, which never refetches.
		time.Sleep(26 * day)
		if left := w.export(); len(left) > 0 {
			w.fatalf("%v outlast their retention", left)
		}
		w.settings.MaxDepth = 0
		w.crawl()
		if w.lastRun().Counts.Refused["max_depth"] != 3 {
			w.fatalf("three forgotten URLs are too deep, and the crawl counts %+v", w.lastRun().Counts)
		}
		w.settings.MaxDepth = 1
		w.crawl()
		if c := w.lastRun().Counts; c.New != 3 || !maps.Equal(w.web.outcomes(), w.export()) {
			w.fatalf("a crawl after the retention counts %+v", c)
		}
	})
}

// A run that begins just before a body must be stored again still asks conditionally. The 304 must
// not keep the page fresh until after the body has expired.
func TestLate304DoesNotOutlastItsBody(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(2)(), func(w *world) {
		w.settings.MinAge, w.settings.MaxAge, w.settings.Retention = 10*day, 10*day, 25*day
		w.crawl()
		time.Sleep(time.Until(w.lastRun().RenewAt(w.seen(site+"/p/1").Kept.Stored)) - time.Millisecond)
		w.recrawl()
		seen := w.seen(site + "/p/1")
		if w.fetched()[seen.URL] != http.StatusNotModified || seen.FreshUntil.After(seen.Kept.Stored.Add(25*day)) {
			w.fatalf("the page is fresh for longer than its body is kept: %+v", seen)
		}
	})
}

func Test304ForAPurgedPageIsIgnored(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(1)(), func(w *world) {
		w.crawl()
		w.aws().start(w.newRound())
		for !w.seen(site + "/").Waiting {
			time.Sleep(100 * time.Millisecond)
		}
		var tx store.Tx
		seen := w.seen(site + "/")
		seen.Last, seen.Kept = model.Result{}, model.Kept{}
		tx.PutSeen(source, seen)
		w.expect(w.store.Commit(w.t.Context(), &tx))
		w.aws().finish()
		if w.lastRun().Counts.Settled() != 0 {
			w.fatalf("the 304 was counted: %+v", w.lastRun().Counts)
		}
		w.recrawl()
		w.wantFetched(map[string]int{site + "/": 200})
	})
}

func TestOptOutReachesUnchangedPages(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, oneSite(1), func(w *world) {
		w.crawl()
		w.web.edit(site+"/robots.txt", "User-agent: *\nContent-Signal: ai-train=no\nAllow: /\n")
		w.recrawl()
		last := w.seen(site + "/").Last
		if w.fetched()[site+"/"] != http.StatusNotModified || !slices.Contains(last.OptOuts, "ai-train=no") {
			w.fatalf("the page's result is %+v", last)
		}
	})
}
