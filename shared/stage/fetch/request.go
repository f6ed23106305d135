package fetch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

// After waiting for memory longer than serverPatience, a failed request is not blamed on the server.
const serverPatience = 5 * time.Second

// reply is the result of one request.
type reply struct {
	// response is nil if none was received.
	response   *httpclient.Response
	err        error
	start, end time.Time
	latency    time.Duration
	// fault is set if another try may go better.
	fault *frontier.Fault
	// cancelled is set if weft cut the request short, which does not count as a try.
	cancelled bool

	// The rest is set for a page.
	entry   frontier.Entry
	page    model.Page
	listing bool
	// bounce is set if the page set a cookie and redirected to itself.
	bounce bool
	// alive is set if a HEAD request did not show the page to be still dead.
	alive bool
	// stale is set if a 304 leaves the stored copy in doubt.
	stale bool
	// size is that of the bodies, and extra the number of a browser's requests.
	size, extra int
	// loaded holds the data that a rendered page fetched, if assets are kept. unkept counts what was too large.
	loaded []model.Page
	unkept int
	// body is kept for the handoff to parse, if it is small.
	body []byte
	// spilled is set if the page's record is there, and not in page.
	spilled *spill
}

// call is one request. gap is the delay before it is sent again, if a reused connection turns out to be closed.
type call struct {
	httpclient.Request
	gap time.Duration
	// robots is the text of the origin's robots.txt, if a browser may need it.
	robots []byte
	// memory grows with the response. The caller of ask shrinks it to what it keeps.
	memory *budget.Claim
	// spill takes a page's body if that is large. It is nil where every body is held in memory.
	spill *spill
}

// requester makes a visit's requests. Its methods run concurrently with the visit's goroutine, so its fields never
// change once the first request has started.
type requester struct {
	env     *stage.Env
	network Network
	plan    *plan
	disk    *budget.Budget
	// fallback is set if the requests go through fallback_proxy.
	fallback bool
	// denials is the whole deny list, which only a browser needs.
	denials []string
}

// ask makes one request.
func (q *requester) ask(ctx context.Context, request call) reply {
	r, limit := reply{start: q.env.Now()}, request.Limit
	var waited time.Duration
	stalledAt := q.network.Stalled()
	request.Reserve = func(size, most int) error {
		defer func(from time.Time) { waited += q.env.Now().Sub(from) }(q.env.Now())
		return request.memory.Grow(ctx, size, most)
	}
	request.Limit = func(status int, header http.Header, head []byte) (int64, bool) {
		r.latency = max(q.env.Now().Sub(r.start)-waited-(q.network.Stalled()-stalledAt), 0)
		return limit(status, header, head)
	}
	request.Pause = func() {
		_ = model.Sleep(ctx, request.gap) // an ended ctx also ends the request
		r.start, stalledAt = q.env.Now(), q.network.Stalled()
	}
	if s := request.spill; s != nil {
		request.Spill.Above = int64(q.env.Tuning.Spill)
		request.Spill.Open = func(most int64) io.Writer { return s.open(ctx, most) }
	}
	client, err := q.client(ctx)
	if err != nil {
		r.err = fmt.Errorf("settings: %w", err)
	} else {
		r.response, r.err = client.Get(ctx, request.Request)
	}
	r.end = q.env.Now()
	if request.spill != nil {
		waited += request.spill.waited
	}
	r.cancelled = r.err != nil && (ctx.Err() != nil || (waited > serverPatience && r.response == nil))
	if !r.cancelled {
		r.fault = faultOf(r.response, r.err, r.end)
	}
	return r
}
