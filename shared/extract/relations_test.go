package extract

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLinkElementsAndEmbeddedFiles(t *testing.T) {
	doc := parse(t, htmlInput(`<link rel=NEXT href=/3><link rel="prev prefetch" href=/1><link rel=next>
		<link rel=alternate hreflang=fr href=/fr/><link rel=alternate media=handheld href=/m/>
		<link rel=alternate type=application/feed+json href=/feed.json>
		<link rel=alternate type=application/json title="JSON Feed" href=/old.json>
		<link rel=alternate type=application/json title=JSON href=/wp-json/wp/v2/posts/1>
		<a href=/4>4</a><a rel=next href=/4>On</a><embed src=/a.pdf><object type=application/pdf data=/b></object>`), Options{})
	const site = "https://example.org"
	want := []Link{
		{URL: site + "/3", Kind: Sibling}, {URL: site + "/1", Kind: Sibling}, {URL: site + "/fr/"},
		{URL: site + "/feed.json", Kind: Feed}, {URL: site + "/old.json", Kind: Feed},
		{URL: site + "/4", Kind: Sibling}, {URL: site + "/a.pdf"}, {URL: site + "/b", Kind: PDF},
	}
	if diff := cmp.Diff(want, doc.Links); diff != "" {
		t.Error(diff)
	}
}

func TestLinksInHeaders(t *testing.T) {
	for _, c := range []struct{ name, value, page, links, nofollow, canonical string }{
		{name: "Link", value: `</a,b;c>; rel=next,</d>;REL = "prev"`, links: "/a,b;c /d"},
		{name: "Link", value: `</a>; title="x, </b>; rel=\"next\""; rel=preload, </c>; rel="last next"`, links: "/c"},
		{name: "Link", value: `</a>; rel=preload; rel=next, </b>; rel=next; anchor="/other", </c; rel=next`},
		{name: "Link", value: `</fr>; rel=alternate; hreflang=fr, </api>; rel=alternate; type="application/json"`, links: "/fr"},
		{name: "Link", value: `</feed>; crossorigin; rel=alternate; type="application/rss+xml"`, links: "/feed"},
		{name: "Link", value: `</a>; rel=next`, page: `<base href=//other.org><a href=//example.org/a>`, links: "/a"},
		{name: "Link", value: `</a>; rel=next`, page: `<meta name=robots content=nofollow>`, nofollow: "/a"},
		{name: "Link", value: `</a>; rel=next`, page: `<a rel=nofollow href=/a>`, links: "/a"},
		{name: "Link", value: `</a.png>; rel=icon, </a>; rel=canonical`, canonical: "/a"},
		{name: "Link", value: `</a>; rel=canonical`, page: `<link rel=canonical href=/b>`, canonical: "/b"},
		{name: "Refresh", value: `3; URL='/a'`, links: "/a"},
		{name: "Refresh", value: `30`},
	} {
		in := htmlInput(c.page + "<p>Text")
		in.Header = http.Header{c.name: {c.value}}
		doc := parse(t, in, Options{})
		got := [3]string{paths(urlsOf(doc)), paths(targets(doc.Nofollow)), paths([]string{doc.Canonical})}
		if want := [3]string{c.links, c.nofollow, c.canonical}; got != want {
			t.Errorf("%s: %s\ngot %q, want %q", c.name, c.value, got, want)
		}
	}
}

func TestLinksOfOtherFiles(t *testing.T) {
	const feed = `{"title": "News", "version": "https:\/\/jsonfeed.org\/version\/1", "items": [{"id": 1, "url": "/a"}, 7,
		{"id": "https://example.org/b", "external_url": "/c"}, {"id": "d"}`
	for _, c := range []struct{ path, mime, body, kind, links string }{
		{"/llms.txt", "text/plain", "# Gauge\n\n- [Install](/install.md): first steps", "text", "/install.md"},
		{"/docs/llms-full.txt", "text/plain", "See [wiring](wiring).", "text", "/docs/wiring"},
		{"/notes.txt", "text/plain", "See [wiring](wiring).", "text", ""},
		{"/feed", "application/json", feed + `], "next_url": "/feed?p=2"}`, "sitemap", "/a /b /feed?p=2"},
		{"/feed", "text/plain", feed + `, {"url": "/brok`, "sitemap", "/a /b"},
		{"/feed", "application/feed+json", `{"items": [{"url": "/a"}]}`, "sitemap", "/a"},
		{"/api", "application/json", `{"items": [{"url": "/a"}]}`, "json", ""},
		{"/map", "text/xml", `<urlset><url><x:link rel="alternate" hreflang="cy" href="/cy"/><loc>/en</loc>
			<x:link rel="alternate" hreflang="de" href="/de"/><x:link rel="alternate" media="handheld" href="/m"/></url>
			<url><loc>/de</loc></url></urlset>`, "sitemap", "/en /de /cy"},
	} {
		doc := parse(t, Input{URL: "https://example.org" + c.path, ContentType: c.mime, Body: []byte(c.body)}, Options{})
		if got := paths(urlsOf(doc)); got != c.links || doc.Type != c.kind {
			t.Errorf("%s\ngot %s with %q, want %s with %q", c.body, doc.Type, got, c.kind, c.links)
		}
	}
}
