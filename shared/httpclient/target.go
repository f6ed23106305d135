package httpclient

import (
	"net/url"
	"strings"
)

// target is a canonical URL in parts. net/url cannot split it, because it refuses a stray % and escapes | and ^.
type target struct {
	scheme    string
	authority string // host and port
	host      string // without brackets
	path      string
	query     string // with its "?", or ""
}

func splitURL(canonical string) (target, error) {
	scheme, rest, _ := strings.Cut(canonical, "://")
	rest, _, _ = strings.Cut(rest, "#")
	t := target{scheme: scheme, path: "/"}
	if i := strings.IndexByte(rest, '?'); i >= 0 {
		rest, t.query = rest[:i], rest[i:]
	}
	if i := strings.IndexByte(rest, '/'); i >= 0 {
		rest, t.path = rest[:i], rest[i:]
	}
	t.authority, t.host = rest, (&url.URL{Host: rest}).Hostname()
	unsendable := strings.ContainsFunc(canonical, func(c rune) bool { return c == ' ' || isControl(c) })
	if scheme != "http" && scheme != "https" || t.host == "" || strings.Contains(rest, "@") || unsendable {
		return target{}, newFailure(nil, "not a canonical http or https URL")
	}
	return t, nil
}

func (t target) origin() string { return t.scheme + "://" + t.authority }

// url returns a URL that net/http writes as t, byte for byte. relayed says that the request goes
// in plain text to an HTTP proxy, which needs the scheme and the host in the request line.
func (t target) url(relayed bool) *url.URL {
	u := &url.URL{Scheme: t.scheme, Host: t.authority, RawPath: t.path, ForceQuery: t.query == "?"}
	u.RawQuery = strings.TrimPrefix(t.query, "?")
	var err error
	if u.Path, err = url.PathUnescape(t.path); err != nil {
		u.Path = t.path
	}
	switch {
	case u.EscapedPath() == t.path:
	case relayed || strings.HasPrefix(t.path, "//"):
		// net/http takes an Opaque that starts with // for a host, so give it the real one.
		// HTTP/2 and lenientConn take it off again.
		u.Opaque = "//" + t.authority + t.path
	default:
		u.Opaque = t.path
	}
	return u
}
