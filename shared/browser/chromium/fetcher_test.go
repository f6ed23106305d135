package chromium

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/httpclient"
)

func TestGuards(t *testing.T) {
	cases{
		"nothing reaches a private listener": func(t *testing.T, b *Browser) {
			other := newSite(t, nil)
			udp, err := net.ListenPacket("udp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer udp.Close()
			var packets atomic.Int64
			go func() {
				if _, _, err := udp.ReadFrom(make([]byte, 1500)); err == nil {
					packets.Add(1)
				}
			}()
			s := newSite(t, routes{"/hop": redirect(other.URL + "/"), "/worker.js": `fetch("` + other.URL + `")`})
			wantDOM(t, b, s.page(strings.NewReplacer("OTHER", other.Listener.Addr().String(), "UDP", udp.LocalAddr().String()).Replace(`
				<link rel=preconnect href=http://OTHER><link rel=prefetch href=http://OTHER/a><iframe src=http://OTHER></iframe>
				<script type=speculationrules>{"prefetch": [{"urls": ["http://OTHER/b", "/c"]}], "prerender": [{"urls": ["/d"]}]}</script>
				<script>
				ask("fetch", "http://OTHER/"); ask("redirect", "/hop"); ask("name", "http://OTHER/".replace("127.0.0.1", "a.localhost"));
				new WebSocket("ws://OTHER/").onerror = () => say("socket failed");
				const code = URL.createObjectURL(new Blob([
					'fetch("http://OTHER/").catch(() => postMessage("fetch")); new WebSocket("ws://OTHER/").onerror = () => postMessage("socket")']));
				new Worker(code).onmessage = e => say("worker " + e.data + " failed");
				new SharedWorker(code);
				navigator.serviceWorker.register("/worker.js").catch(() => say("service worker failed"));
				new WebTransport("https://UDP/").ready.catch(() => say("transport failed"));
				const peer = new RTCPeerConnection({iceServers: [{urls: ["stun:UDP", "turn:OTHER?transport=tcp"], username: "a", credential: "b"}]});
				peer.createDataChannel("a"); peer.setLocalDescription();
				open("http://OTHER/");
				const busy = setInterval(() => say(""), 100); setTimeout(() => clearInterval(busy), 2000);
				</script>`)), "[fetch failed]", "[redirect failed]", "[name failed]", "[socket failed]",
				"[worker fetch failed]", "[worker socket failed]", "[service worker failed]", "[transport failed]")
			if other.connections.Load()+packets.Load() > 0 {
				t.Errorf("%d connections and %d packets got out", other.connections.Load(), packets.Load())
			}
			s.wantHits(t, hits{"/hop": 1})
		},
		"the page's own origin is guarded too, cache or not": func(t *testing.T, b *Browser) {
			s := newSite(t, routes{"/app.js": `say("ran")`})
			p := s.page(`<script src=/app.js onerror="say(1 + 1)"></script>`)
			wantDOM(t, b, p, "[ran]")
			p.Private = false
			wantDOM(t, b, p, "[2]")
			s.wantHits(t, hits{"/app.js": 1})
		},
		"robots.txt": func(t *testing.T, b *Browser) {
			const rules = "User-agent: weft\nDisallow: /no"
			moved := newSite(t, routes{"/robots.txt": redirect("/rules"), "/rules": rules, "/yes": "ok"})
			none, down := newSite(t, routes{"/no": "ok"}), newSite(t, routes{"/robots.txt": status(503)})
			s := newSite(t, routes{"/hop": redirect("/no"), "/away": redirect(moved.URL + "/yes")})
			p := s.page(fmt.Sprintf(`<script>ask("a", "/no"); ask("b", "/hop"); ask("c", "/away");
				ask("d", "%s/no"); ask("e", "%s/no", {headers: {"X-App": "1"}}); ask("f", "%s/yes")</script>`, moved.URL, none.URL, down.URL))
			p.Robots, p.Settings.AllowPrivate = []byte(rules), true
			for range 2 {
				wantDOM(t, b, p, "[a failed]", "[b failed]", "[c ok]", "[d failed]", "[e ok]", "[f failed]")
			}
			s.wantHits(t, hits{"/hop": 2, "/away": 2})
			moved.wantHits(t, hits{"/robots.txt": 1, "/rules": 1, "/yes": 2})
			none.wantHits(t, hits{"/robots.txt": 1, "/no": 2})
			down.wantHits(t, hits{"/robots.txt": 1})
		},
		"the deny list": func(t *testing.T, b *Browser) {
			s := newSite(t, routes{"/members/list": "ok", "/open": "ok"})
			p := s.page(`<script>ask("a", "/members/list"); ask("b", "/open")</script>`)
			p.Denied = []string{"127.0.0.1/members/"}
			wantDOM(t, b, p, "[a failed]", "[b ok]")
			s.wantHits(t, hits{"/open": 1})
		},
		"secrets and cookies": func(t *testing.T, b *Browser) {
			other := newSite(t, routes{"/data": "ok"})
			otherHost := strings.Replace(other.URL, "127.0.0.1", "b.localhost", 1)
			s := newSite(t, routes{"/hop": redirect(otherHost + "/data"), "/app.js": func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprintf(w, "say(%q)", "key "+r.Header.Get("X-Key")+", "+r.Header.Get("Cookie"))
			}})
			p := s.page(`<script src=/app.js></script><script>ask("hop", "/hop")</script>`)
			p.Settings.AllowPrivate, p.Cookies = true, []byte("seen\tyes\t/\t0\tfalse\t\n")
			wantDOM(t, b, p, "[key , seen=yes]", "[hop ok]")
			p.Settings.Credentials.Headers = map[string]string{"X-Key": "${env:KEY}"}
			wantDOM(t, b, p, "[key *************, ]", "[hop ok]")
			p.Seeded = false
			wantDOM(t, b, p, "[key , seen=yes]")
			for _, r := range other.requests {
				if got := r.Header.Get("X-Key") + r.Header.Get("Cookie"); got != "" {
					t.Errorf("another host got %q", got)
				}
			}
		},
		"only requests that can add to the DOM": func(t *testing.T, b *Browser) {
			s := newSite(t, routes{"/style.css": func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/css")
				fmt.Fprint(w, `@font-face {font-family: a; src: url(/font)} body {font-family: a; background: url(/back)}`)
			}})
			wantDOM(t, b, s.page(`<link rel=stylesheet href=/style.css><link rel=prefetch href=/next><link rel=icon href=/icon>text
				<img src=/image onerror="this.src = '/spare'"><video src=/video autoplay></video><iframe src=/frame></iframe>
				<object data=/object></object><a href=/file download></a>
				<script>navigator.sendBeacon("/ping"); open("/popup"); new EventSource("/events"); document.querySelector("a").click();
				ask("post", "/post", {method: "PUT", body: "a"})</script>`), "[post failed]", `<img src="/image"`)
			s.wantHits(t, hits{"/style.css": 1})
		},
		"trackers, and the proxy": func(t *testing.T, b *Browser) {
			proxy := newSite(t, routes{"/data": "ok"})
			p := newSite(t, nil).page(`<script>ask("own", "/data"); ask("ad", "http://stats.doubleclick.net/ad?" + "a=1&".repeat(900))</script>`)
			// With both, no name is looked up and nothing but the proxy is dialled.
			p.Settings.AllowPrivate, p.Settings.Credentials.Proxy = true, proxy.URL
			wantDOM(t, b, p, "[own ok]", "[ad failed]")
			proxy.wantHits(t, hits{"/data": 1})
		},
		"a script that may come later fails the page": func(t *testing.T, b *Browser) {
			s := newSite(t, routes{"/app.js": status(503)})
			wantFailure(t, b, s.page(`<script src=/gone.js></script><script src=/app.js></script>`), "a script of the page: HTTP 503")
		},
	}.run(t)
}

func testFetcher(t *testing.T, p browser.Page) *fetcher {
	c, err := newClients().get(p.Settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return newFetcher(p, c, newCache())
}

func TestBytesAreBounded(t *testing.T) {
	const size = 10_000_000
	s := newSite(t, routes{"/big": strings.Repeat("a", size)})
	p := s.page("")
	f, got := testFetcher(t, p), 0
	for range 10 {
		if response, err := f.get(t.Context(), f.request(s.URL+"/big"), false); err == nil {
			got += len(response.Body)
		}
	}
	if want := browser.MaxBytes / size * size; got != want {
		t.Errorf("the page got %d bytes, want %d", got, want)
	}
	s.wantHits(t, hits{"/big": browser.MaxBytes/size + 1})

	p.Settings.MaxSize = size - 1
	small := testFetcher(t, p)
	if _, err := small.get(t.Context(), small.request(s.URL+"/big"), false); err == nil {
		t.Error("a response over max_size passed")
	}
}

func TestCacheIsBounded(t *testing.T) {
	c, now := newCache(), time.Now()
	quarter := &httpclient.Response{Body: make([]byte, cacheSize/4)}
	for _, url := range []string{"a", "b", "b", "c", "d"} {
		c.put(key{url: url}, quarter, now.Add(time.Minute))
	}
	for url, want := range map[string]bool{"a": false, "b": true, "c": true, "d": true} {
		if _, ok := c.get(key{url: url}, now); ok != want {
			t.Errorf("%s is kept: %t, want %t", url, ok, want)
		}
	}
	if _, ok := c.get(key{url: "d"}, now.Add(time.Minute)); ok {
		t.Error("an entry outlived its time")
	}
}
