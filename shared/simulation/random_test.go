package simulation

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

// hostileWeb has three healthy sites, beside a dead one and one that hangs, loops and lays a trap.
func hostileWeb() *web {
	w := newWeb()
	a, b, c := w.addSite("a", 5, 0), w.addSite("b", 3, 4*time.Second), w.addSite("c", 3, 0)
	w.addOddities(a)
	w.link(a+"/p/1", b+"/from-a", page{text: "only a links here"})
	w.link(b+"/", "http://elsewhere.localhost/", page{refusedBy: "scope"})
	w.pages[c+"/robots.txt"] = page{redirect: a + "/robots.txt"}

	w.pages[w.addSite("dead", 2, 0)+"/robots.txt"] = page{failures: 1000}
	hostile := w.addSite("hostile", 1, 0)
	w.link(hostile+"/", hostile+"/hangs", page{failures: 1000, hangs: true})
	w.link(hostile+"/", hostile+"/a/b/a/b/a/b/a/b/a/b/a/b/", page{refusedBy: "repeating_segments"})
	return w
}

// All seven promises hold through a crawl, a recrawl and an outage. The first two may be paused. Promise 4 is checked
// by the healthy sites being complete, beside the failing sites and a failing source.
func TestRandomFaults(t *testing.T) {
	t.Parallel()
	for seed := range *seedCount {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			f := faults{atRandom: 0.03, throttle: 0.002, lose: 0.1, repeat: 0.2, crowded: 0.02, skew: time.Second}
			onBothBackends(t, seed, f, hostileWeb, crawlAndRecrawl)
		})
	}
}

func crawlAndRecrawl(w *world) {
	const a = "http://a.localhost"
	w.settings.Timeout = time.Second
	if !w.onLaptop {
		w.web.pages["http://down.localhost/robots.txt"] = page{failures: 1000}
		w.aws().start(w.seeds("down", "http://down.localhost/"))
	}
	in := w.seeds(source, w.web.seeds...)
	for round := range 2 {
		if w.chance("pause") < 0.5 {
			w.runPaused(in, w.between(0, 20*time.Second, "when"))
		} else {
			w.run(in)
		}
		w.checkPromises()
		w.checkExplained()
		if round == 0 {
			// /copy duplicates /new, so it must keep the content when /new changes.
			w.web.edit(a+"/new", "no longer the same")
			w.web.pages[a+"/p/4"] = page{status: http.StatusNotFound}
			w.web.link(a+"/p/2", a+"/added", page{text: "a new page"})
			time.Sleep(w.settings.MaxAge + time.Hour)
			in = w.newRound()
		}
	}
	w.breakAndRestore(a, outages[int(w.chance("bad day")*float64(len(outages)))].page)
	w.checkPolite()
}
