package simulation

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

// prose returns a text that is long enough to be compared, and unlike that of any other topic.
func prose(topic string) string {
	return fmt.Sprint(rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(topic))), 0)).Perm(120))
}

// rows returns an export by URL, without the fields that an index may have from an earlier fetch.
func (w *world) rows(sel query.Selection) map[string]query.Row {
	rows := map[string]query.Row{}
	w.expect(w.reader().Export(w.t.Context(), sel, func(row query.Row) error {
		row.FetchedAt, row.Digest = time.Time{}, ""
		rows[row.URL] = row
		return nil
	}))
	return rows
}

// index is a user's copy of a source, kept up to date with `weft export --since`.
type index struct {
	query.Selection
	run  int
	rows map[string]query.Row
}

func (x *index) follow(w *world) {
	run, since := len(w.runs()), x.Selection
	since.Since = &x.run
	for url, row := range w.rows(since) {
		delete(x.rows, url)
		if row.Change != query.Gone {
			row.Change = ""
			x.rows[url] = row
		}
	}
	if diff := cmp.Diff(w.rows(x.Selection), x.rows); diff != "" {
		w.t.Errorf("seed %d, %+v, from run %d to %d: the index differs (-export +index):\n%s",
			w.seed, x.Selection, x.run, run, diff)
	}
	x.run = run
}

// editAtRandom changes one page of a site from addSite, in one of the ways that change its row.
func (w *web) editAtRandom(rng *rand.Rand, pages int) {
	url := fmt.Sprint(site, "/p/", 1+rng.IntN(pages-1))
	p, n := page{links: w.pages[url].links}, rng.IntN(3)
	switch text := prose(url); rng.IntN(9) {
	case 0:
		p.status = []int{http.StatusNotFound, http.StatusGone, http.StatusForbidden}[n]
	case 1:
		p.redirect = site + "/"
	case 2:
		p = page{text: prose("the same bytes")}
	case 3:
		p.text = fmt.Sprint(prose("nearly the same"), " token ", rng.Int())
	case 4:
		p.text = fmt.Sprintf(`%s <a href="http://elsewhere.localhost/%d">a link</a> <img src="/%d.png" alt="a picture">`,
			text, n, rng.IntN(2))
	case 5:
		p.text = text + `<meta name="robots" content="noindex">`
	case 6:
		p.text = fmt.Sprintf("%s Tenders close at 2031-03-01 17:00:0%d.", text, n)
	case 7:
		p.text = fmt.Sprintf(`%s <a class="next" href="/p/%d">Next</a>`, text, 1+rng.IntN(pages-1))
	default:
		p.text = text
	}
	w.pages[url] = p
}

// An index that applies each export since the last equals a full export, whatever the site and the operator do.
func TestAnIndexStaysInStep(t *testing.T) {
	t.Parallel()
	const pages = 12
	for seed := range *seedCount {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			onBothBackends(t, seed, someFaults(seed%2), oneSite(pages), func(w *world) {
				rng := rand.New(rand.NewPCG(seed, 0))
				indexes := []*index{
					{}, {Selection: query.Selection{Unique: true}}, {Selection: query.Selection{HonorOptOuts: true}},
				}
				for _, x := range indexes {
					x.rows = map[string]query.Row{}
				}
				w.crawl()
				for range 6 {
					for range 4 {
						w.web.editAtRandom(rng, pages)
					}
					x, restore := indexes[rng.IntN(len(indexes))], w.disruptAtRandom(rng, pages)
					x.follow(w)
					in := w.newFullRound()
					in.AcceptLosses = rng.IntN(4) == 0
					w.watching(func() { x.follow(w) }, func() {
						if rng.IntN(3) == 0 {
							w.runPaused(in, time.Duration(rng.IntN(10_000))*time.Millisecond)
						} else {
							w.run(in)
						}
					})
					restore()
					time.Sleep(day)
				}
				for _, x := range indexes {
					x.follow(w)
				}
			})
		})
	}
}

// disruptAtRandom breaks the site, changes the settings or purges a page, and returns a function to undo it.
func (w *world) disruptAtRandom(rng *rand.Rand, pages int) (restore func()) {
	path := fmt.Sprint("/p/", 1+rng.IntN(pages-1))
	switch rng.IntN(5) {
	case 0:
		return w.web.breakSite(site, outages[rng.IntN(len(outages))].page)
	case 1:
		w.settings.Exclude = []string{path + "$"}
		return func() { w.settings.Exclude = nil }
	case 2:
		w.settings.Content.NextPage = []string{"", "a.next"}[rng.IntN(2)]
	case 3:
		_, err := control.Prefix(w.t.Context(), w.store, control.Target{URL: site + path}, false)
		w.expect(err)
	}
	return func() {}
}

func TestPagesThatANewPatternRefusesAreGone(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, someFaults(1), oneSite(6), func(w *world) {
		w.crawl()
		w.settings.Exclude = []string{"/p/[45]"}
		w.recrawl()
		w.wantChanges(1, query.Gone, 2)
		if run := w.lastRun(); run.Audit.Rows != 4 || run.Audit.Result != model.Success {
			w.fatalf("the run is %+v", run.Audit)
		}
		w.settings.Exclude = nil
		w.recrawl()
		w.wantChanges(2, query.New, 2)
	})
}
