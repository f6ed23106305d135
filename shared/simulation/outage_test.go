package simulation

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/outage"
	"github.com/weftcrawl/weft/shared/query"
)

// outages lists what a broken site gives instead of every page, each with the cause that the audit must name.
var outages = []struct {
	cause string
	page  page
}{
	{"answer 404", page{status: http.StatusNotFound}},
	{"ask to sign in", page{redirect: site + "/login"}},
	{"redirect to " + site + "/sorry", page{redirect: site + "/sorry"}},
	{"one and the same text", page{text: "We are down for maintenance."}},
	{"ask to sign in", page{
		text: `Sign in</p><form method=post><input name=user><input type=password name=pass></form><p>`,
	}},
	{"another content type", page{xml: true, text: "<error>no backend</error>"}},
	{"are empty", page{}},
}

// breakSite replaces a site's good pages, except those to spare, and returns a function that restores them.
func (w *web) breakSite(origin string, with page, spare ...string) (restore func()) {
	good := map[string]page{}
	for url, outcome := range w.outcomes() {
		if outcome == model.OK && strings.HasPrefix(url, origin+"/") {
			good[url] = w.pages[url]
		}
	}
	for _, url := range spare {
		delete(good, url)
	}
	for url := range good {
		w.pages[url] = with
	}
	return func() { maps.Copy(w.pages, good) }
}

func (w *world) recrawlAll() { w.run(w.newFullRound()) }

func (w *world) wantOutage(held int, cause string) {
	w.t.Helper()
	run := w.lastRun()
	flagged := run.Audit.Has(model.FlagOutage)
	if run.SourceStats.Held != held || flagged != (held > 0) ||
		(flagged && !strings.Contains(run.Audit.Flags[0].Detail, cause)) {
		w.fatalf("want %d pages on hold as they %s, got %d and %+v", held, cause, run.SourceStats.Held, run.Audit)
	}
}

// breakAndRestore checks promise 7, that an outage loses no content: not during the run that meets it, nor after that
// run, nor in the next.
func (w *world) breakAndRestore(origin string, with page, spare ...string) {
	w.t.Helper()
	want, since := w.rows(query.Selection{}), len(w.runs())
	unchanged := func() {
		if diff := cmp.Diff(want, w.rows(query.Selection{})); diff != "" {
			w.t.Errorf("seed %d: promise 7: the export has changed (-want +got):\n%s", w.seed, diff)
		}
		if rows := w.rows(query.Selection{Since: &since}); len(rows) > 0 {
			w.t.Errorf("seed %d: promise 7: an index is told of %v", w.seed, rows)
		}
	}
	restore := w.web.breakSite(origin, with, spare...)
	w.watching(unchanged, w.recrawlAll)
	held := w.lastRun().SourceStats.Held
	w.wantOutage(max(held, 1), "")
	unchanged()

	// An ordinary recrawl asks for the pages again, although they are not stale.
	w.recrawl()
	w.wantOutage(held, "")
	unchanged()

	restore()
	w.recrawl()
	w.wantOutage(0, "")
	unchanged()
}

// watching calls look now and then while do runs.
func (w *world) watching(look, do func()) {
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for wait := w.between(time.Second, 4*time.Second, "look"); ; wait += wait / 2 {
			select {
			case <-done:
				return
			case <-time.After(wait):
				look()
			}
		}
	}()
	defer func() {
		close(done)
		<-stopped
	}()
	do()
}

func TestABadDayLosesNothing(t *testing.T) {
	t.Parallel()
	for i, broken := range outages {
		t.Run(broken.cause, func(t *testing.T) {
			t.Parallel()
			onBothBackends(t, uint64(i), someFaults(uint64(i%2)), oneSite(12), func(w *world) {
				w.crawl()
				// A home page that still works must not hide the rest.
				w.breakAndRestore(site, broken.page, []string{site + "/"}[:i%2]...)
				if cause := w.runs()[1].Audit.Flags[0].Detail; !strings.Contains(cause, broken.cause) {
					w.fatalf("the run names %q as the cause", cause)
				}
				if audit := w.lastRun().Audit; audit.Result != model.Success {
					w.fatalf("the site is back, and the run is %+v", audit)
				}
			})
		})
	}
}

// Verdicts move pages between the bucket and the queues, and any fault may interrupt that.
func TestFaultAtEachWriteOfAnOutage(t *testing.T) {
	t.Parallel()
	for f := crashBefore; f <= lostReply; f++ {
		t.Run(f.String(), func(t *testing.T) {
			t.Parallel()
			for n, reached := 1+int(f)%sized(3, 1), true; reached; n += sized(3, 1) {
				reached = false
				onBothBackends(t, 1, faults{}, oneSite(3), func(w *world) {
					w.crawl()
					want := w.rows(query.Selection{})
					w.web.breakSite(site, page{status: http.StatusNotFound})
					w.faults.write, w.faults.fault = w.writes+n, f
					w.recrawlAll()
					w.wantOutage(3, "answer 404")
					reached = reached || w.writes >= w.faults.write
					if !cmp.Equal(want, w.rows(query.Selection{})) {
						w.fatalf("promise 7: the export has changed")
					}
				})
			}
		})
	}
}

func (w *world) wantChanges(since int, change string, n int) {
	w.t.Helper()
	rows := w.rows(query.Selection{Since: &since})
	maps.DeleteFunc(rows, func(_ string, row query.Row) bool { return row.Change != change })
	if len(rows) != n {
		w.fatalf("%d pages are %s since run %d, want %d", len(rows), change, since, n)
	}
}

func TestLossesThatLastOrAreAcceptedAreReal(t *testing.T) {
	t.Parallel()
	for _, accept := range []bool{false, true} {
		onBothBackends(t, 1, faults{}, oneSite(12), func(w *world) {
			w.crawl()
			w.web.breakSite(site, page{status: http.StatusNotFound}, site+"/")
			w.recrawlAll()
			time.Sleep(outage.MaxHold - time.Hour)
			w.recrawl()
			w.wantOutage(11, "answer 404")
			if !accept {
				time.Sleep(2 * time.Hour)
			}
			in := w.newRound()
			in.AcceptLosses = accept
			w.run(in)
			w.wantOutage(0, "")
			w.wantChanges(1, query.Gone, 11)
			// Until someone accepts it, a source that has lost most of its rows stays flagged.
			w.recrawl()
			if w.lastRun().Audit.Has(model.FlagDrop) == accept {
				w.fatalf("with accept %t, the next run is %+v", accept, w.lastRun().Audit)
			}
		})
	}
}

func TestRealChangesAreReportedAtOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		turn   func(url string, was page) page
		pages  int
		change string
	}{
		"a few deletions": {func(string, page) page { return page{status: http.StatusNotFound} }, 3, query.Gone},
		"410":             {func(string, page) page { return page{status: http.StatusGone} }, 11, query.Gone},
		"a move":          {func(url string, _ page) page { return page{redirect: url + "-moved"} }, 11, query.Gone},
		"an edit": {
			func(url string, was page) page { return page{text: prose(url), links: was.links} }, 11, query.Changed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			onBothBackends(t, 1, faults{}, oneSite(12), func(w *world) {
				w.crawl()
				for i := range c.pages {
					url := fmt.Sprint(site, "/p/", i+1)
					w.web.pages[url] = c.turn(url, w.web.pages[url])
				}
				w.recrawlAll()
				w.wantOutage(0, "")
				w.wantChanges(1, c.change, c.pages)
			})
		})
	}
}

func TestOnePageThatAsksToSignInIsBlocked(t *testing.T) {
	t.Parallel()
	for _, broken := range outages {
		if broken.cause != "ask to sign in" {
			continue
		}
		onBothBackends(t, 1, faults{}, oneSite(5), func(w *world) {
			w.crawl()
			w.web.pages[site+"/p/2"] = broken.page
			w.recrawlAll()
			w.wantOutage(0, "")
			seen := w.seen(site + "/p/2")
			if seen.Setback.Outcome != model.Blocked || len(w.rows(query.Selection{Since: new(1)})) > 0 {
				w.fatalf("the page is %+v", seen)
			}
		})
	}
}

// A job board deletes most of its pages within a day, which is normal for it.
func TestPagesThatUsuallyDieYoungAreNoOutage(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, oneSite(1), func(w *world) {
		var jobs []string
		post := func(n int) {
			for range n {
				jobs = append(jobs, fmt.Sprint(site, "/job/", len(jobs)))
				w.web.link(site+"/", jobs[len(jobs)-1], page{text: prose(jobs[len(jobs)-1])})
			}
		}
		post(6)
		w.crawl()
		for _, n := range []int{6, 6, 15, 0} {
			for _, job := range jobs {
				w.web.pages[job] = page{status: http.StatusNotFound}
			}
			post(n)
			time.Sleep(12 * time.Hour)
			w.recrawlAll()
			w.wantOutage(0, "")
		}
		w.wantChanges(4, query.Gone, 15)
	})
}

func TestAParseThatTakesTooLongKeepsTheContent(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, oneSite(2), func(w *world) {
		w.crawl()
		w.web.pages[site+"/p/1"] = page{text: "a new edition", slow: true}
		w.recrawlAll()
		seen := w.seen(site + "/p/1")
		if seen.Setback.Outcome != model.Failed || len(w.rows(query.Selection{Since: new(1)})) > 0 {
			w.fatalf("the page is %+v", seen)
		}
	})
}
