package httpclient

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	maxCookies    = 50
	maxCookieSize = 4096
	// maxJarSize bounds names, values and paths together. Servers refuse a Cookie header much longer.
	maxJarSize = 8 << 10
	// maxExpiryDrift is by how many seconds a cookie's expiry must move for the jar to count as changed. Otherwise a
	// cookie that every response renews would be saved after every response.
	maxExpiryDrift = 60
)

// Jar holds the cookies that one host has set and those that its site shares, and drops the oldest when it is full. It
// is safe for concurrent use. It never saves a value from the cookies file, nor any other secret of the credentials.
type Jar struct {
	mu      sync.Mutex
	cookies []cookie // oldest first
	// changed is set if a cookie for the host alone has changed, and updates has the changes to the others.
	changed bool
	updates []cookie
}

// LoadJar returns the jar that Save wrote. Nil data is an empty jar, and a damaged line is left out.
func LoadJar(data []byte) *Jar {
	j := &Jar{}
	for line := range strings.Lines(string(data)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) < 6 {
			continue
		}
		expires, err := strconv.ParseInt(fields[3], 10, 64)
		c := cookie{
			name: fields[0], value: fields[1], path: fields[2],
			expires: expires, secure: fields[4] == "true", scope: fields[5],
		}
		if len(fields) > 6 {
			c.domain = fields[6]
		}
		if err == nil && c.sendable() {
			j.add(c)
		}
	}
	return j
}

// Save returns the jar as a line of tab-separated fields for each cookie, and whether it has changed since LoadJar.
func (j *Jar) Save() (data []byte, changed bool) {
	if j == nil {
		return nil, false
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return encodeCookies(j.cookies, func(cookie) bool { return true }), j.changed || len(j.updates) > 0
}

func encodeCookies(cookies []cookie, chosen func(cookie) bool) (data []byte) {
	for _, c := range cookies {
		if chosen(c) && !c.unsaved {
			data = fmt.Appendf(data, "%s\t%s\t%s\t%d\t%t\t%s\t%s\n",
				c.name, c.value, c.path, c.expires, c.secure, c.scope, c.domain)
		}
	}
	return data
}

// set stores c or, if c has expired, removes the cookie that it replaces. It reports whether that changes what is sent.
func (j *Jar) set(c cookie, now time.Time) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.cookies = slices.DeleteFunc(j.cookies, func(old cookie) bool { return old.expired(now) })
	i := slices.IndexFunc(j.cookies, c.replaces)
	if i >= 0 && !c.expired(now) && j.cookies[i].value == c.value && j.cookies[i].secure == c.secure &&
		j.cookies[i].domain == c.domain {
		drift := c.expires - j.cookies[i].expires
		if max(drift, -drift) > min(maxExpiryDrift, (c.expires-now.Unix())/2) && drift != 0 {
			j.cookies[i] = c.clone()
			j.noteChange(c)
		}
		return false
	}
	j.cookies = slices.DeleteFunc(j.cookies, func(old cookie) bool {
		j.changed = j.changed || (c.replaces(old) && old.domain == "")
		return c.replaces(old)
	})
	differs := !c.expired(now) && j.add(c) || i >= 0
	if differs {
		j.noteChange(c)
	}
	return differs
}

// add reports whether c was small enough to keep.
func (j *Jar) add(c cookie) bool {
	if c.size() > maxCookieSize {
		return false
	}
	j.cookies = append(j.cookies, c.clone())
	total := 0
	for i, kept := range slices.Backward(j.cookies) {
		total += kept.size()
		if total > maxJarSize || len(j.cookies)-i > maxCookies {
			j.cookies = slices.Delete(j.cookies, 0, i+1)
			break
		}
	}
	return true
}

func (c cookie) size() int { return len(c.name) + len(c.value) + len(c.path) + len(c.scope) }

// cookiesFor returns the cookies of one scope that match a URL.
func (j *Jar) cookiesFor(at target, scope string, now time.Time) []cookie {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(j.cookies), func(c cookie) bool {
		return c.scope != scope || !c.matches(at, now)
	})
}
