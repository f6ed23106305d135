package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/urls"
	"github.com/weftcrawl/weft/shared/warc"
)

const (
	// renderMemory is about what a large page takes on its way to the render function, beside its body.
	renderMemory = 24 << 20
	// A busy renderer is asked again after firstRenderPause, and then ever later, up to maxRenderPause.
	firstRenderPause = 250 * time.Millisecond
	maxRenderPause   = 4 * time.Second
)

func (p *plan) mayRender(e frontier.Entry) bool {
	return !e.Asset && !e.Aside && p.Kinds[p.KindOf(e.URL)].Render != config.RenderNever
}

// renders decides about a page that may be rendered.
func (p *plan) renders(e frontier.Entry, plain warc.Response) bool {
	if render := p.Kinds[p.KindOf(e.URL)].Render; render != config.RenderAuto {
		return render == config.RenderAlways
	}
	// Only a script can tell one route from another.
	_, route := urls.CutRoute(e.URL)
	return route != "" || extract.NeedsScript(stage.ParserInput(e.URL, plain))
}

// render runs a page's scripts, and makes the DOM its body. The host's delay runs from the end of that.
func (q *requester) render(ctx context.Context, r *reply, request call, plain warc.Response) {
	cookies, _ := request.Jar.Save()
	result, err := q.awaitRenderer(ctx, browser.Page{
		URL: request.URL, Header: plain.Header, Body: plain.Body, Settings: q.settings(),
		Robots: request.robots, Seeded: request.Secrets, Keys: request.Keys, Private: request.Private,
		Cookies: cookies, Denied: q.denials,
	})
	r.end = q.env.Now()
	if err == nil {
		err = q.keepRendered(ctx, r, request, plain, result)
	}
	if err == nil {
		return
	}
	r.cancelled, r.loaded, r.page.Links = ctx.Err() != nil, nil, nil
	if outcome := &r.page.Result; !r.cancelled {
		r.fault = &frontier.Fault{Kind: frontier.ServerError, Reason: "render: " + model.ShortText(err.Error())}
		outcome.Outcome, outcome.Reason, outcome.Digest = model.Failed, r.fault.Reason, ""
	}
}

// awaitRenderer holds on to a page for as long as the renderer is busy, so that the site need not serve it again.
func (q *requester) awaitRenderer(ctx context.Context, page browser.Page) (*browser.Result, error) {
	if q.network.Renderer == nil {
		return nil, errors.New("this stack has no render function; deploy it with -c render=true")
	}
	for pause := firstRenderPause; ; pause = min(2*pause, maxRenderPause) {
		result, err := q.network.Renderer.Render(ctx, page)
		if !errors.Is(err, browser.ErrBusy) {
			return result, err
		}
		if err := model.Sleep(ctx, time.Duration(float64(pause)*(1-q.env.Jitter()/2))); err != nil {
			q.env.Log.Warn("a page goes back to wait, since the render function stayed throttled; " +
				"raise the account's Lambda concurrency")
			return nil, err
		}
	}
}

// keepRendered makes the records of a rendered page.
func (q *requester) keepRendered(
	ctx context.Context, r *reply, request call, plain warc.Response, result *browser.Result,
) error {
	page := &r.page
	if result.Gzipped {
		// A record is about as large as the gzipped body, and its buffer grows by doubling.
		need := len(result.HTML)
		for _, x := range result.Loaded {
			need += x.Size()
		}
		need = len(plain.Body) + 4*need
		if err := request.memory.Grow(ctx, need, need); err != nil {
			return err
		}
	}
	r.extra = result.Requests
	if result.Navigated != "" {
		page.Links = append(page.Links, model.Link{
			URL: urls.Without(result.Navigated, q.plan.Params), Depth: page.Link.Depth + 1,
		})
	}
	if err := q.plan.keepLoaded(r, result); err != nil {
		return err
	}
	dom := plain
	dom.URL, dom.IP, dom.Header = stage.RenderedPrefix+plain.URL, "", plain.Header.Clone()
	dom.Header.Set("Content-Type", "text/html; charset=utf-8")
	record, err := encodeRendered(&dom, result.HTML, result.Gzipped)
	if err != nil {
		return err
	}
	plain.URL, _ = urls.CutRoute(plain.URL)
	plain.ID = warc.ID("plain " + plain.ID)
	page.Request = q.plan.requestRecord(plain, r.response)
	// The same HTML can render other content next time, so its validators are not kept.
	page.Validators = model.Validators{}
	page.Plain, page.Record, page.Result.Digest = warc.Encode(plain), record, dom.Digest
	r.size += warc.Size(record)
	return nil
}

// encodeRendered returns the record of r with a body from the browser, and sets r's digest. It inflates a gzipped body
// twice, so as never to hold all of it.
func encodeRendered(r *warc.Response, body []byte, gzipped bool) ([]byte, error) {
	if !gzipped {
		r.Body, r.Digest = body, warc.Digest(body)
		return warc.Encode(*r), nil
	}
	var size int
	var record bytes.Buffer
	inflated, err := gzip.NewReader(bytes.NewReader(body))
	if err == nil {
		r.Digest, size, err = warc.DigestOf(inflated)
	}
	if err == nil {
		record.Grow(len(body) + len(body)/4)
		err = cmp.Or(inflated.Reset(bytes.NewReader(body)), warc.EncodeTo(&record, *r, inflated, size))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the browser's answer: %w", err)
	}
	return record.Bytes(), nil
}
