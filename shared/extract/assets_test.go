package extract

import (
	"testing"
)

func TestAssets(t *testing.T) {
	in := htmlInput(`<meta name=robots content=nofollow><link rel="Alternate StyleSheet" href=/s.css><link rel="shortcut icon" href=/f.ico>
		<link rel=preload as=font href=/f.woff2><link rel=modulepreload href=/m.js><link rel=prefetch href=/no><script src=/a.js></script>
		<style>@import "/i.css"; p::after { content: "<b>"; background: url(/b.png?a&copy) }</style><a href=/page style="background:url('/c.png')"></a>
		<a href=/big.png><img src=/big.png srcset="/2x.png 2x"></a><img src=""><img src="data:image/gif,x"><video poster=/p.jpg src=/no.mp4></video>
		<svg><use xlink:href="/icons.svg#x"/><use href="#y"/></svg>`)
	doc := parse(t, in, Options{Assets: true})
	if got := paths(urlsOf(doc)); got != "/s.css /f.ico /f.woff2 /m.js /a.js /i.css /b.png?a&copy /c.png /big.png /2x.png /p.jpg /icons.svg" || paths(targets(doc.Nofollow)) != "/page" {
		t.Errorf("got %s and nofollow %v", got, doc.Nofollow)
	}
	for _, l := range doc.Links {
		if l.Kind != Asset {
			t.Errorf("%s is of kind %d", l.URL, l.Kind)
		}
	}
	for images, want := range map[bool]LinkKind{false: Asset, true: Image} {
		doc = parse(t, htmlInput(`<a href=/big.png><img src=/big.png></a>`), Options{Assets: true, Images: images})
		if len(doc.Links) != 1 || doc.Links[0].Kind != want {
			t.Errorf("with images %v: %v", images, doc.Links)
		}
	}
}

func TestAssetLinks(t *testing.T) {
	for css, want := range map[string]string{
		`@IMPORT 'a.css' print; @import url( "../b.css" ); p { background: URL( c.png ), url(c.png#x) }`:         "/css/a.css /b.css /css/c.png",
		`/* url(no) */ p { content: "url(no) \" url(no)"; fill: url(#no); mask: url("data:a,url(no)") }`:         "",
		`p { background: image-set("a.png" 1x, url("b.png") 2x, "c.avif" type("no")); content: "no" }`:           "/css/a.png /css/b.png /css/c.avif",
		`@namespace url(http://www.w3.org/1999/xhtml); .a\'b { src: url(f\(1\).woff) format("no"), url(\61 .ttf`: "/css/f(1).woff /css/a.ttf",
		"p { content: 'open\n; background: url(a.png) } \\":                                                      "/css/a.png",
	} {
		if got := paths(AssetLinks(Input{URL: "https://example.org/css/main.css", ContentType: "text/css", Body: []byte(css)})); got != want {
			t.Errorf("%s\ngot %q, want %q", css, got, want)
		}
	}
	if got := AssetLinks(Input{URL: pageURL, ContentType: "text/javascript", Body: []byte("url(a)")}); got != nil {
		t.Errorf("a script gave %v", got)
	}
}
