package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

// serverPatience is a wait for memory after which a server may have given up on its answer.
const serverPatience = 5 * time.Second

// reply is what one request came to.
type reply struct {
	// response is nil if no answer came.
	response   *httpclient.Response
	err        error
	start, end time.Time
	latency    time.Duration
	// fault is set if another try may go better.
	fault *frontier.Fault
	// cancelled is set if the request was cut short from our side, which costs no try.
	cancelled bool

	// The rest is set for a page.
	entry   frontier.Entry
	page    model.Page
	listing bool
	// bounce is set if the page set a cookie and redirected to itself.
	bounce bool
	// alive is set if a HEAD request did not show the page to be still dead.
	alive bool
	// size is that of the bodies, and extra the number of a browser's requests.
	size, extra int
	// body is kept for the handover, if it is small.
	body []byte
}

// call is a request with the gap to wait if a kept connection turns out dead after it went out.
type call struct {
	httpclient.Request
	gap time.Duration
	// robots is the text of the origin's robots.txt, if a browser may need it.
	robots []byte
	// memory grows with the answer. The caller of ask cuts it down to what it keeps.
	memory *budget.Claim
}

// requester makes a visit's requests. Its methods run beside the visit's goroutine, so its fields
// never change once the first request has started.
type requester struct {
	env     *stage.Env
	network Network
	plan    *plan
	// fallback is set if the requests go through fallback_proxy.
	fallback bool
	// denials is the whole deny list, which only a browser needs.
	denials []string
}

// ask makes one request.
func (q *requester) ask(ctx context.Context, request call) reply {
	r, limit := reply{start: q.env.Now()}, request.Limit
	var waited time.Duration
	request.Reserve = func(size, most int) error {
		defer func(from time.Time) { waited += q.env.Now().Sub(from) }(q.env.Now())
		return request.memory.Grow(ctx, size, most)
	}
	request.Limit = func(status int, header http.Header, head []byte) (int64, bool) {
		r.latency = q.env.Now().Sub(r.start) - waited
		return limit(status, header, head)
	}
	request.Pause = func() {
		_ = model.Sleep(ctx, request.gap) // an ended ctx also ends the request
		r.start = q.env.Now()
	}
	client, err := q.client(ctx)
	if err != nil {
		r.err = fmt.Errorf("settings: %w", err)
	} else {
		r.response, r.err = client.Get(ctx, request.Request)
	}
	r.end = q.env.Now()
	if r.cancelled = r.err != nil && (ctx.Err() != nil || (waited > serverPatience && r.response == nil)); !r.cancelled {
		r.fault = faultOf(r.response, r.err, r.end)
	}
	return r
}

var quotaWords = regexp.MustCompile(`(?i)quota|(daily|hourly|monthly|rate)[ _-]?limit[ _-]?(is |was |has been )?(exceeded|reached)`)

// faultOf says whether a request is worth another try, and what it shows about the host.
func faultOf(response *httpclient.Response, err error, now time.Time) *frontier.Fault {
	switch {
	case errors.Is(err, httpclient.ErrPrivate), errors.Is(err, httpclient.ErrTooLarge):
		return nil
	case errors.Is(err, httpclient.ErrEncoding):
		return &frontier.Fault{Kind: frontier.ServerError, Reason: err.Error()}
	case err != nil:
		return &frontier.Fault{Kind: frontier.Outage, Reason: err.Error()}
	}
	status := response.Status
	f := &frontier.Fault{Reason: statusReason(status)}
	// APIs report a used-up quota with 403 too. An HTML page may use such words for any reason.
	spent := response.Header.Get("X-RateLimit-Remaining") == "0" ||
		(status >= 400 && !strings.Contains(response.Header.Get("Content-Type"), "html") && quotaWords.Match(response.Body))
	switch {
	case spent && (status == http.StatusTooManyRequests || status == http.StatusForbidden):
		f.Kind, f.Reason = frontier.QuotaSpent, f.Reason+" (quota used up)"
	case status == http.StatusTooManyRequests:
		f.Kind = frontier.RateLimit
	case status == http.StatusServiceUnavailable:
		f.Kind = frontier.Overload
	case status == http.StatusBadGateway, status == http.StatusGatewayTimeout, status >= 520 && status <= 530:
		f.Kind = frontier.Outage
	case status == http.StatusPartialContent:
		// No request has a Range header, so this is a broken cache, and its body is not the page.
		f.Kind, f.Reason = frontier.ServerError, f.Reason+" that was not asked for"
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusTooEarly:
		f.Kind = frontier.ServerError
	default:
		return nil
	}
	f.RetryAfter, _ = response.RetryAfter(now)
	return f
}

func statusReason(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

func succeeded(status int) bool { return status >= 200 && status < 300 }

func redirects(status int) bool {
	return status >= 300 && status < 400 && status != http.StatusNotModified
}
