package chromium

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func echo(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }

func TestApps(t *testing.T) {
	cases{
		"a list above a tall footer, and one in a container": func(t *testing.T, b *Browser) {
			wantDOM(t, b, newSite(t, routes{"/more": "item"}).page(`
				<div id=list><p style="height: 3000px"></div><p id=end>.<footer style="height: 2000px"></footer>
				<div id=box style="height: 300px; overflow: auto; scroll-behavior: smooth"><p style="height: 900px"></div><script>
				const tall = text => '<p style="height: 900px">' + text;
				let n = 0, m = 0;
				new IntersectionObserver(async ([seen]) => {
					if (seen.isIntersecting && n < 3) list.innerHTML += tall(await (await fetch("/more")).text() + ++n);
				}).observe(end);
				box.onscroll = () => {
					if (m < 3 && box.scrollHeight - box.scrollTop < 310) box.insertAdjacentHTML("beforeend", tall("row" + ++m));
				}</script>`), "item1", "row3")
		},
		"an endless list ends": func(t *testing.T, b *Browser) {
			result := wantDOM(t, b, newSite(t, routes{"/more": "item"}).page(`<p style="height: 1500px"><script>
				onscroll = async () => {
					await Promise.all(Array.from({length: 50}, (_, i) => fetch("/more?" + i)));
					document.body.insertAdjacentHTML("beforeend", '<p style="height: 300px">more' + 1);
				}</script>`), "more1")
			if result.Requests > maxRequests {
				t.Errorf("%d requests", result.Requests)
			}
		},
		"data by POST, and no form": func(t *testing.T, b *Browser) {
			s, other := newSite(t, routes{"/graphql": echo, "/app.js": "", "/data": "fresh"}), newSite(t, nil)
			p := s.page(`<form id=a action=/get><input name=q></form><form id=c method=post action=/post><input name=q></form>
				<script src=/app.js></script><script>
				const post = (name, url, body) => ask(name, url, {method: "POST", body});
				post("query", "/graphql", '{"query": "{boats}"}');
				post("mutation", "/graphql", '{"query": "\\n mutation Sink {sink}"}');
				post("fields", "/post", new FormData(c));
				post("encoded", "/post", new URLSearchParams("q=1"));
				post("robots", "/private", "{}");
				post("other", "` + other.URL + `/graphql", "{}");
				ask("get", "/data");
				c.onsubmit = () => post("handler", "/post", "{}");
				onload = () => { c.requestSubmit(); c.submit(); a.submit() }</script>`)
			p.Robots, p.Settings.Assets, p.Settings.AllowPrivate = []byte("User-agent: *\nDisallow: /private"), true, true
			result := wantDOM(t, b, p, `[query {"query": "{boats}"}]`, "[mutation failed]", "[fields failed]", "[other failed]")
			s.wantHits(t, hits{"/graphql": 1, "/app.js": 1, "/data": 1})
			other.wantHits(t, hits{})

			var loaded []string
			for _, x := range result.Loaded {
				loaded = append(loaded, strings.TrimPrefix(x.URL, s.URL)+" "+string(x.Post)+" "+string(x.Body))
			}
			slices.Sort(loaded)
			want := []string{"/data  fresh", `/graphql {"query": "{boats}"} {"query": "{boats}"}`}
			if !slices.Equal(loaded, want) || !slices.Equal(result.Assets, []string{s.URL + "/app.js"}) || result.Navigated != "" {
				t.Errorf("loaded %q and %q, and navigated to %q", loaded, result.Assets, result.Navigated)
			}
		},
	}.run(t)
}
