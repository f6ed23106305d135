package httpclient

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// cookie is one from a site, from the cookies file or from a Cookie header in the settings.
type cookie struct {
	name, value, path string
	expires           int64 // Unix time, or 0 for never
	secure            bool
	domain            string // in a jar, if it is not for its host alone
	subdomains        bool   // in the cookies file
	scope             string // in a jar; see credentials.scope
	unsaved           bool   // in a jar: it holds a secret, so Save leaves it out
}

func (c cookie) expired(now time.Time) bool { return c.expires != 0 && c.expires <= now.Unix() }

// matches applies RFC 6265's conditions to a cookie that the host may have. Like browsers, it trusts localhost as
// it does https.
func (c cookie) matches(at target, now time.Time) bool {
	rest, below := strings.CutPrefix(at.path, c.path)
	below = below && (rest == "" || rest[0] == '/' || strings.HasSuffix(c.path, "/"))
	if c.domain != "" && !within(at.host, c.domain) {
		return false
	}
	return below && !c.expired(now) && (!c.secure || at.scheme == "https" || isLocalhost(at.host))
}

// sendable reports whether the cookie can be written in a header, and in a line of a saved jar.
func (c cookie) sendable() bool {
	return c.name+c.value != "" && !strings.ContainsFunc(c.name+c.value+c.path, isControl)
}

func isControl(c rune) bool { return c < ' ' || c == 0x7f }

// sameSlot reports whether one cookie replaces the other.
func (c cookie) sameSlot(other cookie) bool { return c.name == other.name && c.path == other.path }

// replaces reports whether c takes the place of old in a jar. A site that adds a Domain to a cookie means the same one.
func (c cookie) replaces(old cookie) bool {
	return c.sameSlot(old) && c.scope == old.scope && (c.domain == old.domain || old.domain == "")
}

// clone copies the strings, which are parts of a header that may be far larger and would keep all of it in memory.
func (c cookie) clone() cookie {
	c.name, c.value = strings.Clone(c.name), strings.Clone(c.value)
	c.path, c.domain = strings.Clone(c.path), strings.Clone(c.domain)
	return c
}

func (c cookie) String() string {
	if c.name == "" {
		return c.value
	}
	return c.name + "=" + c.value
}

func parsePair(pair string) cookie {
	name, value, ok := strings.Cut(pair, "=")
	if !ok {
		name, value = "", name
	}
	return cookie{name: strings.TrimSpace(name), value: strings.TrimSpace(value), path: "/"}
}

// parseSetCookie reads the name and the value itself, because net/http refuses many that browsers
// keep, such as JSON. skew is how far the server's clock is ahead.
func parseSetCookie(line string, at target, now time.Time, skew time.Duration) (cookie, bool) {
	pair, attributes, _ := strings.Cut(line, ";")
	parsed, err := http.ParseSetCookie("name=value;" + attributes)
	if err != nil {
		return cookie{}, false
	}
	c := parsePair(pair)
	c.secure, c.path = parsed.Secure, parsed.Path
	if !strings.HasPrefix(c.path, "/") {
		c.path = at.path[:max(strings.LastIndexByte(at.path, '/'), 1)]
	}
	switch expires, dated := parseCookieDate(parsed.RawExpires); {
	case parsed.MaxAge != 0: // negative for a Max-Age of 0 or less
		c.expires = now.Unix() + int64(min(parsed.MaxAge, math.MaxInt32))
	case dated:
		c.expires = max(expires.Add(-skew).Unix(), 1)
	}
	var allowed bool
	c.domain, allowed = cookieDomain(parsed.Domain, at.host)
	return c, allowed && c.sendable()
}

// parseCookiesFile reads Netscape's cookies.txt, as curl and browsers' extensions save it, into
// cookies by domain. Its errors give a line's number and never its text.
func parseCookiesFile(text string) (map[string][]cookie, error) {
	byDomain, number := map[string][]cookie{}, 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimPrefix(strings.TrimLeft(strings.TrimRight(line, "\r\n"), " \t"), "#HttpOnly_")
		if line == "" || line[0] == '#' {
			continue
		}
		if line[0] == '{' || line[0] == '[' && !strings.Contains(line, "\t") {
			return nil, errors.New("cookies: the file is JSON; export it in the Netscape format, as cookies.txt")
		}
		domain, c, ok := parseCookieLine(line)
		if !ok {
			return nil, fmt.Errorf("cookies: line %d is not in the Netscape format: "+
				"domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, with tabs between", number)
		}
		byDomain[domain] = append(byDomain[domain], c)
	}
	return byDomain, nil
}

func parseCookieLine(line string) (domain string, c cookie, ok bool) {
	fields := strings.SplitN(line, "\t", 7)
	if len(fields) == 1 {
		fields = strings.Fields(line) // an editor or a paste turned the tabs into spaces
	}
	if len(fields) < 6 {
		return "", c, false
	}
	subdomains, err1 := strconv.ParseBool(fields[1])
	secure, err2 := strconv.ParseBool(fields[3])
	seconds, _, _ := strings.Cut(fields[4], ".")
	expires, err3 := strconv.ParseInt(seconds, 10, 64)
	c = cookie{
		name:       strings.TrimSpace(fields[5]),
		value:      strings.TrimSpace(strings.Join(fields[6:], " ")),
		path:       "/" + strings.TrimPrefix(fields[2], "/"),
		expires:    max(expires, 0),
		secure:     secure,
		subdomains: subdomains || strings.HasPrefix(fields[0], "."),
	}
	domain = strings.ToLower(strings.TrimPrefix(fields[0], "."))
	if strings.Count(domain, ":") == 1 {
		domain, _, _ = strings.Cut(domain, ":") // wget adds the port
	}
	parsed := err1 == nil && err2 == nil && (err3 == nil || seconds == "")
	return strings.Trim(domain, "[]"), c, parsed && (c.sendable() || c.name+c.value == "")
}
