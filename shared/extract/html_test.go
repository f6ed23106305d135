package extract

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func urlsOf(doc *Document) []string { return targets(doc.Links) }

func targets(links []Link) (urls []string) {
	for _, link := range links {
		urls = append(urls, link.URL)
	}
	return urls
}

func paths(urls []string) string {
	return strings.ReplaceAll(strings.Join(urls, " "), "https://example.org", "")
}

func TestLinks(t *testing.T) {
	for _, c := range []struct{ page, links, nofollow string }{
		{`<a href=a>1</a><base target=x><base href=/shop/><base href=/no/><a href=" b#top ">2</a><a href=a#x>`, "/shop/a /shop/b", ""},
		{`<a href="http://[bad/">1</a><a href="javascript:go()"></a><a name=x></a><map><area href=/m></map><iframe src=/i></iframe>`, "/m /i", ""},
		{`<frameset><frame src=/left><frame src=/right></frameset>`, "/left /right", ""},
		{`<meta content="5; URL='/next'" http-equiv=Refresh><meta http-equiv=refresh content=30>`, "/next", ""},
		{`<noscript><meta http-equiv=refresh content="0;url=/plain"></noscript><template><a href=/t></a></template><!-- <a href=/c> -->`, "", ""},
		{`<script>"<a href=/s>"</script><script src=x.js /><img src=/i.png><a href=/after>x</a>`, "/after", ""},
		{`<a rel="ugc NoFollow" href=/a></a><a rel=nofollow href=/b></a><a href=/c></a><a href=/b></a>`, "/c /b", "/a"},
		{`<a href=/a></a><meta name=ROBOTS content="noindex,nofollow">`, "", "/a"},
		{`<meta name=Weft content=none><a href=/a></a>`, "", "/a"},
		{`<meta name=otherbot content=nofollow><meta name=robots content="max-image-preview: none"><a href=/a></a>`, "/a", ""},
	} {
		doc := parse(t, htmlInput(c.page), Options{Agent: "weft"})
		if links, nofollow := paths(urlsOf(doc)), paths(targets(doc.Nofollow)); links != c.links || nofollow != c.nofollow {
			t.Errorf("%s\ngot %q and nofollow %q, want %q and %q", c.page, links, nofollow, c.links, c.nofollow)
		}
	}
}

func TestLinkKinds(t *testing.T) {
	doc := parse(t, htmlInput(`<link rel=alternate type=application/rss+xml href=/feed>
		<link rel=alternate type=application/rss+xml title="Thaw Comments Feed" href=/thaw/feed>
		<link rel=alternate type=application/atom+xml href=/comments/feed><meta http-equiv=refresh content="0,/r"><a href=/a>
		<picture><source srcset="/w_1,h_2.webp 2x,/b.webp, /c.webp"><img src=/i.png></picture>`), Options{Images: true})
	const site = "https://example.org"
	want := []Link{{URL: site + "/feed", Kind: Feed}, {URL: site + "/r", Kind: Refresh}, {URL: site + "/a", Kind: Anchor},
		{URL: site + "/w_1,h_2.webp", Kind: Image}, {URL: site + "/b.webp", Kind: Image}, {URL: site + "/c.webp", Kind: Image}, {URL: site + "/i.png", Kind: Image}}
	if diff := cmp.Diff(want, doc.Links); diff != "" {
		t.Error(diff)
	}
}

func TestRobotsHeader(t *testing.T) {
	for header, want := range map[string]bool{
		"nofollow": true, "NONE": true, "noindex, nofollow": true, "weft: noindex, nofollow": true,
		"otherbot: noindex, weft: none": true, "unavailable_after: 25 Jun 2030 15:00:00 GMT, nofollow": true,
		"unavailable_after: Tuesday, 25-Jun-30 15:00:00 GMT, nofollow": true, "max-snippet: 20, nofollow": true,
		"noindex": false, "otherbot: nofollow": false, "otherbot: noindex, nofollow": false, "max-image-preview: none": false,
	} {
		in := htmlInput(`<a href=/a>a</a>`)
		in.Header = http.Header{"X-Robots-Tag": {"otherbot: noarchive", header}}
		if got := len(parse(t, in, Options{Agent: "weft"}).Links) == 0; got != want {
			t.Errorf("%q: nofollow is %v", header, got)
		}
	}
}

func TestQueriesUseThePagesCharset(t *testing.T) {
	doc := parse(t, Input{URL: pageURL, ContentType: "text/html", Body: []byte("<meta charset=cp1251><a href=/\xff?q=\xff>")}, Options{})
	if got := paths(urlsOf(doc)); got != "/%D1%8F?q=%FF" {
		t.Error(got)
	}
}

func TestMetadata(t *testing.T) {
	const german = "Die alte Fähre fährt nach zwei Wintern im Trockendock wieder über den Fluss, und die Leute aus dem Dorf sind froh darüber."
	for page, want := range map[string][]string{
		"<html lang=EN_gb><title>\n Fish &amp;\t<chips> \x1b</title><link rel=canonical href='/fish?utm_source=x'>":               {"Fish & <chips>", "en-GB", "https://example.org/fish", "", ""},
		"<p>The ferry and the tram are run by the town, which pays for them.":                                                     {"", "en", "", "", ""},
		"<svg><title>Icon</title></svg><h1>Die <b>Fähre</b></h1><p>" + german:                                                     {"Die Fähre", "de", "", "", ""},
		`<html lang="{{lang}}"><meta http-equiv=content-language content="fr, en"><p>` + german:                                   {"", "fr", "", "", ""},
		`<meta property=article:published_time content=2021-09-14T08:00:00+0200><time class=updated datetime="2021-09-15 10:00">`: {"", "", "", "2021-09-14T08:00:00+02:00", "2021-09-15"},
		`<meta name=date content=soon><script type=application/ld+json>{"a":"<b>","datePublished" : "2020\/01\/02",}</script>`:    {"", "", "", "2020-01-02", ""},
	} {
		doc := parse(t, htmlInput(page), Options{})
		if got := []string{doc.Title, doc.Lang, doc.Canonical, doc.Published, doc.Modified}; !slices.Equal(got, want) {
			t.Errorf("%s\ngot %q, want %q", page, got, want)
		}
	}
}

func TestSloppyPagesKeepTheirTextAndLinks(t *testing.T) {
	for _, tags := range []string{"<font size=2>", "<p>", "<li>", "<div>", "<p><font color=%d>", "<div><span><b>", "<table><tr><td>", "<ul><li>", "<blockquote>"} {
		page := fill(tags+"word ", 100_000)
		doc := parse(t, htmlInput(page+`<p><a href=/end>the <b>end</b></a>`), Options{HTML: true})
		if got, want := strings.Count(doc.Text, "word"), strings.Count(page, "word"); got != want || paths(urlsOf(doc)) != "/end" {
			t.Errorf("%s: %d of %d words, links %v", tags, got, want, doc.Links)
		}
		if !strings.Contains(doc.Markdown, "](https://example.org/end)") {
			t.Errorf("%s: the Markdown ends %q", tags, doc.Markdown[len(doc.Markdown)-80:])
		}
	}
}
