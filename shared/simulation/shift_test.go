package simulation

import (
	"net/http"
	"slices"
	"testing"
	"time"
)

// asked returns how many of a site's pages have been requested.
func (w *wideWeb) asked(site *wideSite) (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, asked := range site.asked {
		if asked {
			n++
		}
	}
	return n
}

// Twenty hosts are exactly as many as the default stack can visit at once.
func TestAChainMovesBesideDeepHosts(t *testing.T) {
	t.Parallel()
	const warmUp = 3 * time.Minute
	span := time.Duration(sized(3, 10)) * time.Minute
	for seed := range uint64(sized(1, 4)) {
		simulate(t, seed, faults{}, newWeb(), func(w *world) {
			sites := newWideWeb(slices.Repeat([]int{1000}, 20), 0)
			sites.ahead = 120
			chain := sites.sites["www.site-7.localhost"]
			chain.chain, w.settings.MaxDepth = true, 1000
			a := w.deploy(defaultStack(), sites)
			time.Sleep(warmUp)
			all, links := sites.served(), sites.asked(chain)
			time.Sleep(span)
			all, links = sites.served()-all, sites.asked(chain)-links
			a.close()

			perMinute := float64(links) / span.Minutes()
			ofLimit := float64(all-links) / 19 / float64(span/(time.Second+responseTime))
			w.t.Logf("the chain got %.1f pages a minute, and the deep hosts %.3f of their polite limit", perMinute, ofLimit)
			if perMinute < 20 || ofLimit < 0.9 || a.throttled > 0 {
				w.fatalf("that is too few, or some of the %d throttled invocations were batches", a.throttled)
			}
		})
	}
}

func TestAShortRetryDoesNotWaitForTheSweep(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		hosts int
		wait  string
	}{"alone": {1, "4"}, "while its batch goes on": {20, "25"}} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 1, faults{}, newWeb(), func(w *world) {
				sites := newWideWeb(slices.Repeat([]int{200}, c.hosts), 0)
				sites.ahead = 199
				var refused, retried time.Time
				sites.intercept = func(r *http.Request) *http.Response {
					switch {
					case r.URL.Host != "www.site-0.localhost" || r.URL.Path != articlePath+"60":
					case refused.IsZero():
						refused = time.Now()
						header := http.Header{"Retry-After": {c.wait}}
						return &http.Response{StatusCode: http.StatusServiceUnavailable, Header: header, Body: http.NoBody}
					default:
						retried = time.Now()
					}
					return nil
				}
				a := w.deploy(defaultStack(), sites)
				time.Sleep(4 * time.Minute)
				a.close()
				wait, _ := time.ParseDuration(c.wait + "s")
				if took := retried.Sub(refused); took < wait || took > wait+3*time.Second {
					w.fatalf("a retry after %v came after %v", wait, took)
				}
			})
		})
	}
}
