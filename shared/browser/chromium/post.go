package chromium

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/weftcrawl/weft/shared/urls"
)

const maxPostSize = 1 << 20

// mutation matches a GraphQL request that changes something, sent as JSON or as it is.
var mutation = regexp.MustCompile(`(^|"query"\s*:\s*"|\})(\s|\\[nrt])*mutation\b\s*\w*\s*[({@]`)

// dataPost returns the body of a POST by which a page loads data from its own origin. It returns nil for any other
// request, and for one that sends a form's fields or a GraphQL mutation.
func dataPost(r *fetch.EventRequestPaused, header http.Header, origin string) []byte {
	byScript := r.ResourceType == network.ResourceTypeXHR || r.ResourceType == network.ResourceTypeFetch
	if r.Request.Method != http.MethodPost || !byScript || urls.Origin(r.Request.URL) != origin {
		return nil
	}
	kind := strings.ToLower(header.Get("Content-Type"))
	if strings.Contains(kind, "application/x-www-form-urlencoded") || strings.Contains(kind, "multipart/form-data") {
		return nil
	}
	body := []byte{}
	for _, part := range r.Request.PostDataEntries {
		body = append(body, part.Bytes...)
	}
	// Chromium does not pass on a body that is a stream.
	withheld := r.Request.HasPostData && len(body) == 0
	if withheld || len(body) > maxPostSize || (bytes.Contains(body, []byte("mutation")) && mutation.Match(body)) {
		return nil
	}
	return body
}
