package chromium

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/http/httpguts"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/httpclient"
)

var (
	// droppedFromRequest matches the headers that httpclient sets itself, or that could override the method.
	droppedFromRequest = regexp.MustCompile(`(?i)^(user-agent|cookie|accept-encoding|host|connection|content-length|` +
		`te|transfer-encoding|upgrade|(sec|proxy)-.*|x-(http-)?method(-override)?)$`)
	// droppedFromResponse matches the headers that no longer describe the decoded body, or would start a download.
	droppedFromResponse = regexp.MustCompile(`(?i)^(content-(encoding|length|disposition)|transfer-encoding|location)$`)
	metaCharset         = regexp.MustCompile(`(?i)<meta\s[^>]*charset`)
)

func requestHeader(from network.Headers) http.Header {
	header := http.Header{}
	for name, value := range from {
		if text, ok := value.(string); ok && !droppedFromRequest.MatchString(name) {
			header.Set(name, text)
		}
	}
	return header
}

// document returns the page's own response, with a Content-Type that makes Chromium decode it as weft does.
func document(p browser.Page) *httpclient.Response {
	header := http.Header{}
	for name, values := range p.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	kind, parameters, _ := strings.Cut(strings.ToLower(header.Get("Content-Type")), ";")
	if strings.TrimSpace(kind) != "application/xhtml+xml" {
		kind = "text/html"
	}
	// Chromium detects every encoding but UTF-8.
	if !strings.Contains(parameters, "charset") && utf8.Valid(p.Body) && !metaCharset.Match(p.Body) {
		parameters = "charset=utf-8"
	}
	header.Set("Content-Type", kind+";"+parameters)
	return &httpclient.Response{Status: http.StatusOK, Header: header, Body: p.Body}
}

// preflight approves a CORS preflight for a GET, since httpclient cannot send OPTIONS. The script can still read the
// real response only if that allows its origin.
func preflight(request http.Header) *httpclient.Response {
	return &httpclient.Response{Status: http.StatusNoContent, Header: http.Header{
		"Access-Control-Allow-Origin":      {request.Get("Origin")},
		"Access-Control-Allow-Headers":     {request.Get("Access-Control-Request-Headers")},
		"Access-Control-Allow-Credentials": {"true"},
	}}
}

func fulfilment(id fetch.RequestID, r *httpclient.Response) fetch.FulfillRequestParams {
	// Chromium refuses a status for which it has no phrase, and a header that is not valid.
	f := fetch.FulfillRequestParams{
		RequestID: id, Body: r.Body,
		ResponseCode: int64(r.Status), ResponsePhrase: cmp.Or(http.StatusText(r.Status), "Unknown"),
	}
	for name, values := range r.Header {
		for _, value := range values {
			valid := httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value)
			if valid && !droppedFromResponse.MatchString(name) {
				f.ResponseHeaders = append(f.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
			}
		}
	}
	if r.Location != "" {
		f.ResponseHeaders = append(f.ResponseHeaders, &fetch.HeaderEntry{Name: "Location", Value: r.Location})
	}
	return f
}
