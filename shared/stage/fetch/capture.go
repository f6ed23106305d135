package fetch

import (
	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/urls"
	"github.com/weftcrawl/weft/shared/warc"
)

// capture returns an HTTP response in the form that the page's WARC record holds.
func (p *plan) capture(page model.Page, url string, r *httpclient.Response) warc.Response {
	return warc.Response{
		ID: stage.RecordID(p.ID, page), URL: url, Date: page.Result.FetchedAt, IP: r.IP, Status: r.Status,
		Header: r.Header, Body: r.Body, Digest: warc.Digest(r.Body), Truncated: r.Truncated,
	}
}

// requestRecord returns the WARC record of the request. It is nil unless the assets setting is on.
func (p *plan) requestRecord(result warc.Response, r *httpclient.Response) []byte {
	if !p.Assets {
		return nil
	}
	return warc.EncodeRequest(result, r.Sent)
}

// robotsPage archives a response to a robots.txt request. Its result is not definite, so it never replaces the result
// of a link to the same file.
func (p *plan) robotsPage(o *origin, r reply) model.Page {
	result := model.Result{FetchedAt: r.start.UTC(), Unasked: true}
	page := model.Page{
		Link: model.Link{URL: frontier.RobotsURL(o.Origin), Asset: true}, Robots: true,
		Result: result.Skip(model.RuleAsset, "kept to show the rules that the crawl obeyed"),
	}
	kept := p.capture(page, o.URL(), r.response)
	page.Record, page.Request = warc.Encode(kept), p.requestRecord(kept, r.response)
	return page
}

// keepLoaded archives the data that a rendered page has fetched, and links the page to its scripts and styles. As with
// robots.txt, the results are not definite.
func (p *plan) keepLoaded(r *reply, rendered *browser.Result) (err error) {
	from := r.page.Link
	for _, url := range rendered.Assets {
		r.page.Links = append(r.page.Links, model.Link{URL: urls.Without(url, p.Params), Depth: from.Depth, Asset: true})
	}
	for _, x := range rendered.Loaded {
		result := model.Result{FetchedAt: x.Date, Status: x.Status, Unasked: true}
		page := model.Page{
			Link:   model.Link{URL: urls.Without(x.URL, p.Params), Via: from.URL, Depth: from.Depth, Asset: true},
			Result: result.Skip(model.RuleAsset, "loaded by a page's script, and kept so that the page replays"),
			Loaded: true,
		}
		kept := p.capture(page, page.Link.URL, &httpclient.Response{IP: x.IP, Status: x.Status, Header: x.Header})
		if page.Record, err = encodeRendered(&kept, x.Body, rendered.Gzipped); err != nil {
			return err
		}
		page.Request = warc.EncodeRequest(kept, x.Sent)
		if x.Post != nil {
			page.Request = warc.EncodePost(kept, x.Sent, x.Post)
		}
		r.loaded, r.size = append(r.loaded, page), r.size+len(x.Post)+warc.Size(page.Record)
	}
	r.unkept = rendered.Unkept
	return nil
}
