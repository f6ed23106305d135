package chromium

import (
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestDOM(t *testing.T) {
	cases{
		"scripts, slow data and timers": func(t *testing.T, b *Browser) {
			s := newSite(t, routes{
				"/app.js":  `import {name} from "/part.js"; ask(name, "/data").then(() => setTimeout(() => say(navigator.userAgent), 50))`,
				"/part.js": `export const name = "tram"`,
				"/data": func(w http.ResponseWriter, _ *http.Request) {
					time.Sleep(2 * quietTime)
					_, _ = w.Write([]byte("at 11"))
				},
			})
			p := s.page(`<script type=module src=/app.js></script><script>alert(1); say(confirm("?") + " " + prompt("?"))</script>`)
			p.Header = http.Header{"Content-Encoding": {"gzip"}, "Content-Length": {"3"}, "Content-Disposition": {"attachment"}, "Bad Name": {"\x00"}}
			result := wantDOM(t, b, p, "[tram at 11]", "[false null]", "["+p.Settings.Agent()+"]")
			s.wantHits(t, hits{"/app.js": 1, "/part.js": 1, "/data": 1})
			if agent := s.header("/data").Get("User-Agent"); result.Requests != 3 || result.Navigated != "" || agent != p.Settings.Agent() {
				t.Errorf("%d requests as %q, navigated to %q", result.Requests, agent, result.Navigated)
			}
		},
		"shadow roots, in a page that breaks its prototypes": func(t *testing.T, b *Browser) {
			result := wantDOM(t, b, newSite(t, nil).page(`<x-card><b slot=title>Fares</b><i slot=none>unseen</i></x-card><noscript>unseen</noscript>
				<form><input name=childNodes><input name=appendChild><input name=shadowRoot>in a form</form><img name=documentElement>
				<script>
				document.querySelector("x-card").attachShadow({mode: "open"}).innerHTML = "<h1><slot name=title></slot></h1><slot name=x>spare</slot>";
				history.replaceState(null, "", "/en/home");
				Node.prototype.appendChild = Array.prototype.push = JSON.stringify = window.snapshot = null;
				</script>`), `<x-card><h1><b slot="title">Fares</b></h1>spare</x-card>`, "in a form</form>", `/en/home"></head>`)
			if strings.Contains(string(result.HTML), "unseen") {
				t.Errorf("the DOM has what no reader sees: %s", result.HTML)
			}
		},
		"charsets": func(t *testing.T, b *Browser) {
			for _, c := range []struct{ kind, body string }{
				{"text/html", "<meta charset=koi8-r><p>\xcd\xc9\xd2"},
				{"text/html; charset=windows-1251", "<meta http-equiv=Content-Type content='text/html; charset=koi8-r'><p>\xec\xe8\xf0"},
				{"text/plain", `<p>мир<script>document.body.append("\ud800")</script>`},
				{"application/xhtml+xml", `<html xmlns="http://www.w3.org/1999/xhtml"><head><script/></head><body><p><![CDATA[мир]]></p></body></html>`},
			} {
				p := newSite(t, nil).page("")
				p.Header, p.Body = http.Header{"Content-Type": {c.kind}}, []byte(c.body)
				html := wantDOM(t, b, p, "<p>мир", `<head><meta charset="utf-8">`).HTML
				if !utf8.Valid(html) || strings.Contains(string(html), "koi8") {
					t.Errorf("not plain UTF-8: %q", html)
				}
			}
		},
		"a navigation is reported, not followed": func(t *testing.T, b *Browser) {
			s := newSite(t, nil)
			for _, c := range []struct{ script, policy, want string }{
				{`location = "/next?utm_source=x#top"`, "", s.URL + "/next"},
				{`location.reload(); location = "about:blank"`, "", ""},
				// A sandboxed page has no navigate event, so there only the request is refused.
				{`onload = () => location = "/next"`, "sandbox allow-scripts", s.URL + "/next"},
			} {
				p := s.page("<script>" + c.script + "</script><p>the rest")
				p.Header.Set("Content-Security-Policy", c.policy)
				if got := wantDOM(t, b, p, "<p>the rest").Navigated; got != c.want {
					t.Errorf("%s: navigated to %q, want %q", c.script, got, c.want)
				}
			}
			s.wantHits(t, hits{})
		},
		"a slow first script leaves its page the usual time": func(t *testing.T, b *Browser) {
			wantDOM(t, b, newSite(t, nil).page(`<script>for (const end = Date.now() + 3200; Date.now() < end; );
				setTimeout(say, 200, 6 * 7)</script>`), "[42]")
		},
		"a page that never rests": func(t *testing.T, b *Browser) {
			wantDOM(t, b, newSite(t, nil).page(`<script>onload = () => setInterval(() => document.write("<p>" + 2), 100)</script>`), "<p>2</p><p>2")
		},
		"a request that never ends": func(t *testing.T, b *Browser) {
			p := newSite(t, routes{"/poll": hang}).page(`<script>say(1 + 1); fetch("/poll")</script>`)
			p.Settings.Timeout = 6 * time.Second
			wantDOM(t, b, p, "[2]")
		},
		"pages share scripts, and no storage": func(t *testing.T, b *Browser) {
			s := newSite(t, routes{"/data": "fresh", "/app.js": `
				say("found " + localStorage.length + document.cookie); localStorage.a = document.cookie = "a=1"; ask("data", "/data")`})
			p := s.page(`<script src=/app.js></script>`)
			wantDOM(t, b, p, "[found 0]", "[data fresh]")
			wantDOM(t, b, p, "[found 0]", "[data fresh]")
			s.wantHits(t, hits{"/app.js": 1, "/data": 2})
		},
	}.run(t)
}

func BenchmarkRender(b *testing.B) {
	shared := newBrowser(b)
	p := newSite(b, routes{"/app.js": "say(1 + 1)"}).page("<script src=/app.js></script>")
	wantDOM(b, shared, p, "[2]")
	for b.Loop() {
		wantDOM(b, shared, p, "[2]")
	}
}
