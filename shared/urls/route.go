package urls

import "strings"

// A route is a fragment that starts with "#/" or "#!", by which a single-page app chooses what to show. A crawl that
// renders takes a canonical URL plus a route for a page of its own. No other fragment is ever kept.

// Route returns the canonical route of a link, or "" if it has none or names the app's start, as "#/" does.
func Route(href string) string {
	_, fragment := splitAt(href, '#')
	if !strings.HasPrefix(fragment, "#/") && !strings.HasPrefix(fragment, "#!") {
		return ""
	}
	// A second "#" starts an anchor within the route.
	route, _ := splitAt(stripSpace(fragment)[1:], '#')
	route = dropParams(route, isTracking)
	if strings.Trim(route, "!/?") == "" {
		return ""
	}
	return "#" + Escape(route, func(c byte) bool { return c <= ' ' || c >= 0x7f || strings.IndexByte("\"<>`", c) >= 0 })
}

// CutRoute splits u into the URL that is requested and the route, which may be "".
func CutRoute(u string) (document, route string) { return splitAt(u, '#') }
