package simulation

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

// With a budget that no page fits in, every response and every step waits for all the others.
func TestCrawlWithNoMemoryToSpare(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		web := newWeb()
		for _, name := range []string{"a", "b", "c", "d"} {
			origin := web.addSite(name, 3, 0)
			web.edit(origin+"/p/1", origin+strings.Repeat(" A long page.", 4000))
		}
		simulate(t, seed, faults{atRandom: 0.02 * float64(seed), repeat: 0.3}, web, func(w *world) {
			w.tune = func(_ *process, backend *stage.Backend) { backend.Tuning.Memory = 1 }
			w.crawlOnAWS()
			w.checkPromises()
		})
	}
}

// Once parse has produced SegmentBytes, it leaves the other pages for a new segment. None is lost or parsed twice.
func TestParseSplitsASegmentWithMuchContent(t *testing.T) {
	t.Parallel()
	for n, writes := 0, 1; n <= writes; n += sized(3, 1) {
		web := newWeb()
		web.addSite("a", 7, 0)
		simulate(t, 1, faults{write: n, fault: crashBefore + fault(n%2)}, web, func(w *world) {
			var parsed atomic.Int64
			w.tune = func(_ *process, backend *stage.Backend) {
				backend.Tuning.SegmentBytes = 1
				backend.Parse = func(in extract.Input, o extract.Options) (*extract.Document, error) {
					parsed.Add(1)
					return extract.Parse(in, o)
				}
			}
			w.crawlOnAWS()
			w.checkPromises()
			if n > 0 {
				return
			}
			writes = w.writes
			files, err := w.store.RowFiles(t.Context(), source)
			ok := w.lastRun().Counts.Outcomes[model.OK]
			if err != nil || len(files) != 7 || ok != 7 || parsed.Load() != 7 {
				w.fatalf("7 pages gave %d rows in %d files, after %d parses: %v", ok, len(files), parsed.Load(), err)
			}
		})
	}
}
