package fetch

import (
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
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
