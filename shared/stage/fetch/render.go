package fetch

import (
	"context"
	"errors"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/urls"
	"github.com/weftcrawl/weft/shared/warc"
)

func (p *plan) renders(e frontier.Entry, plain warc.Response) bool {
	if e.Asset || e.Aside {
		return false
	}
	if render := p.Kinds[p.KindOf(e.URL)].Render; render != config.RenderAuto {
		return render == config.RenderAlways
	}
	// Only a script can tell one route from another.
	_, route := urls.CutRoute(e.URL)
	return route != "" || extract.NeedsScript(stage.ParserInput(e.URL, plain))
}

// render runs a page's scripts, and makes the DOM its body. The host's delay runs from the end of that.
func (q *requester) render(ctx context.Context, r *reply, request call, plain warc.Response) {
	result, err := (*browser.Result)(nil), errors.New("this stack has no render function; deploy it with -c render=true")
	if q.network.Renderer != nil {
		cookies, _ := request.Jar.Save()
		result, err = q.network.Renderer.Render(ctx, browser.Page{
			URL: request.URL, Header: plain.Header, Body: plain.Body, Settings: q.settings(),
			Robots: request.robots, Seeded: request.Secrets, Keys: request.Keys, Private: request.Private,
			Cookies: cookies, Denied: q.denials,
		})
	}
	page := &r.page
	r.end = q.env.Now()
	if err != nil {
		r.cancelled = ctx.Err() != nil
		if !r.cancelled {
			r.fault = &frontier.Fault{Kind: frontier.ServerError, Reason: "render: " + model.ShortText(err.Error())}
			page.Result.Outcome, page.Result.Reason, page.Result.Digest = model.Failed, r.fault.Reason, ""
		}
		return
	}
	r.extra, r.size = result.Requests, r.size+len(result.HTML)
	if result.Navigated != "" {
		page.Links = append(page.Links, model.Link{
			URL: urls.Without(result.Navigated, q.plan.Params), Depth: page.Link.Depth + 1,
		})
	}
	q.plan.keepLoaded(r, result)
	dom := plain
	dom.URL, dom.Body, dom.Digest = stage.RenderedPrefix+plain.URL, result.HTML, warc.Digest(result.HTML)
	dom.IP, dom.Header = "", plain.Header.Clone()
	dom.Header.Set("Content-Type", "text/html; charset=utf-8")
	plain.URL, _ = urls.CutRoute(plain.URL)
	plain.ID = warc.ID("plain " + plain.ID)
	page.Request = q.plan.requestRecord(plain, r.response)
	// The same HTML can render other content next time, so its validators are not kept.
	page.Validators = model.Validators{}
	page.Plain, page.Record, page.Result.Digest = warc.Encode(plain), warc.Encode(dom), dom.Digest
}
