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

// maxAttempts bounds the work for a page that makes requests in a loop, since even a refusal costs a message.
const maxAttempts = 2000

// events handles the DevTools events of a tab while it renders one page.
type events struct {
	tab     *tab
	fetcher *fetcher
	// fail ends the rendering.
	fail func(error)

	responding sync.WaitGroup
	recorder   recorder

	mu                 sync.Mutex
	served, stopped    bool
	attempts, inFlight int
	// documents counts the top frame's documents since the page was served.
	documents int
	// lastResponse is when the page itself, or a response from the fetcher, was last delivered.
	lastResponse time.Time
	// navigatedTo is the first URL that the top frame tried to navigate to.
	navigatedTo string
}

// handle runs on the goroutine that reads the tab's messages, so waiting for a reply here would deadlock.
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
		e.responding.Go(func() {
			// The call fails only if the dialog is gone.
			_, _ = cdp.Call(ctx, e.tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
		})
	case *page.EventDocumentOpened:
		// document.open keeps the document, though an "init" follows.
		if event.Frame.ID == e.tab.frame() {
			e.documents--
		}
	case *page.EventLifecycleEvent:
		// Going back in history or to a javascript: URL needs no request, and cannot be cancelled.
		if event.Name == "init" && event.FrameID == e.tab.frame() && e.served {
			e.documents++
			if e.documents > 1 {
				e.fail(errReplaced)
			}
		}
	case *inspector.EventTargetCrashed:
		e.fail(errors.New("the page crashed its tab"))
	}
}

// route serves, fetches or refuses an intercepted request. The caller holds mu.
func (e *events) route(ctx context.Context, r *fetch.EventRequestPaused) {
	e.attempts++
	if e.attempts > maxAttempts {
		e.fail(fmt.Errorf("the page tried more than %d requests", maxAttempts))
		return
	}
	header, get := requestHeader(r.Request.Headers), r.Request.Method == http.MethodGet
	post := dataPost(r, header, e.fetcher.origin)
	var response *httpclient.Response
	top := r.ResourceType == network.ResourceTypeDocument && r.FrameID == e.tab.frame()
	switch {
	case top && !e.served:
		e.served, e.lastResponse, response = true, time.Now(), document(e.fetcher.page)
	case top && get:
		e.navigatedTo = cmp.Or(e.navigatedTo, r.Request.URL)
	case r.Request.Method == http.MethodOptions && header.Get("Access-Control-Request-Method") == http.MethodGet:
		response = preflight(header)
	case (get || post != nil) && affectsDOM(r):
		e.inFlight++
		e.responding.Go(func() {
			e.respond(ctx, r.RequestID, e.get(ctx, r, header, post))
			e.mu.Lock()
			defer e.mu.Unlock()
			e.inFlight, e.lastResponse = e.inFlight-1, time.Now()
		})
		return
	}
	e.responding.Go(func() { e.respond(ctx, r.RequestID, response) })
}

// affectsDOM reports whether a request is of a kind that can add to the DOM.
func affectsDOM(r *fetch.EventRequestPaused) bool {
	switch r.ResourceType {
	case network.ResourceTypeScript, network.ResourceTypeStylesheet, network.ResourceTypeXHR, network.ResourceTypeFetch:
		// Chromium gives these types to a prefetch too, and to an event stream, which never ends.
		return r.Request.Headers["Sec-Purpose"] == nil && r.Request.Headers["Accept"] != "text/event-stream"
	}
	return false
}

// get returns nil for a request that is refused or fails.
func (e *events) get(
	ctx context.Context, r *fetch.EventRequestPaused, header http.Header, post []byte,
) *httpclient.Response {
	url, err := urls.Canonical(r.Request.URL)
	if err != nil {
		return nil
	}
	script := r.ResourceType == network.ResourceTypeScript
	reusable := script || r.ResourceType == network.ResourceTypeStylesheet
	request, began := e.fetcher.request(url), time.Now()
	request.Header, request.Post = header, post
	response, err := e.fetcher.get(ctx, request, reusable)
	// Without its own script the page would be stored empty, so the rendering fails and is tried again later.
	if script && urls.Origin(url) == e.fetcher.origin {
		if err != nil && !errors.Is(err, errRefused) {
			e.fail(fmt.Errorf("a script of the page: %w", err))
		} else if err == nil && isTransient(response.Status) {
			e.fail(fmt.Errorf("a script of the page: HTTP %d", response.Status))
		}
	}
	switch {
	case err != nil:
		return nil
	case !e.fetcher.page.Settings.Assets:
	case reusable:
		e.recorder.addAsset(url)
	default:
		e.recorder.addData(request, response, began)
	}
	return response
}

func isTransient(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

// respond delivers a response to Chromium. It aborts the request if response is nil or Chromium rejects it.
func (e *events) respond(ctx context.Context, id fetch.RequestID, response *httpclient.Response) {
	if response != nil {
		if _, err := cdp.Call(ctx, e.tab, fetch.FulfillRequest, fulfilment(id, response)); err == nil {
			return
		}
	}
	// With any reason but Aborted, an error page would replace a page that tries to navigate away. The call fails only
	// if the request is gone.
	abort := fetch.FailRequestParams{RequestID: id, ErrorReason: network.ErrorReasonAborted}
	_, _ = cdp.Call(ctx, e.tab, fetch.FailRequest, abort)
}

// idle returns for how long no request has been under way.
func (e *events) idle(now time.Time) time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.inFlight > 0 {
		return 0
	}
	return now.Sub(e.lastResponse)
}

// stop waits for the responses in progress. Their context must have ended.
func (e *events) stop() (navigatedTo string) {
	e.mu.Lock()
	e.stopped = true
	e.mu.Unlock()
	e.responding.Wait()
	return e.navigatedTo
}
