package simulation

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// deploySitemap crawls one site whose sitemap lists all of its pages, with transactions of 250 ms.
func (w *world) deploySitemap(pages, maxPages int) *account {
	sites := newWideWeb([]int{pages}, 1)
	sites.intercept = func(r *http.Request) *http.Response {
		if r.URL.Path != "/sitemap.xml" {
			return nil
		}
		var b strings.Builder
		b.WriteString(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
		for i := pages - 1; i > 0; i-- {
			fmt.Fprintf(&b, "<url><loc>http://%s%s%d</loc></url>", r.URL.Host, articlePath, i)
		}
		return &http.Response{
			StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/xml"}}, ContentLength: -1,
			Body: io.NopCloser(strings.NewReader(b.String() + "</urlset>")),
		}
	}
	d := defaultStack()
	d.transaction = 250 * time.Millisecond
	w.settings.MaxPagesPerHost = 1e9
	a := w.deploy(d, sites)
	w.settings.MaxPages = maxPages
	return a
}

// The run has no page limit, and is stopped once the host has had several refills.
func TestALongSitemapLosesNoCommit(t *testing.T) {
	t.Parallel()
	pages := sized(5000, 50_000)
	for seed := range uint64(sized(1, 100)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, seed, faults{}, newWeb(), func(w *world) {
				a := w.deploySitemap(pages, 1e9)
				time.Sleep(8 * time.Minute)
				env := stage.NewEnv(stage.Backend{Tables: w.folder.Tables, Bucket: w.folder.Bucket})
				w.expect(env.Stop(w.t.Context(), w.lastRun().ID, model.Paused))
				counts := a.awaitEnd().Counts
				a.close()
				if a.failures.Load() > 0 || a.web.twice > 0 || counts.Pages != a.web.pages || counts.Pages < 250 {
					w.fatalf("%d invocations failed; of %d pages served, %d came twice and %d were recorded",
						a.failures.Load(), a.web.pages, a.web.twice, counts.Pages)
				}
				if pending := counts.Claimed - counts.Settled(); pending != pages-counts.Pages {
					w.fatalf("%d of %d pages were fetched, and %d are pending", counts.Pages, pages, pending)
				}
			})
		})
	}
}

// Most of the writes are for the ten new links on each page, which are claimed at once.
func TestAPageLimitBoundsTheWritesForALongSitemap(t *testing.T) {
	t.Parallel()
	const limit = 100
	simulate(t, 1, faults{}, newWeb(), func(w *world) {
		a := w.deploySitemap(sized(5000, 50_000), limit)
		run := a.awaitEnd()
		a.close()
		writes := run.Counts.Usage.Writes
		t.Logf("%.0f write units, and %d URLs left in the backlog", writes, run.Counts.Backlog)
		if run.Ending != model.Full || run.Counts.Pages != limit || writes > 20*limit {
			w.fatalf("the run ended as %q after %d pages and %.0f write units", run.Ending, run.Counts.Pages, writes)
		}
	})
}

// The sitemap of listedWeb has so many pages of low priority, and then as many of high priority.
const listedPages = 170

// In listedWeb, the first page of high priority also links to the last page of each priority.
func listedWeb() *web {
	w, entries := oneSite(1)(), map[string]string{}
	for _, priority := range []string{"0.1", "0.9"} {
		var url string
		for i := range listedPages {
			url = fmt.Sprintf("%s/%s/%03d", site, priority, i)
			w.pages[url], entries[url] = page{text: url}, "<priority>"+priority+"</priority>"
		}
		w.link(site+"/0.9/000", url, w.pages[url])
	}
	w.setSitemap(entries)
	return w
}

// wantPending checks the export, the source statistics and why against the pages that no run has recorded.
func (w *world) wantPending(want int) {
	w.t.Helper()
	pending := w.export()
	maps.DeleteFunc(pending, func(_ string, outcome model.Outcome) bool { return outcome != model.Pending })
	if stats := w.lastRun().SourceStats; len(pending) != want || stats.Pending != want {
		w.fatalf("the export has %d pending URLs and the statistics %d, want %d", len(pending), stats.Pending, want)
	}
	if url := site + "/0.1/150"; pending[url] != "" {
		why, err := w.reader().Why(w.t.Context(), url)
		if err != nil || why.Outcome != model.Pending || why.Via != site+"/sitemap.xml" ||
			!strings.HasPrefix(why.Reason, "max_pages") {
			w.fatalf("why says %+v, %v", why, err)
		}
	}
}

// crawlPartOfListedWeb leaves backlogs in two bands, and returns how many URLs are pending.
func (w *world) crawlPartOfListedWeb() int {
	w.t.Helper()
	const limit, pending = 20, 2*listedPages + 1 - 20
	w.settings.MaxPages = limit
	w.crawl()
	run := w.lastRun()
	if c := run.Counts; run.Ending != model.Full || c.Backlog < listedPages || c.Claimed-c.Settled() != pending {
		w.fatalf("the run ended as %q with %+v", run.Ending, c)
	}
	w.wantPending(pending)
	w.settings.MaxPages = twoShards
	return pending
}

func (w *world) wantListedWeb() {
	w.t.Helper()
	w.checkPolite()
	w.wantPending(0)
	if n, run := len(w.export()), w.lastRun(); n != 2*listedPages+2 || run.Ending != model.Complete || run.Counts.Waiting() != 0 {
		w.fatalf("the export has %d URLs, and the run ended as %q with %+v", n, run.Ending, run.Counts)
	}
}

func TestTheNextRunTakesUpABacklog(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(2, 20)) {
		f := faults{}
		if seed > 0 {
			f = faults{atRandom: 0.02, lose: 0.1, repeat: 0.3}
		}
		onBothBackends(t, seed, f, listedWeb, func(w *world) {
			w.settings.Delay = 0
			w.crawlPartOfListedWeb()
			if n := countWith(w.web.log, "/0.1/"); n > 1 && seed == 0 {
				w.fatalf("%d pages of low priority came before those of high priority", n)
			}
			sitemaps := countWith(w.web.log, "/sitemap.xml")
			w.crawl()
			w.checkNothingTwice()
			w.wantListedWeb()
			if countWith(w.web.log, "/sitemap.xml") != sitemaps {
				w.fatalf("the sitemap was fetched again")
			}
		})
	}
}

func TestAFullHostLeavesItsBacklogPending(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, listedWeb, func(w *world) {
		w.settings.MaxPagesPerHost = 20
		w.crawl()
		const pending = 2*listedPages + 1 - 20
		if run := w.lastRun(); run.Ending != model.Complete || run.Counts.Left[model.HostFull] != pending {
			w.fatalf("the run ended as %q with %+v", run.Ending, run.Counts)
		}
		w.wantPending(pending)
	})
}

func TestPurgeRepairAndDeleteKnowOfBacklogs(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, listedWeb(), func(w *world) {
		ctx := w.t.Context()
		w.onLaptop, w.settings.Delay = true, 0
		pending := w.crawlPartOfListedWeb()
		purged, err := control.Prefix(ctx, w.store, control.Target{URL: site + "/0.9/10"}, false)
		if err != nil || purged.URLs != 10 {
			w.fatalf("the purge gives %+v, %v", purged, err)
		}
		w.wantPending(pending - 10)

		backlogs, err := w.store.Backlogs(ctx, source, "")
		w.expect(err)
		w.expect(w.folder.Bucket.Replace(ctx, backlogs[1].Object, []byte("damaged")))
		if repaired, err := control.Repair(ctx, w.store, source); err != nil || repaired.Pending != 1 {
			w.fatalf("the repair gives %+v, %v", repaired, err)
		}
		w.settings.MaxPages = 20
		w.crawl()
		if w.export()[site+"/0.1/150"] != model.Pending {
			w.fatalf("the damaged backlog has not come back")
		}

		w.expect(control.Delete(ctx, w.store, source, false))
		backlogs, _ = w.store.Backlogs(ctx, source, "")
		if objects, _ := w.store.Objects(ctx, source, store.LinksPrefix); len(backlogs)+len(objects) > 0 {
			w.fatalf("deleting the source leaves %v and %v", backlogs, objects)
		}
	})
}
