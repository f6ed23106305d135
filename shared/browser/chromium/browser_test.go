package chromium

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// This has a browser to itself, which the pages of TestBounds would keep too busy to deliver its responses.
func TestRequestsAreBounded(t *testing.T) {
	b := newBrowser(t)
	var open, tooMany atomic.Int64
	s := newSite(t, routes{"/data": func(http.ResponseWriter, *http.Request) {
		if open.Add(1) > maxPerHost {
			tooMany.Add(1)
		}
		time.Sleep(10 * time.Millisecond)
		open.Add(-1)
	}})
	// On a busy machine so many requests can take more than quietTime to reach us, so the page keeps changing.
	wantDOM(t, b, s.page(`<script>const spinner = setInterval(say, 50, "");
				Promise.all(Array.from({length: 320}, (_, i) => ask("data", "/data?" + i))).then(() => clearInterval(spinner))</script>`), "[data failed]")
	s.wantHits(t, hits{"/data": maxRequests})
	if tooMany.Load() > 0 {
		t.Errorf("%d requests found %d others under way", tooMany.Load(), maxPerHost)
	}
}

func TestBounds(t *testing.T) {
	cases{
		"the DOM's bytes": func(t *testing.T, b *Browser) {
			p := newSite(t, nil).page(`<script>say("я".repeat(6000))</script>`)
			p.Settings.MaxSize = 10_000
			wantFailure(t, b, p, "DOM too large (over 10 kB)")
		},
		"an endless script fails only its page": func(t *testing.T, b *Browser) {
			s := newSite(t, nil)
			p := s.page(`<script>for (;;) console.log("a")</script>`)
			p.Settings.Timeout = time.Second
			wantFailure(t, b, p, "timed out after 1s")
			wantDOM(t, b, s.page(`<script>say(1 + 1)</script>`), "[2]")
		},
		"a flood of requests": func(t *testing.T, b *Browser) {
			p := newSite(t, routes{"/poll": hang}).page(`<script>setInterval(say, 50); fetch("/poll"); for (let i = 0; i < 2100; i++) fetch("/", {method: "PUT"}).catch(() => {})</script>`)
			wantFailure(t, b, p, "more than 2000 requests")
		},
		"leaving without a request": func(t *testing.T, b *Browser) {
			for _, script := range []string{`history.back()`, `location = "javascript:'<p>a'"`} {
				wantFailure(t, b, newSite(t, nil).page("<script>setInterval(say, 100);"+script+"</script>"), errReplaced.Error())
			}
		},
		"the caller's context": func(t *testing.T, b *Browser) {
			ctx, cancel := context.WithCancel(t.Context())
			s := newSite(t, routes{"/app.js": func(_ http.ResponseWriter, r *http.Request) {
				cancel()
				<-r.Context().Done()
			}})
			if _, err := b.Render(ctx, s.page(`<script src=/app.js></script>`)); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, want the context's error", err)
			}
		},
	}.run(t)
}

func TestEveryMessageForAReplacedDocumentIsKnown(t *testing.T) {
	for words, want := range map[string]bool{
		"Cannot find context with specified id (-32000)": true,
		"Inspected target navigated or closed (-32000)":  true,
		"Execution context was destroyed. (-32000)":      true,
		"Not attached to an active page (-32000)":        true,
		"Target crashed (-32000)":                        false,
	} {
		if documentGone(errors.New(words)) != want {
			t.Errorf("%q: want %t", words, want)
		}
	}
}

func TestChromiumStartsAgainAndEnds(t *testing.T) {
	b := newBrowser(t)
	process := func() *os.Process {
		b.mu.Lock()
		defer b.mu.Unlock()
		return chromedp.FromContext(b.running.ctx).Browser.Process()
	}
	s := newSite(t, routes{"/kill": func(http.ResponseWriter, *http.Request) { _ = process().Kill() }})
	wantFailure(t, b, s.page(`<script>fetch("/kill")</script>`), errDied.Error())
	wantDOM(t, b, s.page(`<script>say(1 + 1)</script>`), "[2]")
	b.Close()
	if err := process().Kill(); err == nil {
		t.Error("Chromium outlived Close")
	}
	wantFailure(t, b, s.page(""), errClosed.Error())
}

func TestSandboxIsOffOnlyWhereItCannotStart(t *testing.T) {
	for _, c := range []struct{ root, lambda, off bool }{{false, false, false}, {true, false, true}, {false, true, true}} {
		if off := slices.Contains(flags(c.root, c.lambda), "no-sandbox"); off != c.off {
			t.Errorf("%+v: off is %t", c, off)
		}
	}
}
