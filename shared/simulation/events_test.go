package simulation

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/stagetest"
	"github.com/weftcrawl/weft/shared/store"
)

const noindex = `<meta name="robots" content="noindex">`

// One site is in an outage while the other has a change of each kind.
func TestEventsWithAFaultAtEachWriteOfARecrawl(t *testing.T) {
	t.Parallel()
	for f := crashBefore; f <= lostReply; f++ {
		t.Run(f.String(), func(t *testing.T) {
			t.Parallel()
			for n, reached := 1+int(f)%sized(5, 1), true; reached; n += sized(5, 1) {
				web := oneSite(3)()
				b := web.addSite("b", 4, 0)
				simulate(t, 1, faults{}, web, func(w *world) {
					s := w.subscribe()
					w.crawl()
					s.catchUp()
					web.breakSite(site, page{status: http.StatusNotFound})
					web.edit(b+"/p/1", "an edit")
					web.edit(b+"/p/2", b+"/p/2"+noindex)
					web.pages[b+"/p/3"] = page{status: http.StatusNotFound}
					web.link(b+"/p/1", b+"/new", page{text: "a new page"})
					web.link(b+"/p/1", b+"/hidden", page{text: "a hidden page" + noindex})
					web.link(b+"/p/1", b+"/copy-of-the-front-page", web.pages[b+"/"])
					w.faults.write, w.faults.fault = w.writes+n, f
					w.recrawlAll()
					w.wantOutage(3, "answer 404")
					reached = w.writes >= w.faults.write
					s.wantInStep("changed "+b+"/p/1", "gone "+b+"/p/2", "gone "+b+"/p/3", "new "+b+"/new")
				})
			}
		})
	}
}

func TestEventsFollowAPageThatMovesOrReturns(t *testing.T) {
	t.Parallel()
	const a, b, moved = site + "/p/1", site + "/p/2", site + "/moved"
	simulate(t, 1, faults{}, oneSite(3)(), func(w *world) {
		s, was := w.subscribe(), w.web.pages[b]
		w.crawl()
		s.wantInStep("new "+site+"/", "new "+a, "new "+b)
		w.recrawlAll()
		s.wantInStep()

		w.web.pages[moved], w.web.pages[a] = w.web.pages[a], page{redirect: moved}
		w.web.pages[b] = page{status: http.StatusNotFound}
		w.recrawlAll()
		s.wantInStep("gone "+a, "gone "+b, "new "+moved)

		w.web.pages[b] = was
		w.recrawlAll()
		s.wantInStep("new " + b)

		w.settings.Exclude = []string{"/p/2"}
		w.recrawl()
		s.wantInStep("gone " + b)
	})
}

func TestEventsKeepAPageUnderItsCanonicalURL(t *testing.T) {
	t.Parallel()
	const early, canonical, twin = site + "/early", site + "/the-article", site + "/print"
	article := func(text, markup string) page {
		return page{text: text + `<link rel="canonical" href="` + canonical + `">` + markup, links: []string{canonical, twin}}
	}
	simulate(t, 1, faults{}, oneSite(1)(), func(w *world) {
		s := w.subscribe()
		publish := func(text string) {
			w.web.pages[early], w.web.pages[canonical] = article(text, ""), article(text, "")
			w.web.pages[twin] = article(text, "<!-- other bytes -->")
		}
		w.web.link(site+"/", early, page{})
		publish(prose("first"))
		w.crawl()
		s.wantInStep("new "+site+"/", "new "+early, "gone "+early, "new "+canonical)
		publish(prose("first") + " And a new paragraph.")
		w.recrawlAll()
		s.wantInStep("changed "+canonical, "gone "+early, "gone "+twin)
	})
}

// Whatever the site and the operator do, the events and export --since together keep an index equal to the export.
func TestEventsAreSettledByTheExport(t *testing.T) {
	t.Parallel()
	const pages = 12
	noise := regexp.MustCompile(`17:00:0\d`)
	for seed := range sized(3, int(*seedCount)) {
		simulate(t, uint64(seed), someFaults(uint64(seed)), oneSite(pages)(), func(w *world) {
			s, rng := w.subscribe(), rand.New(rand.NewPCG(w.seed, 0))
			follow := func(run func()) {
				since := len(w.runs())
				run()
				s.catchUp()
				s.settle(since)
				s.wantExport(func(text string) string { return noise.ReplaceAllString(text, "") })
			}
			follow(w.crawl)
			for range 5 {
				for range 4 {
					w.web.editAtRandom(rng, pages)
				}
				restore := w.disruptAtRandom(rng, pages)
				follow(w.recrawlAll)
				restore()
				time.Sleep(day)
			}
		})
	}
}

func TestACrawlEndsWhileEventBridgeIsDown(t *testing.T) {
	t.Parallel()
	web := oneSite(1)()
	want := []string{"new " + site + "/"}
	// One visit takes all of these, and their addresses are too much for one event.
	for i := range 45 {
		url := fmt.Sprint(site, "/", i, strings.Repeat("x", 1900))
		web.pages[url], web.seeds, want = page{text: prose(url)}, append(web.seeds, url), append(want, "new "+url)
	}
	simulate(t, 1, faults{}, web, func(w *world) {
		s := w.subscribe()
		s.down.Store(true)
		w.crawl()
		w.checkPromises()
		if len(s.events) > 0 {
			w.fatalf("%d events got through", len(s.events))
		}
		time.Sleep(day)
		s.down.Store(false)
		s.wantInStep(want...)
	})
}

func TestEventsHoldNoKeyOfASeed(t *testing.T) {
	t.Parallel()
	const key = "k9Xw27Qm41Zt85Lp"
	web, seed := newWeb(), site+"/?api_key="+key
	web.seeds, web.pages[seed] = []string{seed}, page{text: "the key is " + key}
	web.link(seed, site+"/broken?api_key="+key, page{failures: 1000})
	simulate(t, 1, faults{}, web, func(w *world) {
		s := w.subscribe()
		w.crawl()
		changes, all := s.catchUp(), string(stagetest.Must(store.Marshal(s.events)))
		if len(changes) != 1 || !strings.Contains(all, model.FlagErrors) || strings.Contains(all, key) {
			w.fatalf("the events are %s", all)
		}
	})
}

func TestAJobHasNoEvents(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(3)(), func(w *world) {
		s, c := w.subscribe(), w.aws()
		defer c.running.Wait()
		server := c.serveJobs()
		defer server.stop()
		spec := jobs.Spec{Kind: jobs.Crawl, URLs: w.web.seeds, Settings: w.settings}
		stagetest.Must(server.Manager.Start(t.Context(), spec))
		for range 3 {
			c.minute()
		}
		if len(w.fetched()) < 3 || len(s.events) > 0 {
			w.fatalf("the job fetched %v, with the events %v", w.fetched(), s.events)
		}
	})
}
