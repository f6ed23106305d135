package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// gate serves a page to those who have the cookie, and sends the others on a detour.
func (p *project) gate(url, cookie, detour string, links ...string) {
	p.page(url, "The text of "+strings.TrimPrefix(url, "@"), links...)
	page := p.pages[url]
	p.handle(url, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Cookie"), cookie) {
			page(w, r)
		} else {
			http.Redirect(w, r, p.expand(detour), http.StatusFound)
		}
	})
}

func (p *project) hop(url, to, cookie string) {
	p.serve(url, http.StatusFound, "", "Location", to, "Set-Cookie", cookie)
}

func TestDetourOfSeveralHopsOutsideTheScope(t *testing.T) {
	p := newProject(t)
	p.page("@a/news/", "The news.", "story", "private")
	p.gate("@a/news/story", "seen=1", "/check?back=%2Fnews%2Fstory")
	p.hop("@a/check?back=%2Fnews%2Fstory", "@www.a/grant", "")
	p.hop("@www.a/grant", "@a/done", "seen=1; Path=/; Domain=a.localhost")
	p.hop("@a/done", "/news/story", "")
	p.hop("@a/news/private", "/terms?from=private", "")
	p.page("@a/terms?from=private", "Outside the scope.")
	p.weft(0, "crawl @a/news/ --delay 0 --allow-private")
	p.wantRows("", map[string]string{"@a/news/": "ok", "@a/news/story": "ok"})
	p.wantAsked("@a/news/", "@a/news/story", "@a/news/story", "@a/check?back=%2Fnews%2Fstory", "@www.a/grant", "@a/done",
		"@a/news/private", "@a/terms?from=private")

	// What was only an errand becomes a page once the scope holds it.
	p.weft(0, "crawl @a/news/ --delay 0 --allow-private --scope host")
	wantEqual(t, "the errand's text", p.export("")["@a/terms?from=private"].Text, "Outside the scope.")
}

func TestPagesShareADetourAlsoInARecrawl(t *testing.T) {
	p := newProject(t)
	want := map[string]string{"@a/": "ok"}
	var links []string
	for i := range 60 {
		links = append(links, fmt.Sprint("@a/story/", i))
		want[links[i]] = "ok"
	}
	p.page("@a/", "The news.", links...)
	for i, command := range []string{"crawl @a/ --delay 0", "recrawl --all"} {
		cookie := fmt.Sprint("seen=", i)
		for _, url := range links {
			p.gate(url, cookie, "/welcome")
		}
		p.hop("@a/welcome", "/", cookie)
		p.weft(0, command)
		p.wantRows("", want)
	}
}

func TestASeedsDetourDoesNotWidenTheScope(t *testing.T) {
	p := newProject(t)
	p.gate("@a/docs/", "seen=1", "/welcome", "in", "/out")
	p.hop("@a/welcome", "/docs/", "seen=1")
	p.page("@a/docs/in", "Inside.")
	_, summary := p.weft(0, "crawl @a/docs/ --delay 0")
	wantText(t, summary, "2 ok", "1 redirect")
	p.wantAsked("@a/docs/", "@a/welcome", "@a/docs/", "@a/docs/in")
}

func TestATrueLoopIsReported(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "The start.", "ping")
	p.hop("@a/ping", "/pong", "")
	p.hop("@a/pong", "/ping", "")
	_, summary := p.weft(3, "crawl @a/ --delay 0")
	wantText(t, summary, "redirect loop")
	p.wantAsked("@a/", "@a/ping", "@a/pong", "@a/ping")
	p.wantRows("--all", map[string]string{"@a/": "ok", "@a/ping": "failed", "@a/pong": "redirect"})
}

func TestTheHeadersOfA304Count(t *testing.T) {
	p := newProject(t)
	answer := func(header ...string) {
		p.handle("@a/", func(w http.ResponseWriter, r *http.Request) {
			for i := 0; i < len(header); i += 2 {
				w.Header().Set(header[i], header[i+1])
			}
			if r.Header.Get("If-None-Match") != "" {
				w.WriteHeader(http.StatusNotModified)
			}
			fmt.Fprint(w, "<!doctype html><p>Boats leave hourly.")
		})
	}
	recrawl := func() (sent []string) {
		p.requests()
		p.weft(0, "recrawl --all")
		for _, r := range p.requests() {
			if r.URL.Path == "/" {
				sent = append(sent, r.Header.Get("If-None-Match")+" "+r.Header.Get("Cookie"))
			}
		}
		return sent
	}
	answer("ETag", "one")
	p.weft(0, "crawl @a/ --delay 0")
	answer("ETag", "two", "X-Robots-Tag", "noai", "Set-Cookie", "a=1")
	wantEqual(t, "requests", recrawl(), []string{"one "})
	answer()
	wantEqual(t, "requests", recrawl(), []string{"two a=1"})
	wantEqual(t, "opt-outs", p.export("")["@a/"].OptOuts, []string{"noai"})
	answer("X-Robots-Tag", "all")
	wantEqual(t, "requests", recrawl(), []string{"two a=1", " a=1"})
	wantEqual(t, "opt-outs", len(p.export("")["@a/"].OptOuts), 0)
}

func TestTheNextRunFinishesADetour(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "The news.", "story")
	p.gate("@a/story", "seen=1", "/welcome")
	p.hop("@a/welcome", "/", "seen=1")
	p.weft(0, "crawl @a/ --delay 0 --max-pages 2")
	p.weft(0, "crawl @a/ --delay 0")
	p.wantRows("", map[string]string{"@a/": "ok", "@a/story": "ok"})
}
