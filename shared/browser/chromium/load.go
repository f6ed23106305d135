package chromium

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/dustin/go-humanize"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/urls"
)

const (
	pollInterval = 100 * time.Millisecond
	// quietTime without a request or a change to the DOM means that a page is done.
	quietTime = 500 * time.Millisecond
	// networkIdleTime without a request means that a page is done even if its DOM keeps changing, as a clock's does.
	networkIdleTime = 3 * time.Second
	// Scrolling stops after maxScrollRequests, which leaves the page enough to finish what it has begun to load.
	maxScrollRequests = maxRequests * 2 / 3
)

// worldScript runs in an isolated world, which shares the DOM with the page but no variable or prototype.
//
//go:embed world.js
var worldScript string

//go:embed scroll.js
var scrollScript string

const worldName = "weft"

var (
	errDied     = errors.New("the browser died")
	errReplaced = errors.New("a script replaced the page")
)

// render loads the page and returns its DOM once it is done.
func (t *tab) render(ctx context.Context, p browser.Page, f *fetcher) (*browser.Result, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer context.AfterFunc(t.ctx, func() { fail(errDied) })()
	defer time.AfterFunc(p.Settings.Timeout, func() { fail(fmt.Errorf("timed out after %s", p.Settings.Timeout)) }).Stop()

	events := &events{tab: t, fetcher: f, fail: fail}
	result, err := t.load(ctx, p, events)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, context.Canceled): // chromedp reports a lost connection this way
		err = errDied
	case documentGone(err):
		err = errReplaced
	}
	fail(nil)
	navigatedTo := events.stop()
	if err != nil {
		return nil, err
	}
	navigatedTo = cmp.Or(result.Navigated, navigatedTo)
	to, err := urls.Canonical(navigatedTo)
	to += urls.Route(navigatedTo)
	if err != nil || to == p.URL || len(to) > urls.MaxLength {
		to = ""
	}
	result.Navigated, result.Requests = to, int(f.made.Load())
	events.recorder.fill(result)
	return result, nil
}

// documentGone reports whether Chromium refused a call because its document was replaced. The message depends on
// whether that happened before the call, during it, or between two processes, and it can arrive before the event.
func documentGone(err error) bool {
	return slices.ContainsFunc([]string{
		"Cannot find context", "Execution context was destroyed",
		"Inspected target navigated or closed", "Not attached to an active page",
	}, func(message string) bool { return strings.Contains(err.Error(), message) })
}

func (t *tab) load(ctx context.Context, p browser.Page, events *events) (*browser.Result, error) {
	began := time.Now()
	if err := chromedp.Listen(t.ctx, func(event any) { events.handle(ctx, event) }); err != nil {
		return nil, err
	}
	loaded, err := cdp.Call(ctx, t, page.Navigate, page.NavigateParams{URL: p.URL})
	if err != nil {
		return nil, err
	}
	if loaded.ErrorText != "" {
		return nil, fmt.Errorf("the browser refused the page (%s)", loaded.ErrorText)
	}
	world, err := cdp.Call(ctx, t, page.CreateIsolatedWorld,
		page.CreateIsolatedWorldParams{FrameID: t.frame(), WorldName: worldName})
	if err != nil {
		return nil, err
	}
	if err := t.settle(ctx, world.ExecutionContextID, events, began); err != nil {
		return nil, err
	}
	limit := min(p.Settings.MaxSize, browser.MaxBytes)
	var dom struct{ HTML, NavigatedTo string }
	if err := t.evaluate(ctx, world.ExecutionContextID, fmt.Sprintf("snapshot(%d)", limit), &dom); err != nil {
		return nil, err
	}
	if dom.HTML == "" || int64(len(dom.HTML)) > limit {
		return nil, fmt.Errorf("DOM too large (over %s)", humanize.Bytes(uint64(limit)))
	}
	return &browser.Result{HTML: []byte(dom.HTML), Navigated: dom.NavigatedTo}, nil
}

// settle scrolls the page, and waits until it is done.
func (t *tab) settle(ctx context.Context, world runtime.ExecutionContextID, events *events, began time.Time) error {
	// A page whose requests never end is read as it is, while there is still time for that.
	timeout := events.fetcher.page.Settings.Timeout
	scrollUntil, deadline := began.Add(timeout/2), began.Add(timeout*3/4)
	var (
		now struct {
			Size      string
			Scrolling bool
		}
		before string
		// prompted is when the page was parsed or last scrolled, either of which starts requests.
		prompted, changed time.Time
	)
	for {
		// A busy page delays the reply, and that time must not count as quiet.
		polled := time.Now()
		mayScroll := polled.Before(scrollUntil) && events.fetcher.tried.Load() < maxScrollRequests
		if err := t.evaluate(ctx, world, fmt.Sprintf("progress(%t)", mayScroll), &now); err != nil {
			return err
		}
		if now.Size != before {
			before, changed = now.Size, time.Now()
		}
		if now.Scrolling || (prompted.IsZero() && now.Size != "") {
			prompted = time.Now()
		}
		// The time before that does not count as idle: the requests may not have reached us yet.
		idle, unchanged := min(events.idle(polled), polled.Sub(prompted)), polled.Sub(changed)
		if now.Size != "" && (min(idle, unchanged) >= quietTime || idle >= networkIdleTime || polled.After(deadline)) {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func (t *tab) evaluate(ctx context.Context, world runtime.ExecutionContextID, expression string, into any) error {
	out, err := cdp.Call(ctx, t, runtime.Evaluate,
		runtime.EvaluateParams{Expression: expression, ContextID: world, ReturnByValue: new(true)})
	switch {
	case err != nil:
		return err
	case out.ExceptionDetails != nil:
		return errors.New("the DOM cannot be read")
	}
	return json.Unmarshal(out.Result.Value, into)
}
