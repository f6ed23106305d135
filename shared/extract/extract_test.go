package extract

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

const pageURL = "https://example.org/docs/page"

func htmlInput(page string) Input {
	return Input{URL: pageURL, ContentType: "text/html; charset=utf-8", Body: []byte(page)}
}

func parse(t testing.TB, in Input, opt Options) *Document {
	t.Helper()
	doc, err := Parse(in, opt)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func limitOf(err error) string {
	if over, ok := errors.AsType[*LimitError](err); ok {
		return over.Rule
	}
	return ""
}

func TestLimits(t *testing.T) {
	for _, c := range []struct{ rule, page string }{
		{"nesting", strings.Repeat("<div>", 100_000)},
		{"nesting", fill("<x%d>", 5000)},
		{"page_size", strings.Repeat(" ", 24<<20+1)},
		{"tags", strings.Repeat("<br>", 250_001)},
		{"tags", "<title>" + strings.Repeat("<", 250_001)},
		{"attributes", "<p" + fill(" a%d", 10_000) + ">"},
		{"attributes", strings.Repeat("<p a b c d e f g h i j>", 40_001)},
		{"links", fill("<area href=%d>", 1_800_000)},
		{"links", `<base href="/` + strings.Repeat("x", 1900) + `/">` + fill("<area href=%d>", 400_000)},
		{"content_size", `<base href="/` + strings.Repeat("x", 1900) + `/">` + strings.Repeat("<img src=a>", 20_000) + "x"},
	} {
		if _, err := Parse(htmlInput(c.page), Options{}); limitOf(err) != c.rule {
			t.Errorf("%.30s: got %v, want the limit on %s", c.page, err, c.rule)
		}
	}
}

// rogueParser is a plug-in with a bug.
func rogueParser(do func()) parser {
	return func(Input, Options) (*Document, error) {
		do()
		return &Document{}, nil
	}
}

func TestParserFaultsBecomeErrors(t *testing.T) {
	_, err := parseWithTimeout(rogueParser(func() { panic("bad offset") }), Input{}, Options{}, time.Minute)
	if err == nil || !strings.Contains(err.Error(), "bad offset") {
		t.Errorf("a panic gave %v", err)
	}
	release := make(chan struct{})
	defer close(release)
	if _, err = parseWithTimeout(rogueParser(func() { <-release }), Input{}, Options{}, time.Millisecond); limitOf(err) != "parse_time" {
		t.Errorf("a hang gave %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("text/html", []byte(`<base href=/x/><title>T</title><meta http-equiv=refresh content="0;url=a"><img srcset="a 1x,b"><time pubdate datetime=2020-01-02>`+
		`<nav><a href=b rel=nofollow>b</a></nav><main><h1>H</h1><p class=byline>Ann<p>`+strings.Repeat("Words of an article. ", 20)+`<h2>More</h2><ul><li><a href=/c>c</a></ul>`))
	f.Add("text/plain; charset=koi8-r", []byte("\xf0\xc1\xd2\xcf\xcd\r\n\x1b[0m"))
	f.Add("application/json", []byte(`{"a": [1]}`))
	f.Add("image/svg+xml", []byte(`<svg viewBox="0 0 4 3"/>`))
	f.Add("", []byte(smallPDF))
	f.Add("video/mp4", []byte("\x00\x00\x00\x10ftypisom\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, contentType string, body []byte) {
		doc, err := Parse(Input{URL: pageURL, ContentType: contentType, Body: body, Header: http.Header{"X-Robots-Tag": {contentType}}},
			Options{Agent: "weft", Images: true, HTML: true, Assets: true})
		if err != nil {
			if strings.Contains(err.Error(), "panicked") || limitOf(err) == "parse_time" {
				t.Fatal(err)
			}
			return
		}
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		for _, s := range []string{doc.Title, doc.Lang, doc.Text, doc.Markdown, doc.HTML, doc.Canonical} {
			if !utf8.ValidString(s) || strings.ContainsFunc(s, control) {
				t.Fatalf("unclean output %q", s)
			}
		}
		seen := map[string]bool{}
		for _, url := range append(urlsOf(doc), targets(doc.Nofollow)...) {
			if seen[url] || !strings.HasPrefix(url, "http") {
				t.Fatalf("bad or repeated link %q", url)
			}
			seen[url] = true
		}
	})
}
