package httpclient

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
)

// cookieSite sets the cookies that a request asks for, and tells which it received.
type cookieSite struct {
	t    *testing.T
	base string
	sent chan string
}

func newCookieSite(t *testing.T) *cookieSite {
	site := &cookieSite{t: t, sent: make(chan string, 1)}
	site.base = named(serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = r.Header["X-Set"]
		site.sent <- r.Header.Get("Cookie")
	}), "a.localhost")
	return site
}

func (s *cookieSite) visit(c *Client, r Request, set ...string) (sent string, changed bool) {
	r.Header = http.Header{"X-Set": set}
	changed = mustGet(s.t, c, r).SetCookie
	return <-s.sent, changed
}

func TestJar(t *testing.T) {
	site, c := newCookieSite(t), newClient(t, nil)
	var saved []byte
	for i, step := range []struct {
		path, sent string
		set        []string
		changed    bool
	}{
		{"/", "", []string{"a=1; Path=/; Max-Age=3600", `j={"x": "é"}`}, true},
		{"/docs/page", `a=1; j={"x": "é"}`, []string{"a=1; Path=/; Max-Age=3600"}, false},
		{"/docs/page", `a=1; j={"x": "é"}`, []string{"deep=2", "j=; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT"}, true},
		{"/docs", "deep=2; a=1", []string{"foreign=1; Domain=b.localhost", "gone=1; Max-Age=0", "huge=" + strings.Repeat("x", 5000)}, false},
		{"/docs-old", "a=1", []string{"a=2; Domain=.A.localhost"}, true},
		{"/", "a=2", nil, false},
	} {
		jar := LoadJar(saved)
		sent, changed := site.visit(c, Request{URL: site.base + step.path, Jar: jar}, step.set...)
		var unsaved bool
		if saved, unsaved = jar.Save(); sent != step.sent || changed != step.changed || unsaved != step.changed {
			t.Errorf("step %d: sent %q, changed %t and %t", i, sent, changed, unsaved)
		}
	}
	if _, changed := site.visit(c, Request{URL: site.base}, "a=1"); changed {
		t.Error("no jar, yet it changed")
	}
}

func TestJarIsBoundedUnderConcurrentUse(t *testing.T) {
	for _, size := range []int{1, 150, 4000} {
		jar := LoadJar([]byte("damaged\n"))
		var group sync.WaitGroup
		for worker := range 4 {
			group.Go(func() {
				for i := range 100 {
					jar.set(cookie{name: fmt.Sprint(worker, "-", i), value: strings.Repeat("v", size), path: "/"}, time.Now())
					jar.Save()
				}
			})
		}
		group.Wait()
		jar.set(cookie{name: "newest", path: "/"}, time.Now())
		if data, _ := jar.Save(); len(data) > 10<<10 || strings.Count(string(data), "\n") > maxCookies || !strings.Contains(string(data), "newest") {
			t.Errorf("values of %d bytes: saved %d bytes", size, len(data))
		}
	}
}

const cookiesFile = "# Netscape HTTP Cookie File\n" +
	".shop.test\tTRUE\t/\tFALSE\t0\twide\t1\n" +
	"#HttpOnly_shop.test\tFALSE\t/\tFALSE\t4102444800.5\tnarrow\t\"a b\"\n" +
	"shop.test\tFALSE\t/cart\tFALSE\t13400000000000000\tcart\t3\n" +
	"shop.test\tFALSE\t/\tTRUE\t\tsecure\t4\n" +
	"shop.test\tFALSE\t/\tFALSE\t1000\texpired\t5\n" +
	"other.test:8080  false  /  false  -1  spaces  6\n" +
	"other.test\tFALSE\t/\tFALSE\t0\tempty\n"

func TestCookiesFile(t *testing.T) {
	d, err := newCredentials(config.Credentials{Cookies: cookiesFile, Headers: map[string]string{"cookie": "typed=0"}})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]string{
		"http://shop.test/":        `typed=0; wide=1; narrow="a b"`,
		"https://shop.test/cart/x": `cart=3; typed=0; wide=1; narrow="a b"; secure=4`,
		"http://www.shop.test/":    "typed=0; wide=1",
		"http://workshop.test/":    "typed=0",
		"http://other.test:8080/":  "typed=0; spaces=6; empty=",
	} {
		at, _ := splitURL(address)
		header := http.Header{}
		if d.apply(Request{URL: address, Secrets: true}, at, header); header.Get("Cookie") != want {
			t.Errorf("%s: got %s, want %s", address, header.Get("Cookie"), want)
		}
	}
	for text, want := range map[string]string{
		"# ok\nsession=hunter22\n":                "line 2",
		"a.test\tTRUE\t/\tno\t0\tn\thunter22":     "line 1",
		"[\n{\"value\": \"hunter22\"}]":           "JSON",
		"session=hunter22":                        "is a path",
		"a.test\tTRUE\t/\tTRUE\t0\tn\thunter\x00": "line 1",
	} {
		if _, err := newCredentials(config.Credentials{Cookies: text}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzCookiesFile(f *testing.F) {
	f.Add(cookiesFile)
	f.Fuzz(func(t *testing.T, text string) {
		byDomain, _ := parseCookiesFile(text)
		for _, cookies := range byDomain {
			for _, c := range cookies {
				if c.String() != "" && strings.ContainsAny(c.String(), "\r\n\x00") || !strings.HasPrefix(c.path, "/") {
					t.Fatalf("got %#v", c)
				}
			}
		}
	})
}

func FuzzJar(f *testing.F) {
	f.Add("a=1; Path=/x; Secure; Max-Age=99999999999999999")
	f.Add("bare; Expires=Fri, 01-Jan-2100 00:00:00 GMT")
	f.Fuzz(func(t *testing.T, line string) {
		jar, now := LoadJar(nil), time.Now()
		if c, ok := parseSetCookie(line, target{host: "a.test", path: "/x/y"}, now, 0); ok {
			jar.set(c, now)
		}
		data, _ := jar.Save()
		if again := LoadJar(data); !reflect.DeepEqual(again.cookies, jar.cookies) {
			t.Fatalf("%#v came back as %#v", jar.cookies, again.cookies)
		}
	})
}
