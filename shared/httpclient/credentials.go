package httpclient

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/urls"
)

// door adds a source's headers, params and cookies to requests, and knows which of them are secret.
type credentials struct {
	headers http.Header
	params  map[string]string
	names   []string // of params
	query   string   // params, encoded

	typed []cookie            // from a Cookie header in the settings
	file  map[string][]cookie // by domain

	secrets secrets
	// fileSecrets is by domain, since a browser's export holds thousands that a host never sees.
	fileSecrets map[string]secrets
	// tag tells one set of credentials from another, or is "" for none. It is too short to confirm a guess.
	tag string
}

func openCredentials(settings config.Credentials) (*credentials, error) {
	text, err := settings.CookiesText()
	if err != nil {
		return nil, err
	}
	d := &credentials{
		headers:     http.Header{},
		params:      settings.Params,
		names:       slices.Sorted(maps.Keys(settings.Params)),
		secrets:     newSecrets(settings.Secrets(pairs(nil))),
		fileSecrets: map[string]secrets{},
	}
	if d.file, err = parseCookiesFile(text); err != nil {
		return nil, err
	}
	for domain, cookies := range d.file {
		d.fileSecrets[domain] = newSecrets(config.Credentials{}.Secrets(pairs(cookies)))
	}
	for name, value := range settings.Headers {
		d.headers.Set(name, value)
	}
	for pair := range strings.SplitSeq(d.headers.Get("Cookie"), ";") {
		if c := parsePair(pair); c.sendable() {
			d.typed = append(d.typed, c)
		}
	}
	d.headers.Del("Cookie")
	query := url.Values{}
	for name, value := range settings.Params {
		query.Set(name, value)
	}
	d.query = query.Encode()
	if len(settings.Headers)+len(settings.Params)+len(d.file) > 0 {
		sum := sha256.Sum256(fmt.Append(nil, settings.Headers, d.query, text))
		d.tag = fmt.Sprintf("%x", sum[:2])
	}
	return d, nil
}

func pairs(cookies []cookie) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, c := range cookies {
			if !yield(c.name, c.value) {
				return
			}
		}
	}
}

// domains yields a host and each domain above it.
func domains(host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for domain := host; domain != "" && yield(domain); {
			_, domain, _ = strings.Cut(domain, ".")
		}
	}
}

// admit adds to header what the request may carry, and returns its query.
func (d *credentials) admit(r Request, at target, header http.Header) string {
	now := time.Now()
	cookies := r.Jar.cookiesFor(at, d.owner(r, at), now)
	if r.Secrets {
		maps.Copy(header, d.headers)
		// A site that renews a session gets the new value back, not the user's old one.
		fromSite := cookies
		for _, c := range d.ownCookies(at.host) {
			if c.sendable() && c.goesTo(at, now) && !slices.ContainsFunc(fromSite, func(s cookie) bool { return s.name == c.name && s.path == c.path }) {
				cookies = append(cookies, c)
			}
		}
	}
	if len(cookies) > 0 {
		slices.SortStableFunc(cookies, func(a, b cookie) int { return len(b.path) - len(a.path) })
		texts := make([]string, len(cookies))
		for i, c := range cookies {
			texts[i] = c.String()
		}
		header.Set("Cookie", strings.Join(texts, "; "))
	}
	// With a query, robots.txt may be another address to the server, and its 404 would allow everything.
	if !r.Secrets || d.query == "" || urls.PathQuery(r.URL) == "/robots.txt" {
		return at.query
	}
	if _, query, _ := strings.Cut(urls.Without(at.query, d.names), "?"); query != "" {
		return "?" + query + "&" + d.query
	}
	return "?" + d.query
}

// withoutValues returns a request's headers as they may be stored. admitted says that it has the door's.
func (d *credentials) withoutValues(header http.Header, admitted bool) http.Header {
	header = maps.Clone(header)
	for name := range header {
		if name == "Cookie" || (admitted && d.headers[name] != nil) {
			header[name] = []string{string(filler)}
		}
	}
	return header
}

// owner marks the cookies that were set in answer to credentials. Those are credentials too, so they
// go back only to that origin, and not for another source or after the user has changed the credentials.
func (d *credentials) owner(r Request, at target) string {
	if !r.Secrets || d.tag == "" {
		return ""
	}
	return d.tag + " " + at.origin()
}

// ownCookies returns the user's cookies for a host.
func (d *credentials) ownCookies(host string) []cookie {
	cookies := slices.Clone(d.typed)
	for domain := range domains(host) {
		for _, c := range d.file[domain] {
			if c.subdomains || domain == host {
				cookies = append(cookies, c)
			}
		}
	}
	return cookies
}

// keepCookies puts an answer's cookies into the request's jar, and reports whether that changed it.
func (d *credentials) keepCookies(r Request, at target, header http.Header, secrets secrets) (changed bool) {
	lines := header.Values("Set-Cookie")
	if r.Jar == nil || len(lines) == 0 {
		return false
	}
	now, own := time.Now(), d.ownCookies(at.host)
	var skew time.Duration
	if date, ok := parseDate(header.Get("Date")); ok {
		skew = date.Sub(now)
	}
	for _, line := range lines {
		c, ok := parseSetCookie(line, at, now, skew)
		if !ok {
			continue
		}
		c.owner, c.unsaved = d.owner(r, at), secrets.blankText(line) != line
		for _, mine := range own {
			if mine.value == c.value && mine.name == c.name {
				c.unsaved = true
				if r.Secrets && mine.path == c.path && mine.goesTo(at, now) {
					c.expires = 1 // the user's cookie serves again, so the jar needs none
				}
			}
		}
		changed = r.Jar.set(c, now) || changed
	}
	return changed
}

// secretsFor returns what to blank out of the answer to a URL. A value that the URL itself shows,
// such as a tenant's name, is no secret, and blanking it would break every link.
func (d *credentials) secretsFor(address, host string) secrets {
	all := slices.Clone(d.secrets)
	for domain := range domains(host) {
		all = append(all, d.fileSecrets[domain]...)
	}
	address, _, _ = strings.Cut(address, "?")
	return slices.DeleteFunc(all, func(s secret) bool { return strings.Contains(address, s.value) }).sorted()
}

// withoutParams takes the door's params out of a redirect's target. Away from the origin that got
// them a name may mean something else, so there it goes only if it has the door's value.
func (d *credentials) withoutParams(location string, sameOrigin bool) string {
	names := d.names
	if !sameOrigin {
		_, query, _ := strings.Cut(location, "?")
		values, _ := url.ParseQuery(query) // it keeps the pairs that it can read
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(values[name], d.params[name]) })
	}
	if len(names) == 0 {
		return location
	}
	return urls.Without(location, names)
}
