package extract

import (
	"slices"
	"strings"
	"testing"
)

func TestRoutesAreLinksOnlyWhenAskedFor(t *testing.T) {
	for _, c := range []struct {
		routes            bool
		page, hrefs, want string
	}{
		{false, "", "#/knots #!/sails b#/c", "/ /b"},
		{true, "", "#/ #! #!/ #top #/?utm_source=x", "/"},
		{true, "", "#/knots #/knots#bowline #!sails b?c=1#/é", "/#/knots /#!sails /b?c=1#/%C3%A9"},
		{true, `<p id="7">`, "#/item?id=7 #/item?id=8", "/#/item?id=7 /#/item?id=8"},
		{true, `<h2 id="rope">Rope</h2>`, "#/?id=rope #/knots?id=hitch #/list?id=a&page=2", "/ /#/knots /#/list?page=2"},
		{true, "<script>window.$docsify = {}</script>", "#/knots?id=hitch", "/#/knots"},
	} {
		for href := range strings.FieldsSeq(c.hrefs) {
			c.page += `<a href="` + href + `">x</a>`
		}
		in := Input{URL: "https://a.example/#/start", ContentType: "text/html; charset=utf-8", Body: []byte(c.page)}
		doc, err := Parse(in, Options{Routes: c.routes})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, link := range doc.Links {
			got = append(got, strings.TrimPrefix(link.URL, "https://a.example"))
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: got %v, want %s", c.hrefs, got, c.want)
		}
	}
}
