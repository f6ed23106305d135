package simulation

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

func fourSites() *web {
	web := newWeb()
	for _, name := range []string{"a", "b", "c", "d"} {
		web.addSite(name, 4, 0)
	}
	return web
}

// Each long page goes through a file, and only one at a time has room there.
func TestSpilledBodiesKeepThePromises(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		web := fourSites()
		for _, name := range []string{"a", "b", "c"} {
			for _, path := range []string{"/p/1", "/p/2"} {
				url := "http://" + name + ".localhost" + path
				web.edit(url, url+strings.Repeat(" A long page.", 4000))
			}
		}
		simulate(t, seed, faults{atRandom: 0.02 * float64(seed), repeat: 0.3}, web, func(w *world) {
			w.tune = func(_ *process, backend *stage.Backend) { backend.Tuning.Spill, backend.Tuning.Disk = 4096, 1 }
			w.crawlOnAWS()
			w.checkPromises()
		})
	}
}

// busyRenderer is throttled until a given time, and then gives each page back as it is.
type busyRenderer struct{ until time.Time }

func (r busyRenderer) Render(_ context.Context, p browser.Page) (*browser.Result, error) {
	if time.Now().Before(r.until) {
		return nil, browser.ErrBusy
	}
	return &browser.Result{HTML: p.Body}, nil
}

func TestAThrottledRenderIsNotTheSitesFault(t *testing.T) {
	t.Parallel()
	// The longer spell lasts for more visits than a URL has tries.
	for busy, once := range map[time.Duration]bool{2 * time.Minute: true, time.Hour: false} {
		simulate(t, 1, faults{}, oneSite(3)(), func(w *world) {
			w.settings.Render = config.RenderAlways
			renderer := busyRenderer{time.Now().Add(busy)}
			w.tune = func(_ *process, backend *stage.Backend) { backend.Renderer = renderer }
			w.crawlOnAWS()
			for url, outcome := range w.export() {
				if outcome != w.web.outcomes()[url] {
					w.fatalf("%s is %s", url, outcome)
				}
			}
			if once {
				w.checkPromises()
			}
		})
	}
}

// stubbornTables refuses the transactions that end a visit to one host, for as long as refusing holds.
type stubbornTables struct {
	store.Tables
	refusing func() bool
	err      error
}

func (s stubbornTables) Transact(ctx context.Context, writes []store.Write) error {
	host := slices.ContainsFunc(writes, func(w store.Write) bool { return w.Part == "host/d.localhost" })
	segment := slices.ContainsFunc(writes, func(w store.Write) bool { return strings.HasPrefix(w.Part, "segments/") })
	if host && segment && s.refusing() {
		time.Sleep(250 * time.Millisecond)
		return s.err
	}
	return s.Tables.Transact(ctx, writes)
}

func TestOneHostsTroubleFailsNoOtherCommit(t *testing.T) {
	t.Parallel()
	// There are far more conflicts than stage.Env.Retry would sit out.
	for cause, times := range map[error]int64{store.ErrConflict: 200, errFault: 2} {
		simulate(t, 1, faults{}, fourSites(), func(w *world) {
			var refused atomic.Int64
			w.tune = func(p *process, backend *stage.Backend) {
				if p.role == model.Fetch {
					backend.Tables = stubbornTables{backend.Tables, func() bool { return refused.Add(1) <= times }, cause}
				}
			}
			w.crawlOnAWS()
			asked := map[string]int{}
			for _, r := range w.web.log {
				asked[r.url]++
			}
			for url, n := range asked {
				if lost := errors.Is(cause, errFault) && strings.Contains(url, "//d."); n > 1 && !lost {
					w.fatalf("after %v, %s was asked for %d times", cause, url, n)
				}
			}
			if refused.Load() <= times {
				w.fatalf("only %d commits were tried", refused.Load())
			}
		})
	}
}
