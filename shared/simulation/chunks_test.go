package simulation

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/query"
)

// chunkIndex is a user's index, kept up to date with `weft export --chunks --since`.
type chunkIndex struct {
	query.Selection
	run    int
	chunks map[string]query.Chunk
}

func (x *chunkIndex) apply(w *world, sel query.Selection) {
	w.expect(w.reader().Chunks(w.t.Context(), sel, 200, func(c query.Chunk) error {
		switch {
		case c.Change != query.Gone:
			c.Change = ""
			x.chunks[c.ID] = c
		case c.ID != "":
			delete(x.chunks, c.ID)
		default:
			maps.DeleteFunc(x.chunks, func(_ string, held query.Chunk) bool { return held.URL == c.URL })
		}
		return nil
	}))
}

func (x *chunkIndex) follow(w *world) {
	run, since := len(w.runs()), x.Selection
	since.Since = &x.run
	x.apply(w, since)
	full := chunkIndex{chunks: map[string]query.Chunk{}}
	full.apply(w, x.Selection)
	if diff := cmp.Diff(full.chunks, x.chunks); diff != "" {
		w.t.Errorf("seed %d, %+v, from run %d to %d: the index differs (-export +index):\n%s",
			w.seed, x.Selection, x.run, run, diff)
	}
	x.run = run
}

// rewriteAtRandom gives a page a few of its possible sections, of which some repeat, and one of two titles.
func (w *web) rewriteAtRandom(rng *rand.Rand, pages int) {
	url := fmt.Sprint(site, "/p/", 1+rng.IntN(pages-1))
	p := page{links: w.pages[url].links, mime: "text/html", text: fmt.Sprintf("<title>Title %d</title>", rng.IntN(2))}
	for _, link := range p.links {
		p.text += `<a href="` + link + `">More</a>`
	}
	for range 1 + rng.IntN(4) {
		p.text += fmt.Sprintf("<h2>Part %d</h2><p>%s</p>", rng.IntN(2), prose(fmt.Sprint(url, rng.IntN(3))))
	}
	w.pages[url] = p
}

func TestAnIndexOfChunksStaysInStep(t *testing.T) {
	t.Parallel()
	const pages = 6
	for seed := range (*seedCount + 1) / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			onBothBackends(t, seed, someFaults(0), oneSite(pages), func(w *world) {
				rng := rand.New(rand.NewPCG(seed, 0))
				indexes := []*chunkIndex{
					{chunks: map[string]query.Chunk{}},
					{chunks: map[string]query.Chunk{}, Selection: query.Selection{Unique: true, KeepNoindex: true}},
				}
				w.crawl()
				for range 5 {
					for range 2 {
						w.web.rewriteAtRandom(rng, pages)
						w.web.editAtRandom(rng, pages)
						w.web.rewriteAtRandom(rng, pages)
					}
					x, restore := indexes[rng.IntN(len(indexes))], w.disruptAtRandom(rng, pages)
					x.follow(w)
					in := w.newFullRound()
					in.AcceptLosses = true
					w.watching(func() { x.follow(w) }, func() {
						w.runPaused(in, time.Duration(rng.IntN(6000))*time.Millisecond)
					})
					restore()
					time.Sleep(day)
					switch rng.IntN(3) {
					case 0:
						_, err := control.Prune(w.t.Context(), w.store, w.lastRun().ID.Source, time.Now(), false)
						w.expect(err)
					case 1:
						w.settings.Content.Remove = [][]string{nil, {"h2"}}[rng.IntN(2)]
						w.reparse()
					}
				}
				for _, x := range indexes {
					x.follow(w)
				}
			})
		})
	}
}
