package simulation

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// everyURL reads all of the source's records.
func (w *world) everyURL() (all []*model.Seen) {
	for at := (model.Cursor{}); at.Part < store.SeenParts; {
		records, next, err := w.store.ScanSeen(w.t.Context(), source, at, 1000)
		if err != nil {
			w.fatalf("%v", err)
		}
		all, at = append(all, records...), next
	}
	return all
}

// A run that reads only the due lists must claim the same URLs, and reach the same totals, as one that reads all
// records.
func TestAnIncrementalRunMissesNothing(t *testing.T) {
	t.Parallel()
	const pages = 15
	for seed := range uint64(sized(3, 40)) {
		onBothBackends(t, seed, someFaults(seed), oneSite(pages), func(w *world) {
			rng := rand.New(rand.NewPCG(seed, 0))
			w.crawl()
			for range 6 {
				for range 5 {
					w.web.editAtRandom(rng, pages)
				}
				time.Sleep(time.Duration(rng.IntN(150)) * time.Hour)
				w.settings.MaxPages = []int{4, twoShards, twoShards}[rng.IntN(3)]
				w.recrawl()
				run := w.lastRun()
				want := model.Totals{At: run.SourceStats.At}
				for _, seen := range w.everyURL() {
					if seen.Guess {
						continue
					}
					want.Add(seen)
					if run.Ending == model.Complete && seen.Run < run.ID.Number && seen.Claimable(run, model.Link{}) {
						w.fatalf("%s has missed %+v", run.ID, seen)
					}
				}
				diff := cmp.Diff(want, run.SourceStats.Totals,
					cmpopts.EquateEmpty(), cmpopts.IgnoreFields(want, "Expires", "Outage"))
				if !run.Incremental || diff != "" {
					w.fatalf("%s is incremental: %t, and its totals differ (-want +got):\n%s",
						run.ID, run.Incremental, diff)
				}
			}
		})
	}
}
