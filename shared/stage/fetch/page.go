package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/extract/sitemap"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
	"github.com/weftcrawl/weft/shared/warc"
)

const (
	// errorBodySize is how much of a redirect or an error page is kept.
	errorBodySize = 64 << 10
	// videoHeadSize is how much of a video is fetched, for its metadata.
	videoHeadSize   = 1 << 20
	maxHeaderText   = 200
	precheckTimeout = 800 * time.Millisecond
)

// fetchPage asks for a page and turns the answer into what the segment stages. It runs beside the
// visit's goroutine, and reads only what does not change.
func (q *requester) fetchPage(ctx context.Context, e frontier.Entry, request call) reply {
	var kind string
	request.Limit = func(status int, header http.Header, head []byte) (int64, bool) {
		if !succeeded(status) || status == http.StatusPartialContent {
			return errorBodySize, true
		}
		kind = extract.TypeOf(header.Get("Content-Type"), head)
		return q.plan.bodyLimit(e.Link, kind)
	}
	request.Header = http.Header{}
	for name, value := range map[string]string{"If-None-Match": e.ETag, "If-Modified-Since": e.LastModified} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	var r reply
	if e.Dead && q.plan.Precheck == config.PrecheckHead {
		r = q.precheck(ctx, request)
	} else {
		r = q.ask(ctx, request)
	}
	r.entry, r.page = e, model.Page{Link: e.Link, Result: q.plan.resultOf(e, r)}
	r.listing = kind == "sitemap" || (e.Listing && (e.Aside || kind != "html"))
	response, a := r.response, &r.page.Result
	a.Fallback = q.fallback
	// The proxy is for public pages, so it never sees a secret and is no way past a login.
	credentials := q.plan.Credentials
	r.page.MayFallBack = credentials.FallbackProxy != "" && !q.fallback && a.Status != http.StatusUnauthorized && len(request.Keys) == 0 &&
		(!request.Secrets || len(credentials.Headers)+len(credentials.Params)+len(credentials.Cookies) == 0)
	if r.err != nil || r.fault != nil || r.alive || response.Unread || a.Status == http.StatusNotModified {
		return r
	}

	r.bounce, r.size = redirects(a.Status) && response.Location == e.URL && response.SetCookie, len(response.Body)
	plain := q.plan.capture(r.page, e.URL, response)
	if a.Outcome == model.OK {
		a.Digest, r.page.Validators = plain.Digest, validatorsOf(response.Header)
	}
	if a.Outcome == model.OK && kind == "html" && q.plan.renders(e, plain) {
		q.render(ctx, &r, request, plain)
	} else {
		r.page.Record, r.page.Request = warc.Encode(plain), q.plan.requestRecord(plain, response)
		if a.Digest != "" && r.size <= keptBodies(q.env.Tuning) {
			r.body = response.Body
		}
	}
	response.Body = nil
	return r
}

// precheck asks for a dead URL's headers alone. Anything but another 404 or 410 calls for a real request.
func (q *requester) precheck(ctx context.Context, request call) reply {
	brief, cancel := context.WithTimeout(ctx, precheckTimeout)
	defer cancel()
	request.Head = true
	r := q.ask(brief, request)
	if r.fault == nil || r.fault.Kind < frontier.Overload {
		r.alive = r.response == nil || (r.response.Status != http.StatusNotFound && r.response.Status != http.StatusGone)
		r.fault, r.cancelled = nil, ctx.Err() != nil
	}
	return r
}

func validatorsOf(h http.Header) model.Validators {
	whole := func(name string) string {
		if value := h.Get(name); value == model.ShortText(value) {
			return value
		}
		return ""
	}
	return model.Validators{ETag: whole("ETag"), LastModified: whole("Last-Modified")}
}

// bodyLimit says how much of a body of the given type to read, and whether its beginning will do.
func (p *plan) bodyLimit(link model.Link, kind string) (size int64, truncate bool) {
	switch {
	case link.Asset:
		return p.MaxSize, false
	case kind == "sitemap" && (p.Sitemaps || link.Seed), link.Listing && kind != "html":
		return sitemap.MaxSize, true
	case kind == "video" && p.Wants(kind):
		return min(p.MaxSize, videoHeadSize), true
	case kind == "html", p.Wants(kind):
		return p.MaxSize, false
	}
	return 0, false
}

// resultOf gives the outcome of a request, as if it were the last try.
func (p *plan) resultOf(e frontier.Entry, r reply) model.Result {
	a := model.Result{FetchedAt: r.start.UTC()}
	if r.response != nil {
		a.Status, a.ContentType = r.response.Status, model.ShortText(r.response.Header.Get("Content-Type"))
	}
	switch {
	case errors.Is(r.err, httpclient.ErrPrivate):
		return privateResult(a)
	case errors.Is(r.err, httpclient.ErrTooLarge):
		return a.Skip(model.RuleMaxSize, r.err.Error())
	case r.fault != nil:
		a.Outcome, a.Reason = model.Failed, r.fault.Reason
		return a
	case r.err != nil:
		return a
	case succeeded(a.Status) && r.response.Unread:
		return a.Skip(model.RuleTypes, fmt.Sprintf("%q is not among %s", a.ContentType, strings.Join(p.Types, ", ")))
	case succeeded(a.Status), a.Status == http.StatusNotModified && e.Validators != model.Validators{}:
		a.Outcome = model.OK
		return a
	}
	a.Outcome, a.Reason = model.Failed, statusReason(a.Status)
	switch location := urls.Without(r.response.Location, p.Params); {
	case a.Status == http.StatusNotFound:
		a.Outcome = model.Missing
	case a.Status == http.StatusGone:
		a.Outcome = model.Gone
	case a.Status == http.StatusUnauthorized, a.Status == http.StatusForbidden, a.Status == http.StatusUnavailableForLegalReasons:
		a.Outcome = model.Blocked
	case !redirects(a.Status):
	case location == "":
		a.Reason += " with no usable Location"
	case location == e.URL:
		a.Reason += " to itself"
	case len(location) > 4*urls.MaxLength:
		a.Reason += " to a URL that is too long"
	default:
		a.Outcome, a.RedirectTo = model.Redirect, location
	}
	return a
}

func privateResult(a model.Result) model.Result {
	a.Unasked = true
	return a.Skip(model.RulePrivate, "the host has a private address, and allow_private is off")
}
