package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/query"
)

func TestArticlesAreJoinedInAnyOrder(t *testing.T) {
	p := newProject(t)
	p.write("weft.yaml", "defaults:\n  content: {select: article, next_page: a.next}\n")
	next := func(href string) string { return ` <a class=next href="` + href + `">Next</a>` }
	p.page("@a/", "The front page.", "saga3", "saga2", "saga", "ring1", "cut")
	p.page("@a/saga", "Snow."+next("moved"))
	p.serve("@a/moved", 301, "", "Location", "saga2")
	p.page("@a/saga2", "Ice."+next("saga3"))
	p.page("@a/saga3", "Thaw.")
	p.page("@a/ring1", "Round."+next("ring2"))
	p.page("@a/ring2", "About."+next("ring1"))
	p.page("@a/cut", "Half."+next("lost"))
	p.weft(0, "crawl @a/ --delay 0 --max-depth 1")

	got := map[string]string{}
	for url, row := range p.export("") {
		got[url] = fmt.Sprint(strings.Fields(strings.ReplaceAll(row.Text, "Next", "")), row.Partial)
	}
	wantEqual(t, "articles", got, map[string]string{
		"@a/": "[The front page.] false", "@a/saga": "[Snow. Ice. Thaw.] false", "@a/ring1": "[Round. About.] false", "@a/cut": "[Half.] true",
	})
	wantText(t, p.export("--all")["@a/saga3"].Reason, "@a/saga")

	p.page("@a/saga3", "Flood.")
	p.weft(0, "recrawl --all")
	p.wantRows("--since 1", map[string]string{"@a/saga": "changed"})
}

func TestRecordsAndNumberedPages(t *testing.T) {
	p := newProject(t)
	p.write("weft.yaml", `
sources:
  default:
    seeds: ['@a/jobs?page=1&size=2', '@b/jobs']
    delay: 0
    paginate: {param: page}
    content: {each: '$.items[*]', key: id, fields: {id: $.id, title: $.title}}
`)
	list := func(url, items string) {
		p.serve(url, 200, `{"items":[`+items+`]}`, "Content-Type", "application/json")
	}
	list("@a/jobs?page=1&size=2", `{"id":1,"title":"Baker"},{"id":12345678901234567890,"title":"Mason"}`)
	list("@a/jobs?page=2&size=2", `{"id":1,"title":"Baker"},{"id":3,"title":"Potter"}`)
	list("@a/jobs?page=3&size=2", ``)
	// This site ignores the parameter.
	list("@b/jobs", `{"id":4,"title":"Sailor"}`)
	list("@b/jobs?page=2", `{"id":4,"title":"Sailor"} `)
	p.weft(0, "crawl")
	p.wantAsked("@a/jobs?page=1&size=2", "@a/jobs?page=2&size=2", "@a/jobs?page=3&size=2", "@b/jobs", "@b/jobs?page=2")
	records := func(flags string) (got []string) {
		out, _ := p.weft(0, "export --records "+flags)
		for _, r := range decodeLines[query.Record](t, out) {
			got = append(got, strings.TrimSpace(fmt.Sprint(r.Key, " ", r.Fields["title"], " ", r.Change)))
		}
		slices.Sort(got)
		return got
	}
	wantEqual(t, "records", records(""), []string{"1 Baker", "12345678901234567890 Mason", "3 Potter", "4 Sailor"})

	list("@a/jobs?page=2&size=2", `{"id":1,"title":"Baker"},{"id":5,"title":"Weaver"}`)
	list("@a/jobs?page=3&size=2", `{"id":6,"title":"Printer"}`)
	list("@a/jobs?page=4&size=2", ``)
	list("@b/jobs", `{"id":4,"title":"Captain"}`)
	list("@b/jobs?page=2", `{"id":4,"title":"Captain"} `)
	p.weft(0, "recrawl")
	wantEqual(t, "records since run 1", records("--since 1"), []string{"3 Potter gone", "4 Captain changed", "5 Weaver new", "6 Printer new"})
}

func TestReparse(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "<b class=by>Ines</b> mended the clock. <i class=plea>Subscribe!</i>", "one", "two")
	p.page("@a/one", "Twice. <i class=plea>Subscribe!</i>")
	p.page("@a/two", "Twice. <i class=plea>Subscribe!</i>")
	p.weft(0, "crawl @a/ --delay 0")
	p.weft(0, "recrawl --all")
	p.requests()

	p.write("weft.yaml", "defaults:\n  content: {remove: [.plea], fields: {author: .by}}\n")
	p.weft(0, "reparse")
	p.wantRows("--all", map[string]string{"@a/": "ok", "@a/one": "ok", "@a/two": "duplicate"})
	rows := p.export("")
	wantEqual(t, "with rules", []any{rows["@a/"].Fields["author"], rows["@a/one"].Text}, []any{"Ines", "Twice."})

	p.write("weft.yaml", "defaults:\n  content: {select: .absent}\n")
	_, summary := p.weft(0, "reparse")
	wantText(t, summary, "3 select_matched_nothing")
	wantEqual(t, "with the rules taken away", p.export("")["@a/one"].Text, "Twice. Subscribe!")
	wantEqual(t, "requests", len(p.requests()), 0)
}

func TestAssetsAreKeptEvenInAFullRun(t *testing.T) {
	p := newProject(t)
	p.page("@a/docs/", `<link rel=stylesheet href="@b/site.css"><img src=/logo.gif>Hello.`, "more")
	p.serve("@b/site.css", 200, "@font-face {src: url(font.woff2)}", "Content-Type", "text/css")
	p.serve("@b/font.woff2", 200, "wOF2 letters", "Content-Type", "font/woff2")
	p.serve("@a/logo.gif", 200, "GIF89a picture", "Content-Type", "image/gif")
	p.weft(0, "crawl @a/docs/ --delay 0 --assets --allow-private --max-pages 1")
	p.wantAsked("@a/docs/", "@b/site.css", "@b/font.woff2", "@a/logo.gif")
	p.wantRows("", map[string]string{"@a/docs/": "ok"})
	wantText(t, p.stored(), "wOF2 letters", "GIF89a picture")
	archive, _ := p.weft(0, "export --format wacz")
	wantText(t, archive, "pages/pages.jsonl", "datapackage.json")
}

func TestNearDuplicatesAndOptOuts(t *testing.T) {
	p := newProject(t)
	var explanation string
	for i := range 60 {
		explanation += fmt.Sprintf("In year %d the harbour board counted %d boats at pier %c. ", 1900+i, i*i, 'A'+i%26)
	}
	p.serve("@a/robots.txt", 200, "User-agent: *\nContent-Signal: /ai ai-train=no\n")
	p.page("@a/", explanation+"Read 5 times.", "reprint", "hidden", "ai")
	p.page("@a/reprint", explanation+"Read 9 times.")
	p.page("@a/ai", "Not for training.")
	p.serve("@a/hidden", 200, "<html><p>Not for indexes.", "X-Robots-Tag", "noindex")
	p.weft(0, "crawl @a/ --delay 0")
	rows := p.export("--keep-noindex")
	wantEqual(t, "marks", []any{rows["@a/reprint"].NearDuplicateOf, rows["@a/hidden"].OptOuts, rows["@a/ai"].OptOuts},
		[]any{"@a/", []string{"noindex"}, []string{"ai-train=no"}})
	p.wantRows("--unique", map[string]string{"@a/": "ok", "@a/ai": "ok"})
	p.wantRows("--unique --keep-noindex", map[string]string{"@a/": "ok", "@a/hidden": "ok", "@a/ai": "ok"})
	p.wantRows("--honor-opt-outs", map[string]string{"@a/": "ok", "@a/reprint": "ok"})
}

func TestRenderOnlyWhatNeedsIt(t *testing.T) {
	if testing.Short() {
		t.Skip("Chromium is slow to start")
	}
	if _, err := browser.Find(); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	p := newProject(t)
	// Both addresses give the same bytes, and differ only once the script has run.
	const shell = `<!doctype html><title>App</title><div id=root></div><script src=/app.js></script>`
	p.serve("@a/", 200, shell)
	p.serve("@a/fares", 200, shell)
	p.serve("@a/app.js", 200, `root.innerHTML = "<p>This is " + location.pathname + ".</p><a href=/fares></a><a href=/plain></a>"`, "Content-Type", "text/javascript")
	p.page("@a/plain", strings.Repeat("This page has all of its text already. ", 30)+"<script src=/unused.js></script>")
	p.weft(0, "crawl @a/ --delay 0 --render auto")
	p.wantAsked("@a/", "@a/app.js", "@a/fares", "@a/plain")
	wantText(t, p.export("")["@a/fares"].Text, "This is /fares.")
	wantText(t, p.stored(), "WARC-Target-URI: @a/fares", "WARC-Target-URI: urn:rendered:@a/fares")
}

func TestExtractAndRobots(t *testing.T) {
	p := newProject(t)
	saved := p.write("saved.html", "<meta charset=windows-1252><title>Caf\xe9</title><p>Open. <a href='../menu#top'>Menu</a>")
	out, _ := p.weft(0, "extract "+saved+" --url @a/town/cafe")
	got := decodeLines[extracted](t, out)[0]
	wantEqual(t, "extract", []any{got.Charset, got.Title, got.Links}, []any{"windows-1252", "Café", []string{"@a/menu"}})

	out, _ = p.weft(0, "robots "+p.write("robots.txt", "User-agent: weft\nDisallow: /*.php$")+" @a/old.php /new")
	wantEqual(t, "robots", out, "disallow\tDisallow: /*.php$\nallow\t\n")
}
