package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/urls"
)

// maxAsked bounds the work for a page that asks in a loop, since a refusal takes a message too.
const maxAsked = 2000

// events answers what a tab asks while it renders one page.
type events struct {
	tab  *tab
	gate *gate
	// fail ends the rendering.
	fail func(error)

	answering sync.WaitGroup

	mu              sync.Mutex
	served, stopped bool
	asked, waiting  int
	// documents counts those that the top frame has had since the page was served.
	documents int
	// answered is when the gate last answered.
	answered time.Time
	// left is where the top frame first asked to go.
	left string
}

// handle runs on the goroutine that reads the tab's messages, so it must not wait for one.
func (e *events) handle(ctx context.Context, event any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped {
		return
	}
	switch event := event.(type) {
	case *fetch.EventRequestPaused:
		e.route(ctx, event)
	case *page.EventJavascriptDialogOpening:
		e.answering.Go(func() {
			_, _ = cdp.Call(ctx, e.tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{}) // it may be gone
		})
	case *page.EventDocumentOpened:
		// document.open keeps the document, though an "init" follows.
		if event.Frame.ID == e.tab.frame() {
			e.documents--
		}
	case *page.EventLifecycleEvent:
		// Going back in history or to a javascript: URL needs no request, and cannot be cancelled.
		if event.Name == "init" && event.FrameID == e.tab.frame() && e.served {
			if e.documents++; e.documents > 1 {
				e.fail(errReplaced)
			}
		}
	case *inspector.EventTargetCrashed:
		e.fail(errors.New("the page crashed its tab"))
	}
}

// route decides who answers a request. The caller holds mu.
func (e *events) route(ctx context.Context, r *fetch.EventRequestPaused) {
	if e.asked++; e.asked > maxAsked {
		e.fail(fmt.Errorf("the page tried more than %d requests", maxAsked))
		return
	}
	header, get := requestHeader(r.Request.Headers), r.Request.Method == http.MethodGet
	var response *httpclient.Response
	switch top := r.ResourceType == network.ResourceTypeDocument && r.FrameID == e.tab.frame(); {
	case top && !e.served:
		e.served, e.answered, response = true, time.Now(), document(e.gate.page)
	case top && get:
		e.left = cmp.Or(e.left, r.Request.URL)
	case r.Request.Method == http.MethodOptions && header.Get("Access-Control-Request-Method") == http.MethodGet:
		response = preflight(header)
	case get && wanted(r):
		e.waiting++
		e.answering.Go(func() {
			e.answer(ctx, r.RequestID, e.get(ctx, r, header))
			e.mu.Lock()
			defer e.mu.Unlock()
			e.waiting, e.answered = e.waiting-1, time.Now()
		})
		return
	}
	e.answering.Go(func() { e.answer(ctx, r.RequestID, response) })
}

// wanted reports whether a request is of a kind that can add to the DOM.
func wanted(r *fetch.EventRequestPaused) bool {
	switch r.ResourceType {
	case network.ResourceTypeScript, network.ResourceTypeStylesheet, network.ResourceTypeXHR, network.ResourceTypeFetch:
		// Chromium gives these types to a prefetch too, and to an event stream, which never ends.
		return r.Request.Headers["Sec-Purpose"] == nil && r.Request.Headers["Accept"] != "text/event-stream"
	}
	return false
}

// get returns nil for a request that is refused or fails.
func (e *events) get(ctx context.Context, r *fetch.EventRequestPaused, header http.Header) *httpclient.Response {
	url, err := urls.Canonical(r.Request.URL)
	if err != nil {
		return nil
	}
	script := r.ResourceType == network.ResourceTypeScript
	response, err := e.gate.get(ctx, url, header, script || r.ResourceType == network.ResourceTypeStylesheet)
	// Without its own script the page would be recorded empty, where a later try may get it whole.
	if script && urls.Origin(url) == e.gate.origin {
		if err != nil && !errors.Is(err, errRefused) {
			e.fail(fmt.Errorf("a script of the page: %w", err))
		} else if err == nil && passing(response.Status) {
			e.fail(fmt.Errorf("a script of the page: HTTP %d", response.Status))
		}
	}
	if err != nil {
		return nil
	}
	return response
}

func passing(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

// answer hands the browser a response, or a failure for nil or for one that it will not take.
func (e *events) answer(ctx context.Context, id fetch.RequestID, response *httpclient.Response) {
	if response != nil {
		if _, err := cdp.Call(ctx, e.tab, fetch.FulfillRequest, fulfilment(id, response)); err == nil {
			return
		}
	}
	// For any other reason than Aborted, an error page would replace a page that tries to leave.
	// The call fails only if the request is gone.
	_, _ = cdp.Call(ctx, e.tab, fetch.FailRequest, fetch.FailRequestParams{RequestID: id, ErrorReason: network.ErrorReasonAborted})
}

// idle returns for how long no request has been under way.
func (e *events) idle(now time.Time) time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.waiting > 0 {
		return 0
	}
	return now.Sub(e.answered)
}

// stop waits for the answers under way, whose context has ended, and returns where the page asked to go.
func (e *events) stop() (left string) {
	e.mu.Lock()
	e.stopped = true
	e.mu.Unlock()
	e.answering.Wait()
	return e.left
}
