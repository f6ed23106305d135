// Package urls resolves links as browsers do, gives each address one canonical spelling, and holds
// the rules that keep a URL in or out of a crawl. It is pure and imports nothing else of weft.
//
// A parameter named u, seed or page is a canonical URL.
package urls

import (
	"regexp"
	"slices"
	"strings"
)

// Canonical returns the WHATWG serialisation of an absolute http(s) URL, without its fragment, user
// info, and tracking and session parameters. Its errors never quote raw, which may hold a password.
func Canonical(raw string) (string, error) {
	return new(Resolver).canonical(raw)
}

// Location returns the canonical target of a Location header that came from base. A header has no
// charset, so its raw bytes are percent-encoded as they are.
func Location(base, raw string) (string, error) {
	r, err := NewResolver(base, nil)
	if err != nil {
		return "", err
	}
	return r.canonical(Escape(raw, func(c byte) bool { return c >= 0x80 }))
}

// Without returns u without the query parameters that have one of the given names.
func Without(u string, params []string) string {
	if len(params) == 0 {
		return u
	}
	u, route := CutRoute(u)
	return dropParams(u, func(name string) bool {
		return slices.Contains(params, name) ||
			slices.Contains(params, unescape(strings.ReplaceAll(name, "+", " ")))
	}) + route
}

// dropTracking turns a serialised URL into a canonical one.
func dropTracking(u string) (string, error) {
	if short := dropJSessionID(u); len(short) < len(u) {
		// The cut can uncover a dot segment, as in "/a/..;jsessionid=1".
		var err error
		if u, _, err = new(Resolver).resolve(short, false); err != nil {
			return "", err
		}
	}
	return dropParams(u, isTracking), nil
}

func isTracking(name string) bool {
	return hasPrefixFold(name, "utm_") ||
		strings.EqualFold(name, "gclid") || strings.EqualFold(name, "fbclid") ||
		strings.EqualFold(name, "jsessionid") || strings.EqualFold(name, "phpsessid")
}

var (
	sessionInPath  = regexp.MustCompile(`(?i);jsessionid=[^;/]*`)
	sessionInQuery = regexp.MustCompile(`(?i);jsessionid=[^;&]*`)
)

// dropJSessionID removes the ";jsessionid=…" that servlets append to a path or a query.
func dropJSessionID(u string) string {
	if !strings.Contains(u, ";") {
		return u
	}
	path, query := splitAt(PathQuery(u), '?')
	return Origin(u) + sessionInPath.ReplaceAllString(path, "") + sessionInQuery.ReplaceAllString(query, "")
}

// dropParams leaves the other parameters exactly as they were written, and u itself if none is dropped.
func dropParams(u string, drop func(name string) bool) string {
	head, query, found := strings.Cut(u, "?")
	if !found {
		return u
	}
	pairs := strings.Split(query, "&")
	kept := slices.DeleteFunc(pairs, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return drop(name)
	})
	if len(kept) == len(pairs) {
		return u
	}
	query = strings.Join(kept, "&")
	if strings.Trim(query, "&") == "" {
		return head
	}
	return head + "?" + query
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
