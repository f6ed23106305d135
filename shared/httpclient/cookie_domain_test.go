package httpclient

import (
	"fmt"
	"testing"
	"time"
)

func TestCookieDates(t *testing.T) {
	for text, want := range map[string]string{
		"Thu, 1 Jan 1970 00:00:01 GMT":        "1970-01-01 00:00:01",
		"Sunday, 06-Nov-94 08:49:37 GMT":      "1994-11-06 08:49:37",
		"Sun Nov  6 8:49:7 2044":              "2044-11-06 08:49:07",
		"Wed Mar 04 2026 12:00:00 GMT+0100":   "2026-03-04 12:00:00",
		"10:00:00 31st DECEMBER/69 (roughly)": "2069-12-31 10:00:00",
		"30 Feb 2030 00:00:00":                "",
		"1 Jan 2030 00:00:60":                 "",
		"1 Jan 1600 00:00:00":                 "",
		"1 Jan 2030":                          "",
		"Jan 2030 00:00:00":                   "",
	} {
		c, _ := parseSetCookie("a=1; expires="+text, target{host: "a.test", path: "/"}, time.Now(), 0)
		got := time.Unix(c.expires, 0).UTC().Format(time.DateTime)
		if c.expires == 0 {
			got = ""
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestCookieDomains(t *testing.T) {
	for _, c := range []struct {
		from, domain, to string
		sent             bool
	}{
		{"id.shop.co.uk", ".SHOP.co.uk", "www.shop.co.uk", true},
		{"id.shop.co.uk", "shop.co.uk", "shop.co.uk", true},
		{"id.shop.co.uk", "shop.co.uk", "workshop.co.uk", false},
		{"id.shop.co.uk", "", "www.shop.co.uk", false},
		{"id.shop.co.uk", "id.shop.co.uk", "www.shop.co.uk", false},
		{"id.shop.co.uk", "www.shop.co.uk", "www.shop.co.uk", false},
		{"id.shop.co.uk", "co.uk", "www.shop.co.uk", false},
		{"www.github.io", "github.io", "a.github.io", false},
		{"github.io", "github.io", "a.github.io", false},
		{"192.0.2.1", "2.1", "192.1.2.1", false},
	} {
		jar, now := LoadJar(nil), time.Now()
		if set, ok := parseSetCookie("a=1; Domain="+c.domain, target{host: c.from, path: "/"}, now, 0); ok {
			jar.set(set, now)
		}
		if got := LoadJar(jar.ShareInto(nil)).cookiesFor(target{host: c.to, path: "/"}, "", now); (len(got) > 0) != c.sent {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestHostsKeepEachOthersChanges(t *testing.T) {
	now, at := time.Now(), target{host: "www.a.test", path: "/"}
	visit := func(saved []byte, pair string) *Jar {
		jar := LoadJar(saved)
		c, _ := parseSetCookie(pair+"; Domain=a.test", at, now, 0)
		jar.set(c, now)
		return jar
	}
	saved := visit(nil, "old=1").ShareInto(nil)
	deleting, adding := visit(saved, "old=; Max-Age=0"), visit(saved, "new=2")
	saved = adding.ShareInto(deleting.ShareInto(saved))
	if got := fmt.Sprint(LoadJar(saved).cookiesFor(at, "", now)); got != "[new=2]" {
		t.Errorf("got %s", got)
	}
}
