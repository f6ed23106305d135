package urls

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

var (
	testNow   = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	testTypes = []string{"html", "text", "pdf"}
)

func TestBuiltin(t *testing.T) {
	const token = "9f86d081884c7d659a2feaa0c55ad015"
	for rule, hrefs := range map[string][]string{
		"url_length":           {"/" + strings.Repeat("x", MaxLength)},
		"path_depth":           {strings.Repeat("/x", 31)},
		"many_parameters":      {"/?" + strings.Repeat("a&", 31)},
		"repeating_segments":   {"/s/a/a/a/a/", "/s/a/b/a/b/a", "/s/1/1/1/1/1/1/1/1", "/a/b/c/d/e/a/b/c/d/e"},
		"repeating_parameters": {"/?a=1&b=2&a=1&a=1"},
		"growing_url":          {"/in?to=/in%3Fto%3D/in%253Fto%253D/in%25253Fto%25253D/", "/?q=" + strings.Repeat("amp;", 12)},
		"session_id":           {"/topic?t=1&SID=" + token, "/(S(lit3py55t21z5v55vlm25s55))/a.aspx"},
		"calendar":             {"/calendar/2040/05/", "/events/2099-01-31", "/Calendar?year=1890", "/?date=2999-01-01", "/?year=2050&month=1", "/?ym=204001"},
		"ad_or_tracker":        {"//ad.doubleclick.net/clk"},
		"share_button":         {"//www.facebook.com/sharer/sharer.php?u=x", "/post?share=twitter"},
		"extension":            {"/a.JPG?w=1", "/a.tar.gz", "/a.json", "/app.min.js", "/wiki/images/a.png"},
		"": {
			"/weft/weft/tree/main/weft/weft/a.go", "/2011/11/11/11/11/post", "/tiles/0/0/0/0/0", "/org/acme/tool/1/api/org/acme/tool/A.html",
			"/?tag=a&tag=b&tag=c&q[]=1&q[]=1&q[]=1", "/login?next=/cart%3Fid%3D1", "/?q=why???", "/commit/" + strings.Repeat("0", 64),
			"/story?sid=12", "/talk?sessionid=123e4567-e89b-12d3-a456-426614174000", "/?id=" + token,
			"/archive/1851/09/18/", "/events/1914/07/", "/?date=1912-04-15", "/parts/4711/05", "/events/4512/10", "/climate?year=2100",
			"/calendar/2027/01", "/calendar?month=24000", "/calendar/1404/01", "/calendar?year=2569", "/events?id=20991231", "/?update=2099-01",
			"//notdoubleclick.net/", "//x.com/share", "/post?share=1",
			"/node.js", "/main.c", "/a.pdf", "/a.txt", "/wiki/File:X.jpg", "/w/File%3AX.jpg", "/wiki/Setup.exe", "/r/blob/main/a.png", "/sitemap-1.xml.gz",
		},
	} {
		for _, href := range hrefs {
			u, _ := newResolver(t, nil).Link(href)
			if got := Builtin(u, testTypes, testNow); u == "" || got.Rule != rule || (got.Detail == "") != (rule == "") {
				t.Errorf("%.80s: got %q; want rule %q", href, got, rule)
			}
		}
	}
}

func TestWantedTypesLiftTheExtensionRule(t *testing.T) {
	for _, c := range []struct{ name, kind, rule string }{
		{"a.png", "image", ""}, {"a.zip", "all", ""}, {"a.html", "json", ""}, {"a.mp4", "image", "extension"}, {"a.pdf", "html", "extension"},
	} {
		if got := Builtin("http://a.example/"+c.name, []string{c.kind}, testNow); got.Rule != c.rule {
			t.Errorf("%s with type %s: got %q", c.name, c.kind, got)
		}
	}
}

func TestTrapsEnd(t *testing.T) {
	relative := func(hrefs ...string) func(string) []string { return func(string) []string { return hrefs } }
	for name, c := range map[string]struct {
		links func(u string) []string
		most  int
	}{
		"two folders":   {relative("new/", "sale/"), 50},
		"three folders": {relative("new/", "sale/", "top/"), 400},
		"numbers":       {relative("1/", "2/"), 600},
		"slashes":       {func(u string) []string { return []string{u + "/"} }, 10},
		"longer name":   {func(u string) []string { return []string{u + "x"} }, 50},
		"return URL":    {func(u string) []string { return []string{"?a=" + url.QueryEscape(u), "?b=" + url.QueryEscape(u)} }, 20},
		"parameters": {func(u string) []string {
			_, q := splitAt(u, '?')
			return []string{"?" + strings.TrimPrefix(q, "?") + "&s=1"}
		}, 5},
	} {
		queue := []string{"http://a.example/shop/"}
		for i := 0; i < len(queue) && len(queue) <= c.most; i++ {
			r, _ := NewResolver(queue[i], nil)
			for _, href := range c.links(queue[i]) {
				if u, _ := r.Link(href); Builtin(u, testTypes, testNow).Rule == "" {
					queue = append(queue, u)
				}
			}
		}
		if len(queue) > c.most || len(queue) < 3 {
			t.Errorf("%s: %d pages; want 3 to %d", name, len(queue), c.most)
		}
	}
}

func TestLinkFarm(t *testing.T) {
	for _, c := range []struct {
		format         string
		links, textLen int
		rule           string
	}{
		{"http://site%d.example/", 500, 4000, "spam"},
		{"http://best-casino-%d.example/", 40, 9000, "spam"},
		{"http://site%d.example/", 150, 0, ""},
		{"http://site%d.example/", 900, 60_000, ""},
		{"http://a.example/%d", 9000, 0, ""},
		{"http://b.example/%d", 9000, 0, ""},
		{"http://town%d.a.example/", 900, 0, ""},
	} {
		var links []string
		for i := range c.links {
			links = append(links, fmt.Sprintf(c.format, i))
		}
		if got := LinkFarm(testPage, links, c.textLen); got.Rule != c.rule {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestPatterns(t *testing.T) {
	p, err := NewPatterns([]string{"/news/", "/café/"}, []string{`\?print=`, "/a/b"})
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string][2]Refusal{
		"/news/a%2Fb":    {},
		"/caf%C3%A9/":    {},
		"/news/?print=1": {{"exclude", `\?print=`}},
		"/shop":          {{}, {"include", "matches none of /news/, /café/"}},
	} {
		u := "http://a.example" + path
		if got := [2]Refusal{p.Excluded(u), p.NotIncluded(u)}; got != want {
			t.Errorf("%s: got %q; want %q", path, got, want)
		}
	}
	if _, err := NewPatterns(nil, []string{"*.pdf"}); err == nil || !strings.Contains(err.Error(), "exclude pattern `*.pdf`") {
		t.Errorf("a bad pattern gave %v", err)
	}
}
