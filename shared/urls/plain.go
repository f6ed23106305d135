package urls

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxHost is the longest name that DNS can hold, with its final dot.
const maxHost = 254

// resolvePlain is the fast path, for links in which only spaces and non-ASCII text need escaping and the host
// needs no mapping. It reports false for the others. FuzzResolve checks that it agrees with resolveAny. href has
// been through stripSpace.
func (r *Resolver) resolvePlain(href string) (u, fragment string, ok bool) {
	if !isPlain(href) {
		if !utf8.ValidString(href) {
			return "", "", false
		}
		href = Escape(encodeQuery(href, r.enc), func(c byte) bool { return c == ' ' || c > '~' })
		if !isPlain(href) {
			return "", "", false
		}
	}
	href, fragment = splitAt(href, '#')
	path, query := splitAt(href, '?')
	if strings.Contains(path, "%2e") || strings.Contains(path, "%2E") {
		return "", "", false
	}
	scheme, rest := cutScheme(path)
	switch {
	case scheme != "":
		authority, found := strings.CutPrefix(rest, "//")
		authority, _, _ = strings.Cut(authority, "/")
		lowerHTTP := (scheme == "http" || scheme == "https") && strings.HasPrefix(path, scheme)
		if !found || !lowerHTTP || !isPlainAuthority(authority) {
			return "", "", false
		}
		rest = rest[2+len(authority):]
		if rest == "" {
			return path + "/" + query, fragment, true
		}
		return href, fragment, !hasDotSegment(rest)
	case r.base == "":
		return "", "", false
	case href == "":
		return r.base, fragment, true
	case path == "":
		page, _ := splitAt(r.base, '?')
		return page + query, fragment, true
	case strings.HasPrefix(path, "//"):
		scheme, _, _ = strings.Cut(r.base, ":")
		u, _, ok = r.resolvePlain(scheme + ":" + href)
		return u, fragment, ok
	}
	folder, path := r.applyLeadingDots(path)
	if hasDotSegment(path) {
		return "", "", false
	}
	return folder + path + query, fragment, true
}

// applyLeadingDots applies the leading "/", "./" or "../" of path to the base's folder.
func (r *Resolver) applyLeadingDots(path string) (folder, rest string) {
	root := len(Origin(r.base)) + 1
	if path[0] == '/' {
		return r.base[:root], path[1:]
	}
	folder, _ = splitAt(r.base, '?')
	folder = folder[:strings.LastIndexByte(folder, '/')+1]
	for {
		segment, rest, _ := strings.Cut(path, "/")
		if segment != "." && segment != ".." {
			return folder, path
		}
		if segment == ".." && len(folder) > root {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
		}
		path = rest
	}
}

// isPlain reports whether s is spelt the same in every part of a URL and in every charset.
func isPlain(s string) bool {
	for i := range len(s) {
		switch c := s[i]; c {
		case '"', '\'', '<', '>', '\\', '^', '`', '{', '}':
			return false
		default:
			if c <= ' ' || c > '~' {
				return false
			}
		}
	}
	return true
}

// isPlainAuthority reports whether a host and port are already as they would be serialised.
func isPlainAuthority(authority string) bool {
	host, port, hasPort := strings.Cut(authority, ":")
	if hasPort {
		n, err := strconv.ParseUint(port, 10, 16)
		if err != nil || port[0] == '0' || n == 80 || n == 443 {
			return false
		}
	}
	for i := range len(host) {
		if c := host[i]; (c < 'a' || c > 'z') && !isDigit(c) && c != '-' && c != '.' {
			return false
		}
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	if last == "" || len(host) > maxHost || strings.Contains(host, "xn--") {
		return false
	}
	if isLetter(last[0]) {
		return true
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

func hasDotSegment(path string) bool {
	for segment := range strings.SplitSeq(path, "/") {
		if segment == "." || segment == ".." {
			return true
		}
	}
	return false
}
