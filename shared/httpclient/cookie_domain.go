package httpclient

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"
)

// CookieSite returns the widest domain that a host may set cookies for, which is its registrable domain. An IP address
// or a public suffix has none.
func CookieSite(host string) string {
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return ""
	}
	site, _ := publicsuffix.EffectiveTLDPlusOne(host) // a public suffix gives ""
	return site
}

// cookieDomain returns the domain that a Domain attribute gives a cookie, or "" for the host alone. It reports false
// if the host may not set such a cookie.
func cookieDomain(attribute, host string) (string, bool) {
	domain := strings.ToLower(strings.TrimPrefix(attribute, "."))
	if domain == "" {
		return "", true
	}
	if site := CookieSite(host); site != "" && within(domain, site) {
		return domain, within(host, domain)
	}
	return "", domain == host
}

// within reports whether a name is a domain or below it.
func within(name, domain string) bool {
	rest, found := strings.CutSuffix(name, domain)
	return found && (rest == "" || strings.HasSuffix(rest, "."))
}

// Own is Save for the cookies that go only to the host that set them.
func (j *Jar) Own() (data []byte, changed bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return encodeCookies(j.cookies, func(c cookie) bool { return c.domain == "" }), j.changed
}

// Shared returns, as Save writes them, the cookies that have a Domain.
func (j *Jar) Shared() []byte {
	j.mu.Lock()
	defer j.mu.Unlock()
	return encodeCookies(j.cookies, func(c cookie) bool { return c.domain != "" })
}

// Shares reports whether a cookie with a Domain has been set or deleted since LoadJar.
func (j *Jar) Shares() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.updates) > 0
}

// ShareInto applies those changes to a site's saved cookies, which other hosts may have changed meanwhile.
func (j *Jar) ShareInto(saved []byte) []byte {
	j.mu.Lock()
	defer j.mu.Unlock()
	site, now := LoadJar(saved), time.Now()
	for _, c := range j.updates {
		site.set(c, now)
	}
	return site.Shared()
}

// noteChange records that c was set or deleted. The caller holds mu.
func (j *Jar) noteChange(c cookie) {
	if c.domain == "" {
		j.changed = true
		return
	}
	j.updates = append(slices.DeleteFunc(j.updates, c.replaces), c.clone())
	j.updates = j.updates[max(len(j.updates)-maxCookies, 0):]
}
