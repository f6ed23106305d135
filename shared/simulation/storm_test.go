package simulation

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
)

// stormWeb has sites whose pages are linked from lists of 40. In a storm, one page in eight gives 410 for ever, and
// one in eight for up to six hours. Each of those has a live page below it, and pages link to a lasting 410.
func stormWeb(sites, pages int, storm bool) *web {
	w := newWeb()
	for s := range sites {
		origin := w.addSite(fmt.Sprint("s", s), 1, 0)
		var list, lasting string
		for i := 1; i < pages; i++ {
			url := fmt.Sprintf("%s/%d/", origin, i)
			if i%4 == 3 {
				url = fmt.Sprintf("%s/%d/below", origin, i-1)
			}
			p := page{text: url + strings.Repeat(" and so on", 40), links: []string{origin + "/"}}
			if lasting != "" {
				p.links = append(p.links, lasting)
			}
			switch {
			case i%40 == 1:
				list = url
				w.link(origin+"/", url, p)
				continue
			case i%8 == 2:
				lasting = url
				p.status = http.StatusGone
			case i%8 == 6:
				// The fake clock starts at midnight on this day.
				p.status, p.until = http.StatusGone, time.Date(2000, 1, 1, 1+i%6, 0, 0, 0, time.UTC)
			}
			if !storm {
				p.status = 0
			}
			w.link(list, url, p)
		}
	}
	return w
}

// addTemporary410 links /away, which gives 410 for the next ten minutes.
func (w *web) addTemporary410() {
	until := time.Now().Add(10 * time.Minute)
	w.link(site+"/", site+"/away", page{text: "back", status: http.StatusGone, until: until})
}

// recheck lets the sweep start rechecks until none is left, and skips the idle time between them.
func (w *world) recheck() {
	for c := w.aws(); !w.lastRun().RecheckAt.IsZero(); c.finish() {
		time.Sleep(time.Until(w.lastRun().RecheckAt))
		c.minute()
		time.Sleep(time.Second)
	}
}

// stormCost is what a storm of 410s cost.
type stormCost struct {
	// healthy is how long the first run took to fetch the pages that never answer 410.
	healthy time.Duration
	// The rest is about the rechecks. busy is the time for which they held hosts.
	runs, requests, bytes int
	busy                  time.Duration
}

func (c stormCost) String() string {
	return fmt.Sprintf("%s for the healthy pages; %d rechecks with %d requests, %d bytes of bodies and %s at hosts",
		c.healthy.Round(time.Second), c.runs, c.requests, c.bytes, c.busy.Round(time.Second))
}

func measureStorm(t *testing.T, sites, pages int, storm bool, precheck string) (got stormCost) {
	stormy := stormWeb(sites, pages, true).pages
	simulate(t, 1, faults{}, stormWeb(sites, pages, storm), func(w *world) {
		w.settings.Precheck = precheck
		began := time.Now()
		w.crawl()
		// After a long crawl the first recheck is due at once.
		run := w.runs()[0]
		first := w.web.log[:len(w.web.log)-len(w.requestsAfter(run.Ended))]
		for _, r := range first {
			if stormy[r.url].status == 0 {
				got.healthy = max(got.healthy, r.end.Sub(began))
			}
		}
		if len(first) != sites*(pages+2) || run.Audit.Result != model.Success || run.Ending != model.Complete {
			w.fatalf("the crawl made %d requests, and ended as %q with %+v", len(first), run.Ending, run.Audit)
		}
		if !storm {
			return
		}
		w.recheck()
		w.checkPolite()
		looks := map[string]int{}
		for _, r := range w.requestsAfter(run.Ended) {
			got.requests++
			got.bytes += r.size
			got.busy += r.end.Sub(r.start) + w.settings.Delay
			looks[r.url]++
			if !r.isRobots() && (stormy[r.url].status == 0 || looks[r.url] > 6) {
				w.fatalf("the rechecks asked for %s %d times", r.url, looks[r.url])
			}
		}
		want, outcomes := w.web.outcomes(), w.export()
		for url, outcome := range want {
			if outcomes[url] != outcome || len(want) != sites*pages {
				w.fatalf("%s is %q, and should be %s, as one of %d", url, outcomes[url], outcome, len(want))
			}
		}
		// Every recheck is a run of its own, so they must be few.
		got.runs = len(w.runs()) - 1
		if got.runs > 40 {
			w.fatalf("the storm led to %d rechecks", got.runs)
		}

		// A list that changes links to its lasting 410s again.
		const list = "http://s0.localhost/1/"
		w.web.edit(list, "edited")
		in := w.newRound()
		in.Read = w.seeds(source, list).Read
		w.run(in)
		if w.fetched()[list] != http.StatusOK || w.lastRun().Counts.Outcomes[model.Gone] > 0 {
			w.fatalf("the recrawl counts %+v", w.lastRun().Counts)
		}
	})
	return got
}

func TestStorm(t *testing.T) {
	t.Parallel()
	sites, pages := sized(10, 100), sized(280, 2800)
	calm := measureStorm(t, sites, pages, false, config.PrecheckNone)
	storm := measureStorm(t, sites, pages, true, config.PrecheckNone)
	t.Logf("%d URLs: the healthy pages took %s with no storm; with one, %+v", sites*pages, calm.healthy, storm)
	if storm.healthy > calm.healthy*11/10 {
		t.Errorf("the healthy pages took %s in the storm, and %s with none", storm.healthy, calm.healthy)
	}
}

// A HEAD request takes a turn at the host like any other, so it saves only the bodies of 410s, and
// costs one more turn for each page that is back. That is why precheck is off by default.
func TestPrecheckSavesBytesAndCostsRequests(t *testing.T) {
	t.Parallel()
	sites := sized(1, 10)
	plain := measureStorm(t, sites, 280, true, config.PrecheckNone)
	head := measureStorm(t, sites, 280, true, config.PrecheckHead)
	t.Logf("none: %+v\nhead: %+v", plain, head)
	if head.bytes >= plain.bytes || head.requests <= plain.requests {
		t.Errorf("with precheck the rechecks took %+v, and with none %+v", head, plain)
	}
}

func TestRechecksOutlastAPause(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(2)(), func(w *world) {
		w.web.addTemporary410()
		w.crawl()
		w.aws().command(pause)
		w.recheck()
		if len(w.runs()) != 1 {
			w.fatalf("a paused source was rechecked")
		}
		w.resume()
		w.recheck()
		if w.export()[site+"/away"] != model.OK {
			w.fatalf("after the pause the page is still %s", w.export()[site+"/away"])
		}
	})
}
