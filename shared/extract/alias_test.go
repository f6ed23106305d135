package extract

import "testing"

func TestAWikisRedirectHasTheTextOfItsArticle(t *testing.T) {
	text := func(subtitle string) string {
		body := `<html><h1>Tides</h1><div id="contentSub">` + subtitle + `</div><p>The sea rises twice a day.</p>`
		doc, err := Parse(Input{URL: "https://example.org/Tide", ContentType: "text/html", Body: []byte(body)}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return doc.Text
	}
	if alias, article := text(`<span class="mw-redirectedfrom">(Redirected from Tide)</span>`), text(""); alias != article {
		t.Errorf("the redirect has %q, and the article %q", alias, article)
	}
}
