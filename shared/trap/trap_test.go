package trap

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
)

const origin = "https://example.org"

func TestPattern(t *testing.T) {
	for _, c := range [][3]string{
		{"/", "/about/team", ""},
		{"/", "/caf%C3%A9/", ""},
		{"/", "/diary/2031/march/07", "/diary/*/*/*"},
		{"/?m=5", "/?m=5&d=2", "/?d=*"},
		{"/?m=5&d=28", "/?m=6&d=1", "/?d=*&m=*"},
		{"/?a=1&b=2", "/?a=1", "/?*"},
		{"/shop/gloves?size=2", "/shop/gloves?size=2&sort=new", "/shop/*?sort=*"},
		{"/", "/item?id=7&lang=en", "/item?id=*&lang=*"},
	} {
		if got := parse(origin + c[1]).pattern(parse(origin + c[0])); got != c[2] {
			t.Errorf("from %s to %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestHasToken(t *testing.T) {
	for path, want := range map[string]bool{
		"/p/3?_t=1767225600": true, "/s/9f86d081884c/about": true, "/?k=xK3mQ9bTz2": true,
		"/diary/2031-05-17": false, "/ten-knots-for-2031": false, "/mod_http2.html": false, "/item?id=1234567": false,
	} {
		if HasToken(origin+path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestWhatIsNewText(t *testing.T) {
	at := func(path, text string) Content { return Content{URL: origin + path, Text: text} }
	picture := func(name string) Content { return Content{URL: origin + "/", HTML: []byte(`<img src="` + name + `">`)} }
	for _, c := range []struct {
		first, second Content
		isNew         bool
	}{
		{at("/?m=600", "Month 600"), at("/?m=640", "Month 640"), false},
		{at("/?c=red", "12 results in 0.041 seconds"), at("/?c=blue", "12 results in 0.113 seconds"), false},
		{picture("/count.gif?t=1767225600"), picture("/count.gif?t=1767225601"), false},
		{picture("/show?f=xK3mQ9bTz2"), Content{URL: origin + "/", HTML: []byte(`<img src="/show?f=aB4cD5eF6g">`), Markdown: "![](/show?f=aB4cD5eF6g)"}, true},
		{at("/page/7", "Page 7, then 8"), at("/page/20", "Page 20, then 21"), false},
		{at("/?t=a", "Nothing on Friday, 2 May 2031"), at("/?t=b", "Nothing on Monday, 9 June 2032"), false},
		{at("/x", "Made 2031-05-02 09:30:12"), at("/y", "Made 2031-06-03 10:31:13"), false},
		{at("/oars", "No results for oars"), at("/rope", "No results for rope"), false},
		{at("/part/7", "Part 7"), at("/part/20", "Part 20"), true},
		{at("/?id=7", "Part 7"), at("/?id=20", "Part 20"), true},
		{at("/?p=7", "Rated for 71 kg"), at("/?p=20", "Rated for 110 kg"), true},
		{picture("1.jpg"), picture("2.jpg"), true},
		{picture("app.js?1"), picture("app.js?2"), false},
	} {
		var m Memory
		m.addText(Mark(c.first))
		if got, _ := m.addText(Mark(c.second)); got != c.isNew {
			t.Errorf("%+v after %+v: new is %v", c.second, c.first, got)
		}
	}
}

// TestMemoryIsBounded has a host with ever new patterns and lines, and with enough barren pages to grow its memory.
func TestMemoryIsBounded(t *testing.T) {
	var m Memory
	for n := range 6000 {
		url := fmt.Sprintf("%s/?%c%c=1", origin, 'a'+n%26, 'a'+n/26%26)
		page := model.Page{Link: model.Link{URL: url}, Marks: Mark(Content{URL: url, Text: fmt.Sprint("line ", n/2+10)})}
		m.Learn(&page, func(string) bool { return true }, func(string, model.Doubt) {})
	}
	m.Trim()
	data, err := json.Marshal(m)
	if err != nil || len(data) > 48<<10 || len(m.Patterns) != maxPatterns {
		t.Fatalf("%d bytes and %d patterns: %v", len(data), len(m.Patterns), err)
	}
	var read Memory
	if err := json.Unmarshal(data, &read); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"line 3009": false, "line 10": true} {
		if isNew, _ := read.addText(Mark(Content{URL: origin + "/", Text: text})); isNew != want {
			t.Errorf("%q: new is %v", text, isNew)
		}
	}
}
