package main

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/graph"
)

func (p *project) links(status int, flags string) []graph.Link {
	p.t.Helper()
	out, _ := p.weft(status, "links --json "+flags)
	return decodeLines[graph.Link](p.t, out)
}

func (p *project) ranks() (ranks map[string]float64) {
	p.t.Helper()
	out, _ := p.weft(0, "links --rank --json")
	ranks = map[string]float64{}
	for _, page := range decodeLines[graph.Ranked](p.t, out) {
		ranks[page.URL] = math.Round(page.Rank*1e6) / 1e6
	}
	return ranks
}

func TestLinksHaveTheirTextsAndTargets(t *testing.T) {
	p := newProject(t)
	p.serve("@a/robots.txt", 200, "User-agent: *\nDisallow: /private")
	p.serve("@a/", 200, `<title>Home</title><a href="#top">Top</a>
		<a href="/one"><img src="i.png"></a> <a href="/one#part">The <b>first</b><br>page</a> <a href="/one?gclsrc=x">Ad</a>
		<a href="/copy"><img alt="A copy"></a> <a href="/old" aria-label="Moved"></a> <a href="/private">Staff</a>
		<a href="/paid" rel="nofollow">Paid</a> <a href="/fares.zip">Fares</a> <a href="@b/">Friend</a>
		<a href="mailto:a@example.org">Write</a>`)
	p.page("@a/one", "The first page.", "lost")
	p.page("@a/copy", "The first page.", "lost")
	p.serve("@a/old", 301, "", "Location", "/one")
	p.weft(0, "crawl @a/ --delay 0")
	p.requests()

	out, notes := p.weft(0, "links")
	wantEqual(t, "links", out, `@a/ -> @a/one "The first page" ok 200
@a/ -> @a/copy "A copy" duplicate 200
@a/ -> @a/old "Moved" redirect 301 to @a/one ok 200
@a/ -> @a/private "Staff" disallowed (robots.txt: Disallow: /private)
@a/ -> @a/fares.zip "Fares" refused (extension)
@a/ -> @b/ "Friend" refused (scope)
@a/ -> @a/paid "Paid" refused (nofollow)
@a/copy -> @a/lost "More" missing 404
@a/one -> @a/lost "More" missing 404
`)
	wantText(t, notes, "9 links on 3 pages: 2 broken. Not checked: 1 disallowed, 1 extension, 1 nofollow, 1 scope.",
		"--check-links")
	out, _ = p.weft(0, "links --json")
	wantText(t, out, `{"from":"@a/","to":"@a/one","outcome":"ok","status":200,"text":"The first page"}`)
	p.wantAsked()
}

func TestBrokenLinksAreThoseThatAVisitorFindsDead(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "Home.", "/lost", "/gone", "/soft", "/bad", "/moved", "/loop", "/denied", "/other")
	p.page("@a/other", "Another page.", "/lost", "/")
	p.serve("@a/gone", 410, "")
	p.serve("@a/soft", 200, "<title>Page not found</title><h1>Page not found</h1>")
	p.serve("@a/bad", 400, "")
	p.serve("@a/moved", 301, "", "Location", "/lost")
	p.serve("@a/loop", 301, "", "Location", "/pool")
	p.serve("@a/pool", 301, "", "Location", "/loop")
	p.serve("@a/denied", 403, "")
	p.weft(3, "crawl @a/ --delay 0")

	out, notes := p.weft(3, "links --broken")
	wantEqual(t, "broken links", out, `@a/bad failed 400
    on @a/ "More"
@a/gone gone 410
    on @a/ "More"
@a/loop failed 301 (redirect_loop)
    on @a/ "More"
@a/lost missing 404
    on @a/ "More"
    on @a/other "More"
@a/moved redirect 301 to @a/lost missing 404
    on @a/ "More"
@a/soft missing 200 (soft_404)
    on @a/ "More"
`)
	wantText(t, notes, "7 broken. Not checked: 1 blocked.", "!--check-links")
	wantEqual(t, "lines of JSON", len(p.links(3, "--broken")), 7)
}

func TestBrokenLinksFollowTheLatestAnswers(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "Home.", "/one", "/two")
	p.page("@a/one", "One.", "/lost")
	p.page("@a/two", "Two.")
	p.weft(0, "crawl @a/ --delay 0 --max-pages 1")
	_, notes := p.weft(0, "links --broken")
	wantText(t, notes, "0 broken. Not checked: 2 pending.")

	p.weft(0, "crawl --max-pages 10")
	p.weft(3, "links --broken")
	p.page("@a/one", "One, mended.")
	p.weft(0, "recrawl --all")
	wantEqual(t, "links after the 304s", len(p.links(0, "")), 2)
	p.weft(0, "links --broken")

	// The export keeps the page's content, but a visitor gets the error.
	p.serve("@a/two", 400, "")
	p.weft(3, "recrawl --all")
	out, _ := p.weft(3, "links --broken")
	wantText(t, out, "@a/two failed 400")
}

func TestPagesThatAreNotKeptAreInTheGraph(t *testing.T) {
	p := newProject(t)
	p.write("weft.yaml", "sources: {default: {keep: false, pages: [{match: /job, keep: true}]}}")
	p.page("@a/", "A list.", "/job", "/lost")
	p.page("@a/job", "A job.", "/")
	p.weft(0, "crawl @a/ --delay 0")
	p.wantRows("", map[string]string{"@a/job": "ok"})
	out, _ := p.weft(0, "links")
	wantEqual(t, "links", out, `@a/ -> @a/job "More" ok 200
@a/ -> @a/lost "More" missing 404
@a/job -> @a/ "More" ok 200
`)
	wantEqual(t, "ranks", p.ranks(), map[string]float64{"@a/": 0.5, "@a/job": 0.5})
}

func TestCheckedLinksAreJudgedLikePages(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "Home.", "/fares.zip", "@b/friend", "@b/moved")
	p.page("@b/friend", "A friend.", "/beyond")
	p.serve("@b/moved", 302, "", "Location", "/lost")
	p.weft(0, "crawl @a/ --delay 0 --allow-private")
	_, notes := p.weft(0, "links --broken")
	wantText(t, notes, "Not checked: 1 extension, 2 scope.", "weft crawl --check-links")

	p.weft(0, "crawl --check-links")
	out, notes := p.weft(3, "links --broken")
	wantText(t, out, "@a/fares.zip missing 404", "@b/moved redirect 302 to @b/lost missing 404", "!friend")
	wantEqual(t, "notes", notes, "3 links on 1 page: 2 broken.\n")
}

func TestLinkTextCannotCommandATerminalOrCI(t *testing.T) {
	p := newProject(t)
	text := "x\n::error::a \x1b[2J\u202e ###[error]b ##vso[task.complete]"
	p.serve("@a/", 200, `<title>Home</title><a href="/lost">`+text+`</a>`)
	p.weft(0, "crawl @a/ --delay 0")
	for flags, status := range map[string]int{"": 0, "--broken": 3, "--json": 0} {
		out, _ := p.weft(status, "links "+flags)
		wantText(t, out, "x ::error::a", "!\x1b", "!##", "!\n::")
	}
	wantEqual(t, "text", p.links(0, "")[0].Text, "x ::error::a [2J\u202e ###[error]b ##vso[task.complete]")
}

func TestRanksFoldRedirectsAndDuplicates(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "Home.", "/", "/one", "/old", "/copy", "/leaf", "/lost", "@b/")
	one := `<title>One</title><p>One.<a href="/">Home</a> <a href="/copy">Copy</a> <a href="/leaf" rel=nofollow>Leaf</a>`
	p.serve("@a/one", 200, one)
	p.serve("@a/copy", 200, one)
	p.serve("@a/old", 301, "", "Location", "/copy")
	p.page("@a/leaf", "A leaf.")
	p.weft(0, "crawl @a/ --delay 0")
	// With one = leaf = x and home = 1 − 2x: x = 0.15/3 + 0.85 (home/2 + x/3), so x = 57/188.
	wantEqual(t, "ranks", p.ranks(), map[string]float64{"@a/": 0.393617, "@a/one": 0.303191, "@a/leaf": 0.303191})
	out, _ := p.weft(0, "links --rank")
	wantEqual(t, "ranks", out, "0.39361702 @a/\n0.30319149 @a/leaf\n0.30319149 @a/one\n")
	p.weft(2, "links --rank --broken")
}

func TestARecrawlWithABudgetPrefersHigherRanks(t *testing.T) {
	p := newProject(t)
	var list []string
	for i := range 6 {
		list = append(list, fmt.Sprint("/", i))
		p.page(fmt.Sprint("@a/", i), fmt.Sprint("Page ", i), "/deep")
	}
	p.page("@a/", "Home.", append(list, "/lost")...)
	p.page("@a/deep", "The page that all others name.", "/deeper")
	p.page("@a/deeper", "The only page that that one names.")
	p.weft(0, "crawl @a/ --delay 0")
	p.requests()
	p.weft(0, "recrawl --all --max-pages 3")
	for _, r := range p.requests() {
		wantText(t, r.URL.Path, "!deep")
	}
	p.weft(0, "links --rank")
	p.weft(0, "recrawl --all --max-pages 3")
	p.wantAsked("@a/", "@a/deep", "@a/deeper")
}

func TestLinksOfTheFirstFormat(t *testing.T) {
	p := openStored(t, 1)
	if links := p.links(0, ""); len(links) == 0 || links[0].Text == "" {
		t.Errorf("the links are %v", links)
	}
	_, notes := p.weft(0, "links --rank")
	wantText(t, notes, "Ranked 3 pages", "!the links of")
}

func TestLinksOfADamagedFolder(t *testing.T) {
	p := newProject(t)
	p.serve("@a/", http.StatusOK, "<title>Home</title><a href=/lost>Lost</a>")
	p.weft(0, "crawl @a/ --delay 0")
	packs, _ := filepath.Glob(filepath.Join(p.dir, "data/warc/*/*/*.gz")) // the pattern is valid
	for _, pack := range packs {
		data, err := os.ReadFile(pack)
		if err == nil {
			err = os.WriteFile(pack, []byte(strings.Repeat("x", len(data))), 0o600)
		}
		wantEqual(t, "error", err, nil)
	}
	_, notes := p.weft(1, "links --broken")
	wantText(t, notes, "weft repair")
}
