package simulation

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// A run is paused at any moment, and resumed. The runs before and after the pause add up to one whole crawl.
func TestPauseAndResume(t *testing.T) {
	t.Parallel()
	cut := 0
	for seed := range uint64(sized(5, 40)) {
		onBothBackends(t, seed, someFaults(seed%2), smallWeb, func(w *world) {
			if w.runPaused(w.seeds(source, w.web.seeds...), time.Duration(seed*seed)*900*time.Millisecond) {
				cut++
			}
			w.checkPromises()
		})
	}
	if cut < 4 && !testing.Short() {
		t.Errorf("only %d runs were cut short", cut)
	}
}

// The pause comes while the seed is being fetched, before the recrawl has read its known URLs.
func TestPauseKeepsTheRestOfARecrawl(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(4)(), func(w *world) {
		w.settings.Sitemaps = false // a look for one would be due again
		w.crawl()
		time.Sleep(100 * day)
		in := w.newRound()
		in.Read = w.seeds(source, w.web.seeds...).Read
		w.stack, w.tune = nil, func(p *process, backend *stage.Backend) {
			if p.role == model.LinkExtract {
				backend.Queue = slowLinks{backend.Queue}
			}
		}
		if !w.runPaused(in, 1300*time.Millisecond) || len(w.fetched()) != 4 {
			w.fatalf("the recrawl fetched only %v", w.fetched())
		}
	})
}

// slowLinks delays the next step of a segment in linkextract.
type slowLinks struct{ store.Queue }

func (q slowLinks) Send(ctx context.Context, messages []model.Message) error {
	if messages[0].Stage == model.LinkExtract {
		time.Sleep(1200 * time.Millisecond)
	}
	return q.Queue.Send(ctx, messages)
}

// Each day's run starts just before midnight, and goes on into the next day's quota.
func TestRequestsPerDay(t *testing.T) {
	t.Parallel()
	const limit = 9
	for seed := range uint64(sized(2, 30)) {
		onBothBackends(t, seed, someFaults(seed), newWeb, func(w *world) {
			w.settings.MaxRequestsPerDay, w.settings.Delay = limit, 10*time.Second
			w.web.addOddities(w.web.addSite("a", 12, 0))
			w.web.addSite("b", 12, 0)
			for len(w.runs()) == 0 || w.lastRun().Ending == model.OutOfQuota {
				if len(w.runs()) > 60 {
					w.fatalf("promise 6: the crawl gets nowhere")
				}
				time.Sleep(time.Until(time.Now().Truncate(day).Add(2*day)) - w.between(time.Second, 12*time.Second))
				w.crawl()
			}
			w.checkPromises()
			perDay := map[time.Time]int{}
			for _, r := range w.web.log {
				perDay[r.start.Truncate(day)]++
			}
			if most := slices.Max(slices.Collect(maps.Values(perDay))); most > limit || (seed == 0 && most < limit) {
				w.fatalf("the limit is %d, and the days had %v", limit, perDay)
			}
		})
	}
}

func TestDenyTakesEffectWithinAVisit(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, oneSite(60), func(w *world) {
		w.settings.Delay = 4 * time.Second
		other := w.web.addSite("b", 3, 0)
		deny := func(undo bool) operation {
			return func(ctx context.Context, s *pipeline.Pipeline) error {
				return control.Deny(ctx, s.Env, "a.localhost/p/", undo)
			}
		}
		denied := w.meanwhile(30*time.Second, deny(false))
		w.crawl()
		visit := model.AWSTuning().Visit
		if w.onLaptop {
			visit = model.LocalTuning().Visit
		}
		late, c := w.pagesSince(denied().Add(visit)), w.lastRun().Counts
		if countWith(late, site) > 0 || c.Skipped[model.RuleDenied] == 0 || w.export()[other+"/p/2"] != model.OK {
			w.fatalf("%d requests came a visit after the denial, and the run counts %+v", len(late), c)
		}
		w.aws().command(deny(true))
		w.crawl()
		if !maps.Equal(w.export(), w.web.outcomes()) {
			w.fatalf("after the undo the export is %v", w.export())
		}
	})
}
