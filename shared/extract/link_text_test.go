package extract

import (
	"net/http"
	"strings"
	"testing"
)

func TestLinksHaveTheTextThatAVisitorSees(t *testing.T) {
	for body, want := range map[string]string{
		`<a href=/a> One <b>bold</b>ly <script>x()</script></a>`:        "One boldly",
		`<a href=/a><h2>Title</h2><p>Teaser</p></a>`:                    "Title Teaser",
		`<a href=/a title=Title><img alt=""><img alt=" A  cat "></a>`:   "A cat",
		`<a href=/a><img alt=Logo>Home</a>`:                             "Home",
		`<a href=/a></a><a href=/a#b>Second</a><a href=/a>Third</a>`:    "Second",
		`<map><area href=/a alt=North></map>`:                           "North",
		`<iframe src=/a title=Map>No frames</iframe>`:                   "Map",
		`<a href=/a>` + strings.Repeat("é", 1<<20):                      strings.Repeat("é", 199) + "…",
		`<a href=/a>Near` + strings.Repeat("<i></i>", 1000) + `Far</a>`: "Near",
	} {
		for _, header := range []http.Header{nil, {"Link": {"</a>; rel=next"}}} {
			in := Input{URL: "https://example.org/", ContentType: "text/html; charset=utf-8", Body: []byte(body), Header: header}
			doc, err := Parse(in, Options{OnlyLinks: true})
			if err != nil || len(doc.Links) != 1 || doc.Links[0].Text != want {
				t.Errorf("%.60s gives %+v and %v, want %q", body, doc, err, want)
			}
		}
	}
}
