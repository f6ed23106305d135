package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

func TestGetPrintsEachFormat(t *testing.T) {
	p := newProject(t)
	p.serve("@a/old", 301, "", "Location", "/fares")
	p.serve("@a/fares", 200, `<title>Fares</title><nav><a href="/other">Other</a></nav>
		<main><h1>Fares</h1><p>A single is <b>two</b> pounds.</p><p class="extra">Book early.</p></main>`)
	for flags, want := range map[string]string{
		"":                               "# Fares\n\nA single is **two** pounds.\n\nBook early.\n",
		"--format text --remove .extra":  "Fares\n\nA single is two pounds.\n",
		"--format html --select p.extra": "<div><p>Book early.</p></div>\n",
	} {
		out, _ := p.weft(0, "get @a/old?utm_source=mail --delay 0 "+flags)
		wantEqual(t, "get "+flags, out, want)
		p.wantAsked("@a/old", "@a/fares")
	}
	out, notes := p.weft(0, "get @a/old --delay 0 --format json --select .absent")
	wantText(t, out, `/fares"`, `"title":"Fares"`, `"status":200`)
	wantText(t, notes, "the selector matched nothing")
}

func TestGetGivesEveryPageThatItCanInOrder(t *testing.T) {
	p := newProject(t)
	p.serve("@a/robots.txt", 200, "User-agent: *\nDisallow: /private")
	p.serve("@a/one", 200, `<html><meta name="robots" content="noindex"><p>The first.</p>`)
	p.serve("@a/copy", 200, `<html><meta name="robots" content="noindex"><p>The first.</p>`)
	p.serve("@a/moved", 200, `<html><meta http-equiv="refresh" content="0; url=/two"><p>Redirecting.</p>`)
	p.serve("@a/two", 200, `<html><meta http-equiv="refresh" content="1800;url=/logout"><p>The second.</p>`)
	p.serve("@a/score", 200, `<html><meta http-equiv="refresh" content="5;url=/score"><p>One all.</p>`)
	p.serve("@a/away", 302, "", "Location", "/private")
	p.serve("@a/index.xml", 200, "<sitemapindex><sitemap><loc>@a/pages.xml</loc></sitemap></sitemapindex>")
	out, notes := p.weft(3, "get @a/moved @a/lost @a/one @a/copy @a/away @a/score @a/index.xml --delay 0 --format text")
	wantEqual(t, "the pages", out, "==> @a/two <==\n\nThe second.\n\n==> @a/one <==\n\nThe first.\n\n"+
		"==> @a/copy <==\n\nThe first.\n\n==> @a/score <==\n\nOne all.\n\n")
	wantText(t, notes, "/lost: missing: HTTP 404", "/private: disallowed", "read for its links only")
	p.wantAsked("@a/moved", "@a/two", "@a/lost", "@a/one", "@a/copy", "@a/away", "@a/score", "@a/index.xml")
}

func TestGetTakesASourcesRulesButNotItsLimits(t *testing.T) {
	p := newProject(t)
	p.write("weft.yaml", `sources: {jobs: {delay: 0, max_pages: 1, exclude: [list], keep: false, check_links: true,
  pages: [{match: cook, keep: false, content: {remove: [.apply]}}]}}`)
	p.serve("@a/list", 200, `<p>Two <a href="/pilot">jobs</a>.`)
	p.serve("@a/cook", 200, `<p>A cook.<p class="apply">Apply now.`)
	out, _ := p.weft(0, "get @a/list @a/cook --source jobs --format text")
	wantText(t, out, "Two jobs.", "A cook.", "!Apply")
	p.wantAsked("@a/list", "@a/cook")
}

func TestGetLeavesNoFolder(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>Hello.") }))
	defer site.Close()
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Chdir(temporary)
	wantEqual(t, "the page", weftOutput(t, "get", site.URL, "--delay", "0"), "Hello.\n")
	left, err := os.ReadDir(temporary)
	if err != nil || len(left) > 0 {
		t.Errorf("get has left %v, %v", left, err)
	}
}
