package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/stage"
)

// rankedWeb has a sitemap with 40 pages of each priority.
func rankedWeb() *web {
	w, entries := oneSite(1)(), map[string]string{}
	for _, priority := range []string{"0.1", "0.5", "0.9"} {
		for i := range 40 {
			url := fmt.Sprint(site, "/", priority, "/", i)
			w.pages[url], entries[url] = page{text: url}, "<priority>"+priority+"</priority>"
		}
	}
	w.setSitemap(entries)
	return w
}

func countWith(requests []*request, part string) (n int) {
	for _, r := range requests {
		if strings.Contains(r.url, part) {
			n++
		}
	}
	return n
}

func TestPageLimitFetchesTheImportantPages(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, rankedWeb, func(w *world) {
		w.settings.MaxPages = 41
		w.crawl()
		if n := countWith(w.web.log, "/0.9/"); n != 40 {
			w.fatalf("only %d of the 40 important pages were fetched: %v", n, w.fetched())
		}
	})
}

func TestNoBandStarves(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, rankedWeb, func(w *world) {
		w.crawl()
		first := w.web.log[:40]
		high, middle, low := countWith(first, "/0.9/"), countWith(first, "/0.5/"), countWith(first, "/0.1/")
		if high <= middle || middle <= low || low == 0 {
			w.fatalf("the bands got %d, %d and %d of the first requests", high, middle, low)
		}
	})
}

// One source has had the host to itself, and is between two pages when a more important one comes.
func TestSourcesShareAHost(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(1)(), func(w *world) {
		c := w.aws()
		w.settings.MaxPages = twoShards
		chain := func(i int) string { return fmt.Sprint(site, "/chain/", i) }
		w.web.pages[chain(0)] = page{text: "the first link"}
		for i := range 30 {
			w.web.link(chain(i), chain(i+1), page{text: chain(i + 1)})
		}
		const each = 60
		for i := range each {
			w.web.link(chain(30), fmt.Sprint(site, "/chain/end/", i), page{text: fmt.Sprint("end ", i)})
		}
		var wide []string
		for i := range 3 * each {
			wide = append(wide, fmt.Sprint(site, "/wide/", i))
			w.web.pages[wide[i]] = page{text: wide[i]}
		}
		late := w.seeds("late", wide...)
		late.Settings.Delay, late.Settings.Priority = 5*time.Second, 2
		w.tune = func(p *process, backend *stage.Backend) {
			backend.Parse = func(in extract.Input, o extract.Options) (*extract.Document, error) {
				if in.URL == chain(30) {
					c.start(late)
					time.Sleep(10 * time.Second)
				}
				return p.parse(in, o)
			}
		}
		w.run(w.seeds(source, chain(0)))

		log := w.web.log
		from := slices.IndexFunc(log, func(r *request) bool { return strings.Contains(r.url, "/wide/") })
		shared := log[from : from+2*each]
		if early, late := countWith(shared, "/end/"), countWith(shared, "/wide/"); early < each/3 || late <= early {
			w.fatalf("the sources got %d and %d requests", early, late)
		}
		for i, r := range shared[1:] {
			if gap := r.start.Sub(shared[i].end); gap < late.Settings.Delay {
				w.fatalf("%s came after %s, which is not the longer delay", r.url, gap)
			}
		}
	})
}
