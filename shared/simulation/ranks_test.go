package simulation

import (
	"fmt"
	"testing"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/graph"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	popular = site + "/popular"
	lonely  = site + "/lonely"
)

// citedWeb has five pages that link to one, which is too few links to count, and one more page as deep.
func citedWeb() *web {
	w := oneSite(1)()
	for i := range 5 {
		url := fmt.Sprint(site, "/citing/", i)
		w.link(site+"/", url, page{text: url})
		if i == 0 {
			w.link(url, lonely, page{text: "lonely"})
		}
		w.link(url, popular, page{text: "popular"})
	}
	return w
}

func (w *world) rank() {
	pages, _, err := graph.Rank(w.t.Context(), w.reader())
	w.expect(err)
	w.expect(graph.SaveRanks(w.t.Context(), w.store, source, pages))
}

func (w *world) savedRanks() fresh.Ranks {
	ranks, err := w.store.Ranks(w.t.Context(), source)
	w.expect(err)
	return ranks
}

func TestRecrawlsUseTheSavedRanks(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, citedWeb, func(w *world) {
		w.crawl()
		w.rank()
		budget := w.settings.MaxPages
		w.settings.MaxPages = 2
		w.recrawlAll()
		w.wantFetched(map[string]int{site + "/": 304, popular: 304})

		w.settings.MaxPages = budget
		w.web.link(site+"/", site+"/new", page{text: "found since"})
		w.recrawlAll()
		importance := func(url string) float64 { return w.seen(url).Importance(0, w.lastRun().Ended) }
		if w.seen(site+"/new").Rank != 1 || importance(popular) < importance(lonely)+0.5 {
			w.fatalf("the records are %+v, %+v and %+v", w.seen(site+"/new"), w.seen(popular), w.seen(lonely))
		}
	})
}

func TestRanksGoWithTheirPages(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, citedWeb, func(w *world) {
		w.crawl()
		w.rank()
		before := len(w.savedRanks())
		_, err := control.Repair(w.t.Context(), w.store, source)
		w.expect(err)
		_, err = control.Prefix(w.t.Context(), w.store, control.Target{URL: popular}, false)
		w.expect(err)
		if ranks := w.savedRanks(); len(ranks) != before-1 || ranks.Of(popular, 0) != 1 {
			w.fatalf("of %d ranks, a purge left %v", before, ranks)
		}
		w.recrawlAll()
	})
}

func TestLinksSayWhenResponsesHaveExpired(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, citedWeb, func(w *world) {
		w.crawl()
		links := 0
		count := func(graph.Link) error { links++; return nil }
		whole, err := graph.Links(w.t.Context(), w.reader(), count)
		if err != nil || links < 11 || whole.Unread > 0 {
			w.fatalf("%d links of %+v: %v", links, whole, err)
		}
		archives, err := w.store.Objects(w.t.Context(), source, store.WARCPrefix)
		w.expect(err)
		w.expect(w.store.DeleteObjects(w.t.Context(), model.Map(archives, func(o store.Object) string { return o.Key })...))
		left, err := graph.Links(w.t.Context(), w.reader(), count)
		if want := (graph.Coverage{Unread: whole.Pages, FirstUnread: site + "/"}); err != nil || left != want {
			w.fatalf("got %+v and %v, want %+v", left, err, want)
		}
	})
}
