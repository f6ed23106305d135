package httpclient

import (
	"net/http"

	"github.com/weftcrawl/weft/shared/robots"
)

// maxRobotsRedirects is the number that RFC 9309 asks a crawler to follow.
const maxRobotsRedirects = 5

// RobotsResult is what a response to a request for robots.txt means under section 2.3.1 of RFC 9309.
type RobotsResult int

const (
	// RobotsFound means that the body holds the rules.
	RobotsFound RobotsResult = iota
	// RobotsRedirected means that the next request goes to Location.
	RobotsRedirected
	// RobotsUnavailable means that there are no rules, so everything is allowed.
	RobotsUnavailable
	// RobotsUnreachable means that the rules are unknown, so nothing is allowed for now.
	RobotsUnreachable
)

// RobotsLimit is the Request.Limit for robots.txt. The extra byte shows robots.Parse that the last line may be cut.
func RobotsLimit(int, http.Header, []byte) (size int64, truncate bool) {
	return robots.MaxSize + 1, true
}

// Robots interprets the response to a request for robots.txt that came after so many redirects.
func (r *Response) Robots(redirects int) RobotsResult {
	switch {
	// The RFC would let a 429 allow everything, but that server is asking for fewer requests.
	case r.Status >= http.StatusInternalServerError, r.Status == http.StatusTooManyRequests:
		return RobotsUnreachable
	case r.Status/100 == 2:
		return RobotsFound
	case r.Redirects() && redirects < maxRobotsRedirects:
		return RobotsRedirected
	}
	return RobotsUnavailable
}

// Redirects reports whether the response is a redirect with a usable target.
func (r *Response) Redirects() bool {
	return r.Status/100 == 3 && r.Status != http.StatusNotModified && r.Location != ""
}
