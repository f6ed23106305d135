package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// resultOf gives the outcome of a request, as if it were the last try.
func (p *plan) resultOf(e frontier.Entry, r reply) model.Result {
	result := model.Result{FetchedAt: r.start.UTC()}
	if r.response != nil {
		result.Status, result.ContentType = r.response.Status, model.ShortText(r.response.Header.Get("Content-Type"))
	}
	switch {
	case errors.Is(r.err, httpclient.ErrPrivate):
		return privateResult(result)
	case errors.Is(r.err, httpclient.ErrTooLarge):
		return result.Skip(model.RuleMaxSize, r.err.Error())
	case r.fault != nil:
		result.Outcome, result.Reason = model.Failed, r.fault.Reason
		return result
	case r.err != nil:
		return result
	case succeeded(result.Status) && e.Probe:
		return result.Skip(model.RuleProbe, "the link leads somewhere, and is not crawled")
	case succeeded(result.Status) && r.response.Unread && e.OnlyAsDocument():
		return result.Skip(model.RuleScope, "outside the seeds' folders, and not the document that its URL suggests")
	case succeeded(result.Status) && e.Errand:
		return result.Skip(model.RuleDetour, "asked only because it might set a cookie and lead back")
	case succeeded(result.Status) && r.response.Unread:
		detail := fmt.Sprintf("%q is not among %s", result.ContentType, strings.Join(p.Types, ", "))
		return result.Skip(model.RuleTypes, detail)
	case succeeded(result.Status), result.Status == http.StatusNotModified && e.Conditional():
		result.Outcome = model.OK
		return result
	}
	result.Outcome, result.Reason = model.Failed, statusReason(result.Status)
	document, route := urls.CutRoute(e.URL)
	switch location := urls.Without(r.response.Location, p.Params); {
	case result.Status == http.StatusNotFound:
		result.Outcome = model.Missing
	case result.Status == http.StatusGone:
		result.Outcome = model.Gone
	case result.Status == http.StatusUnauthorized, result.Status == http.StatusForbidden,
		result.Status == http.StatusUnavailableForLegalReasons:
		result.Outcome = model.Blocked
	case !redirects(result.Status):
	case location == "":
		result.Reason += " with no usable Location"
	case location == document:
		result.Reason += " to itself"
	case len(location) > 4*urls.MaxLength:
		result.Reason += " to a URL that is too long"
	case e.Detour.Loop && e.Detour.Repeats(location+route):
		result.Rule, result.Reason = model.RuleLoop, "redirect loop: "+result.Reason+" to "+location+", which leads back"
	default:
		result.Outcome, result.RedirectTo, result.SetCookie = model.Redirect, location+route, r.response.SetCookie
	}
	return result
}

func privateResult(result model.Result) model.Result {
	result.Unasked = true
	return result.Skip(model.RulePrivate, "the host has a private address, and allow_private is off")
}

var quotaWords = regexp.MustCompile(
	`(?i)quota|(daily|hourly|monthly|rate)[ _-]?limit[ _-]?(is |was |has been )?(exceeded|reached)`)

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
		(status >= 400 && !strings.Contains(response.Header.Get("Content-Type"), "html") &&
			quotaWords.Match(response.Body))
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
