package simulation

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

// trapCase is a site, with the number of its real pages and the most requests that finding them may take.
type trapCase struct {
	name       string
	site       generator
	real, most int
	set        func(*world)
}

func trapCases() []trapCase {
	inPath := dayCalendar(func(d time.Time) string { return d.Format("/diary/2006/01/02") },
		func(path string, _ url.Values) (time.Time, error) { return time.Parse("/diary/2006/01/02", path) })
	inQuery := dayCalendar(func(d time.Time) string { return d.Format("/?on=2006-01-02") },
		func(_ string, q url.Values) (time.Time, error) { return time.Parse(time.DateOnly, q.Get("on")) })
	return []trapCase{
		{name: "filters", site: withReal(queryFilters), real: 20, most: 700},
		{name: "sort orders", site: withReal(sortOrders), real: 60, most: 700},
		{name: "filters in the path", site: withReal(pathFilters), real: 20, most: 300},
		{name: "sessions in the path", site: sessionPaths, real: 60, most: 400},
		{name: "dates in the path", site: withReal(inPath), real: 5, most: 300},
		{name: "dates in the query", site: withReal(inQuery), real: 5, most: 300},
		{name: "sparse calendar", site: withReal(monthCalendar), real: 24, most: 900, set: func(w *world) { w.settings.MaxDepth = 1000 }},
		{name: "past the last page", site: withReal(pastTheLastPage), real: 30, most: 200},
		{name: "every path", site: withReal(everyPath), real: 1, most: 100},

		{name: "thread", site: thread, real: 499},
		{name: "gallery", site: gallery, real: 199},
		{name: "versions", site: manuals, real: 240},
		{name: "translations", site: translations, real: 300},
		{name: "bare numbers", site: bareNumbers, real: 300},
		{name: "readings", site: readings, real: 199},
		{name: "errors", site: mostlyMissing, real: 20},
		{name: "scans", site: scans, real: 100, set: func(w *world) { w.settings.Types = []string{"html", "image"} }},
		{name: "archive", site: withReal(sitemapFirst), real: 81, set: func(w *world) {
			w.web.pages[site+"/robots.txt"] = page{text: "Sitemap: " + site + "/list.xml\n"}
		}},
		{name: "records", real: 149, site: func(path string, _ url.Values) page {
			n := number(path)
			return htmlPage("Stock", fmt.Sprintf(`<p data-id="%d">In stock</p>`, n), hrefs("/real/%d", span(n+1, min(n+10, 150)))...)
		}, set: func(w *world) {
			w.settings.Content = config.Content{Each: "p", Fields: []config.Field{{Name: "id", Attribute: "data-id"}}}
		}},
		{name: "a folder for each filter", site: withReal(folderFilters), real: 20, most: 500},
	}
}

var sessionPart = regexp.MustCompile(`/s/\w+`)

// realPages counts the real pages that the latest round got.
func (w *world) realPages() int {
	got := map[string]bool{}
	for url, status := range w.fetched() {
		if strings.Contains(url, "/real") && status == http.StatusOK {
			got[sessionPart.ReplaceAllString(url, "")] = true
		}
	}
	return len(got)
}

func (w *world) wantComplete() {
	w.t.Helper()
	run := w.lastRun()
	if run.Ending != model.Complete || run.Counts.Waiting() != 0 || run.SourceStats.Pending != 0 || run.Counts.Errors() != 0 {
		w.fatalf("the run ended as %q with %+v", run.Ending, run.Counts)
	}
}

// TestTraps crawls traps, and real sites that look like them. Without -full each site gets one of the paces.
func TestTraps(t *testing.T) {
	paces := []string{"aws", "aws, no delay", "laptop", "laptop, no delay"}
	for i, c := range trapCases() {
		for p, pace := range paces {
			if !*full && p != i%len(paces) {
				continue
			}
			t.Run(c.name+"/"+pace, func(t *testing.T) {
				t.Parallel()
				simulate(t, 1, faults{}, generated(c.site), func(w *world) {
					w.onLaptop, w.settings.MaxPages = strings.HasPrefix(pace, "laptop"), 2000
					if strings.HasSuffix(pace, "no delay") {
						w.settings.Delay, w.settings.PerHost = 0, 4
					}
					if c.set != nil {
						c.set(w)
					}
					w.crawl()
					asked, traps := len(w.fetched()), w.lastRun().Counts.Traps
					t.Logf("%d requests, traps %v", asked, traps)
					if got := w.realPages(); got != c.real {
						t.Errorf("got %d of %d real pages", got, c.real)
					}
					if isTrap := c.most > 0; isTrap != (len(traps) > 0) || (isTrap && asked > c.most) {
						t.Errorf("%d requests (at most %d for a trap), and these traps: %v", asked, c.most, traps)
					}
					w.wantComplete()
				})
			})
		}
	}
}

// TestPromisesWithATrap crawls an ordinary site and a trap, with crashes and with lost and repeated messages.
func TestPromisesWithATrap(t *testing.T) {
	sites := func() *web {
		w := generated(withReal(pathFilters))
		w.addOddities(w.addSite("b", 6, 0))
		generate := w.generate
		w.generate = func(url string) (page, bool) {
			if !strings.HasPrefix(url, site) {
				return page{}, false
			}
			// The checks of the promises look each page up.
			p, ok := generate(url)
			if ok {
				w.pages[url] = p
			}
			return p, ok
		}
		return w
	}
	for seed := range uint64(sized(1, 20)) {
		onBothBackends(t, seed, faults{atRandom: 0.02, lose: 0.1, repeat: 0.3}, sites, func(w *world) {
			w.crawl()
			w.checkPolite()
			w.checkNothingTwice()
			w.wantComplete()
			// A fault can lose or delay what a step has learnt, which lets the trap grow for longer.
			if got, asked := w.realPages(), len(w.fetched()); got != 20 || asked > 1500 {
				w.fatalf("got %d of 20 real pages in %d requests", got, asked)
			}
			rows := w.rows(query.Selection{All: true})
			for url, want := range w.web.outcomes() {
				if got := rows[url].Outcome; got != want && (got != model.Duplicate || want != model.OK) {
					w.fatalf("promise 2: %s is %q, not %s", url, got, want)
				}
			}
			w.checkTrapExplained()
		})
	}
}

// checkTrapExplained runs `weft why` on the links of the last pages that pathFilters served.
func (w *world) checkTrapExplained() {
	fetched, refused := w.fetched(), 0
	for _, r := range w.web.log[len(w.web.log)-5:] {
		for _, match := range regexp.MustCompile(`href="(/[a-z/]+/)"`).FindAllStringSubmatch(w.web.pages[r.url].text, -1) {
			if url := site + match[1]; fetched[url] == 0 {
				why, err := w.reader().Why(w.t.Context(), url)
				if err != nil || why.Rule != model.RuleTrap || !strings.Contains(why.Reason, "a.localhost/**") || len(why.Chain) < 2 {
					w.fatalf("promise 5: why says of %s: %+v, %v", url, why, err)
				}
				refused++
			}
		}
	}
	if refused == 0 {
		w.fatalf("the last pages have no refused link")
	}
}

func TestLaterRunsKeepOutOfATrap(t *testing.T) {
	var eventIn int
	diary := withReal(func(_ string, query url.Values) page {
		month, body := 600+number(query.Get("m"))%600, "<p>Nothing is planned.</p>"
		if month == eventIn {
			body = cards([]int{7})
		}
		return htmlPage(fmt.Sprint("Month ", month), body, hrefs("/?m=%d", span(month+1, month+21))...)
	})
	onBothBackends(t, 1, faults{}, func() *web { return generated(diary) }, func(w *world) {
		eventIn = 0
		w.crawl()
		first, rows := len(w.fetched()), len(w.rows(query.Selection{}))

		w.newRound()
		w.crawl()
		if asked, run := len(w.fetched()), w.lastRun(); asked > 0 || run.Counts.Claimed > 0 {
			w.fatalf("a second crawl made %d requests: %+v", asked, run.Counts)
		}
		w.recrawlAll()
		w.wantComplete()
		w.wantOutage(0, "")
		if asked, now := len(w.fetched()), len(w.rows(query.Selection{})); asked > first || now != rows {
			w.fatalf("a recrawl made %d requests and left %d rows, after %d and %d", asked, now, first, rows)
		}

		eventIn = 603
		w.recrawlAll()
		if w.realPages() != 1 {
			w.fatalf("the new event was not found")
		}

		w.settings.Include, w.settings.MaxPages = []string{"localhost"}, 100
		w.newRound()
		w.crawl()
		if asked, traps := len(w.fetched()), w.lastRun().Counts.Traps; asked != 100 || len(traps) > 0 {
			w.fatalf("with include, %d requests and these traps: %v", asked, traps)
		}
	})
}

func TestSeedsAndSitemapEntriesAreNeverCut(t *testing.T) {
	sites := func() *web { return generated(withReal(pastTheLastPage)) }
	onBothBackends(t, 1, faults{}, sites, func(w *world) {
		w.crawl()
		w.web.pages[site+"/list.xml"] = urlset("/?page=%d", span(900, 940))
		w.newRound()
		in := w.seeds(source, site+"/list.xml", site+"/?page=800")
		in.Edition = "2"
		w.run(in)
		for _, url := range hrefs(site+"/?page=%d", append(span(900, 940), 800)) {
			if w.fetched()[url] != http.StatusOK {
				w.fatalf("%s was not fetched", url)
			}
		}
	})
}
