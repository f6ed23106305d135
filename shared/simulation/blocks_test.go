package simulation

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

func TestBlocksNeverReplaceContent(t *testing.T) {
	t.Parallel()
	onBothBackends(t, 1, faults{}, oneSite(6), func(w *world) {
		w.settings.BlockedIf = "Access denied"
		w.crawl()
		good := maps.Clone(w.web.pages)
		blocks := []page{{status: http.StatusForbidden}, {text: "Access denied", links: []string{site + "/help"}}}
		for i, url := range slices.Sorted(maps.Keys(w.web.outcomes())) {
			w.web.pages[url] = blocks[i%2]
		}
		time.Sleep(100 * day)
		w.recrawl()
		w.web.pages = good
		log, run := w.requests(), w.lastRun()
		if gap := log[2].start.Sub(log[1].end); gap < 2*w.settings.Delay {
			w.fatalf("a block was followed by a gap of only %s", gap)
		}
		if run.Counts.Outcomes[model.Blocked] != 6 || run.Counts.Claimed != 6 || !run.Audit.Has(model.FlagBlocked) ||
			!maps.Equal(w.export(), w.web.outcomes()) {
			w.fatalf("the blocked run has %+v and %+v, and leaves %v", run.Counts, run.Audit, w.export())
		}
	})
}

func TestFallbackProxy(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(4, 30)) {
		simulate(t, seed, someFaults(seed/2), oneSite(7)(), func(w *world) {
			w.settings.BlockedIf, w.settings.Credentials.FallbackProxy = "Access denied", "http://proxy.localhost"
			// The simulated network stands in for the proxy too, so a header marks proxied requests.
			w.tune = func(_ *process, backend *stage.Backend) {
				backend.Credentials = func(_ context.Context, c config.Credentials) (config.Credentials, error) {
					if c.Proxy != "" {
						c.Headers = map[string]string{proxyHeader: "the proxy"}
					}
					return c, nil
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
			if !maps.Equal(w.export(), w.web.outcomes()) || c.Pages != 10 || c.Fallback < 7 ||
				(seed < 2 && c.Fallback != proxied) {
				w.fatalf("%d requests went through the proxy, and the run has %+v and %v", proxied, c, w.export())
			}
		})
	}
}
