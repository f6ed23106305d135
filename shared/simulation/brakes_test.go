package simulation

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// Race 9: the pause comes at any time, and the runs before and after it add up to one whole crawl.
func TestPauseAndResume(t *testing.T) {
	t.Parallel()
	cut := 0
	for seed := range uint64(sized(5, 40)) {
		inBothHomes(t, seed, someFaults(seed%2), smallWeb, func(w *world) {
			if w.runPaused(w.seeds(source, w.web.seeds...), time.Duration(seed*seed)*900*time.Millisecond) {
				cut++
			}
			w.checkPromises()
		})
	}
	if cut < 4 {
		t.Errorf("only %d runs were cut short", cut)
	}
}

// The pause comes while the seed is being fetched, and the recrawl has yet to look through its known URLs.
func TestPauseKeepsTheRestOfARecrawl(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(4)(), func(w *world) {
		w.crawl()
		time.Sleep(100 * day)
		in := w.newRound()
		in.Read = w.seeds(source, w.web.seeds...).Read
		w.stack, w.tune = nil, func(p *process, home *stage.Backend) {
			if p.role == model.LinkExtract {
				home.Queue = slowLinks{home.Queue}
			}
		}
		if !w.runPaused(in, 1300*time.Millisecond) || len(w.fetched()) != 4 {
			w.fatalf("the recrawl fetched only %v", w.fetched())
		}
	})
}

// slowLinks holds up the next step of a segment in linkextract.
type slowLinks struct{ store.Queue }

func (q slowLinks) Send(ctx context.Context, messages []model.Message) error {
	if messages[0].Stage == model.LinkExtract {
		time.Sleep(1200 * time.Millisecond)
	}
	return q.Queue.Send(ctx, messages)
}

// Race 11: the culprit alone fails, though other hosts and pages die beside it.
func TestKillerFailsAlone(t *testing.T) {
	t.Parallel()
	for _, victim := range []model.Stage{model.Parse, model.Fetch} {
		for seed := range uint64(sized(2, 20)) {
			inBothHomes(t, seed, faults{repeat: 0.3}, newWeb, func(w *world) {
				// With no delay, the other hosts are being visited whenever the culprit strikes.
				w.settings.Delay = time.Duration(seed%2) * time.Second
				for _, name := range []string{"a", "b", "c"} {
					origin := w.web.addSite(name, 1, 0)
					for i := range 8 {
						w.web.link(origin+"/", fmt.Sprint(origin, "/", i), page{text: fmt.Sprint(name, i)})
					}
				}
				w.web.pages[site+"/2"] = page{kills: victim}
				w.crawl()
				w.checkPolite()
				if diff := cmp.Diff(w.web.outcomes(), w.export()); diff != "" {
					w.fatalf("promise 4: with a page that kills %s, the export differs (-want +got):\n%s", victim, diff)
				}
				if reason := w.seen(site + "/2").Latest().Reason; !strings.HasPrefix(reason, string(victim)+": ") {
					w.fatalf("the page that kills %s failed with %q", victim, reason)
				}
			})
		}
	}
}

func TestBlocksNeverReplaceContent(t *testing.T) {
	t.Parallel()
	inBothHomes(t, 1, faults{}, oneSite(6), func(w *world) {
		w.settings.BlockedIf = "Access denied"
		w.crawl()
		good := maps.Clone(w.web.pages)
		for i, url := range slices.Sorted(maps.Keys(w.web.outcomes())) {
			w.web.pages[url] = []page{{status: http.StatusForbidden}, {text: "Access denied", links: []string{site + "/help"}}}[i%2]
		}
		time.Sleep(100 * day)
		w.recrawl()
		w.web.pages = good
		log, run := w.requests(), w.lastRun()
		if gap := log[2].start.Sub(log[1].end); gap < 2*w.settings.Delay {
			w.fatalf("a block was followed by a gap of only %s", gap)
		}
		if run.Counts.Outcomes[model.Blocked] != 6 || run.Counts.Claimed != 6 || !run.Audit.Has(model.FlagBlocked) || !maps.Equal(w.export(), w.web.outcomes()) {
			w.fatalf("the blocked run has %+v and %+v, and leaves %v", run.Counts, run.Audit, w.export())
		}
	})
}

func TestFallbackProxy(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(4, 30)) {
		simulate(t, seed, someFaults(seed/2), oneSite(7)(), func(w *world) {
			w.settings.BlockedIf, w.settings.Credentials.FallbackProxy = "Access denied", "http://proxy.localhost"
			// The simulated network stands in for the proxy too, so a header tells the two ways apart.
			w.tune = func(_ *process, home *stage.Backend) {
				home.Credentials = func(_ context.Context, d config.Credentials) (config.Credentials, error) {
					if d.Proxy != "" {
						d.Headers = map[string]string{proxyHeader: "the proxy"}
					}
					return d, nil
				}
			}
			w.web.link(site+"/p/1", site+"/private/pay", page{})
			for url := range w.web.outcomes() {
				p := w.web.pages[url]
				p.direct = &[]page{{status: http.StatusForbidden}, {text: "Access denied"}}[seed%2]
				w.web.pages[url] = p
			}
			open := w.web.addSite("open", 3, 0)
			w.crawl()
			w.checkPolite()
			proxied := 0
			for _, r := range w.web.log {
				if r.proxied {
					proxied++
				}
				if r.proxied && strings.HasPrefix(r.url, open) {
					w.fatalf("%s went through the proxy, though its host blocks nothing", r.url)
				}
			}
			c := w.lastRun().Counts
			if !maps.Equal(w.export(), w.web.outcomes()) || c.Pages != 10 || c.Fallback < 7 || (seed < 2 && c.Fallback != proxied) {
				w.fatalf("%d requests went through the proxy, and the run has %+v and %v", proxied, c, w.export())
			}
		})
	}
}

// Each day's run starts just before midnight, and goes on into the next day's quota.
func TestRequestsPerDay(t *testing.T) {
	t.Parallel()
	const limit = 9
	for seed := range uint64(sized(2, 30)) {
		inBothHomes(t, seed, someFaults(seed), newWeb, func(w *world) {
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
	inBothHomes(t, 1, faults{}, oneSite(60), func(w *world) {
		w.settings.Delay = 4 * time.Second
		other := w.web.addSite("b", 3, 0)
		deny := func(undo bool) func(context.Context, *pipeline.Pipeline) error {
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
		if w.crawl(); !maps.Equal(w.export(), w.web.outcomes()) {
			w.fatalf("after the undo the export is %v", w.export())
		}
	})
}
