package sitemap

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/weftcrawl/weft/shared/urls"
)

const (
	origin  = "http://a.example"
	twoURLs = `<urlset><url><loc>/a</loc></url><url><loc>/b</loc></url></urlset>`
)

func pack(text string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func parse(t testing.TB, body string) *Sitemap {
	t.Helper()
	s, err := Parse([]byte(body), origin+"/map")
	if err != nil {
		t.Fatalf("%.100q: %v", body, err)
	}
	return s
}

func paths(s *Sitemap) string {
	var all []string
	for _, e := range s.Entries {
		all = append(all, strings.TrimPrefix(e.URL, origin))
	}
	return strings.Join(all, " ")
}

func TestEntries(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + twoURLs)
	packed := pack(twoURLs)
	for name, c := range map[string][2]string{
		"empty":         {`<urlset/>`, ""},
		"prologue":      {"\ufeff\n<?xml version='1.0'?><!-- <rss> --><!DOCTYPE urlset>" + twoURLs, "/a /b"},
		"warning first": {"Notice: deprecated\n<?xml version='1.0'?>" + twoURLs, "/a /b"},
		"gzip twice":    {pack(packed), "/a /b"},
		"gzip and more": {packed + "<!-- served from a cache -->", "/a /b"},
		"gzip cut":      {packed[:len(packed)-6], "/a /b"},
		"UTF-16":        {wide, "/a /b"},
		"Latin-1":       {"<?xml version='1.0' encoding='ISO-8859-1'?><urlset><url><loc>/\xe9</loc></url></urlset>", "/%C3%A9"},
		"prefix":        {`<s:urlset><s:url><image:image><image:loc>/i</image:loc></image:image><s:loc> /a#x </s:loc></s:url></s:urlset>`, "/a"},
		"repeats":       {`<urlset><url><loc>/a</loc></url><url><loc>/a?utm_x=1</loc></url><url><loc/></url><url><loc>ftp://b/</loc></url></urlset>`, "/a"},
		"ampersands":    {`<urlset><url><loc>/a?b&amp;c&copy=1&#38;d<![CDATA[&amp;]]></loc></url></urlset>`, "/a?b&c&copy=1&d&amp;"},
		"damage":        {"<urlset><url><loc>/a</loc><title>1 < 2 \x01\xff<url><loc>/b</url></x><url><loc>/c</loc><url><loc>/hal", "/a /b /c"},
		"deep":          {"<urlset>" + strings.Repeat("<x>", 100_000) + "<url><loc>/a</loc></url>", "/a"},
		"text":          {"# pages\r" + origin + "/a\r\n\n " + origin + "/b", "/a /b"},
		"RSS":           {`<rss><channel><link>/home</link><item><description><link>/no</link></description><link>/a</link></item><item><guid>` + origin + `/b</guid></item><item><guid>17</guid></item></channel></rss>`, "/a /b"},
		"RDF":           {`<rdf:RDF xmlns="http://purl.org/rss/1.0/"><item rdf:about="` + origin + `/a"/><item><link>/b</link></item></rdf:RDF>`, "/a /b"},
		"Atom":          {`<feed xml:base="/blog/"><link href="/home"/><entry><source><link href="/no"/></source><link rel="edit" href="/no"/><link href="a"/></entry></feed>`, "/blog/a"},
	} {
		if s := parse(t, c[0]); paths(s) != c[1] || s.Cut {
			t.Errorf("%s: got %q, cut %v; want %q", name, paths(s), s.Cut, c[1])
		}
		if !Is("text/xml", []byte(c[0])) {
			t.Errorf("%s is not taken for a sitemap", name)
		}
	}
}

func TestDetails(t *testing.T) {
	noon := time.Date(2024, 5, 6, 12, 0, 0, 0, time.UTC)
	for body, want := range map[string]Entry{
		`<urlset><url><lastmod>2024-05-06T14:00+02:00</lastmod><loc>/a</loc><priority>0.8</priority></url>`: {Modified: noon, Priority: 0.8},
		`<urlset><url><loc>/a</loc><lastmod>today</lastmod><priority>NaN</priority></url>`:                  {},
		`<sitemapindex><sitemap>` + origin + `/a</sitemap>`:                                                 {Index: true},
		`<rss><item><link>/a</link><pubDate>Mon, 6 May 2024 08:00:00 EDT</pubDate></item>`:                  {Modified: noon},
	} {
		want.URL = origin + "/a"
		if got := parse(t, body).Entries; !slices.Equal(got, []Entry{want}) {
			t.Errorf("%s: got %+v", body, got)
		}
	}
	s := parse(t, "<rss><channel><image><title>Logo</title></image><title>Salt &amp;\n <b>tide</b></title><item><title>No</title></item>")
	if !s.Feed || s.Title != "Salt & tide" {
		t.Errorf("got %+v", s)
	}
}

func TestOtherFiles(t *testing.T) {
	for _, body := range []string{"", "<!DOCTYPE html><p>urlset", "<svg/>", "Some prose.", "\x1f\x8bdamaged", `{"a":1}`} {
		if _, err := Parse([]byte(body), origin+"/"); err == nil || Is("text/plain", []byte(body)) {
			t.Errorf("%q is taken for a sitemap", body)
		}
	}
	for _, c := range [][2]string{{"text/plain", "See:\n" + origin}, {"text/html", origin}, {"text/xml", "<rdf:RDF><owl:Class/>"}} {
		if Is(c[0], []byte(c[1])) {
			t.Errorf("%q is taken for a sitemap", c)
		}
	}
}

func numbered(format string, n int) string {
	var b []byte
	for i := range n {
		b = fmt.Appendf(b, format, i)
	}
	return string(b)
}

func TestLimits(t *testing.T) {
	for n, cut := range map[int]bool{MaxEntries: false, MaxEntries + 1: true} {
		if s := parse(t, numbered(origin+"/%d\n", n)); len(s.Entries) != MaxEntries || s.Cut != cut {
			t.Errorf("%d URLs: got %d, cut %v", n, len(s.Entries), s.Cut)
		}
	}
	if s := parse(t, "<urlset>"+strings.Repeat("<url>", maxTried+1)); !s.Cut {
		t.Error("entries without a URL are read without end")
	}
	megabyte := pack(strings.Repeat(" ", 1<<20-1) + "\n")
	for _, ends := range [][2]string{{origin + "/a\n", origin + "/b\n"}, {"<urlset><url><loc>/a</loc></url>", "<url><loc>/b</loc></url>"}} {
		if s := parse(t, pack(ends[0])+strings.Repeat(megabyte, 1000)+pack(ends[1])); paths(s) != "/a" || !s.Cut {
			t.Errorf("a bomb gave %q, cut %v", paths(s), s.Cut)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, body := range []string{
		twoURLs, pack(twoURLs), origin + "/a\n",
		`<?xml encoding="sjis"?><feed xml:base="b/"><title>t</title><entry><link href="a"/><updated>2024-01-02</updated></entry>`,
		`<rss><item><link><![CDATA[/a]]>&amp;</link><pubDate>1 May 24 10:00 GMT</pubDate><guid>g</guid></item>`,
	} {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		Is("text/xml", body)
		s, err := Parse(body, origin+"/")
		if err != nil {
			return
		}
		seen := map[string]bool{}
		for _, e := range s.Entries {
			if u, _ := urls.Canonical(e.URL); u != e.URL || seen[u] || e.Priority < 0 || e.Priority > 1 {
				t.Fatalf("bad entry %+v", e)
			}
			seen[e.URL] = true
		}
	})
}

func BenchmarkParse(b *testing.B) {
	body := "<urlset>" + numbered("<url><loc>"+origin+"/page/%d</loc><lastmod>2024-05-06</lastmod></url>\n", MaxEntries)
	b.ReportAllocs()
	for b.Loop() {
		parse(b, body)
	}
}
