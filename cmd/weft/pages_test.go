package main

import "testing"

const softNotFound = "<title>Page not found</title><h1>Page not found</h1><p>Sorry, there is nothing here."

func TestASoft404IsMissingAndMayBeAnOutage(t *testing.T) {
	p := newProject(t)
	paths := []string{"@a/", "@a/fares", "@a/piers", "@a/boats"}
	p.page("@a/", "The harbour.", "fares", "piers", "boats")
	for _, path := range paths[1:] {
		p.page(path, "All about "+path[3:]+".")
	}
	p.weft(0, "crawl @a/ --delay 0")

	p.serve("@a/boats", 200, softNotFound)
	p.weft(0, "recrawl --all")
	p.wantRows("--since 1", map[string]string{"@a/boats": "gone"})
	explanation, _ := p.weft(0, "why @a/boats")
	wantText(t, explanation, "missing", "soft 404")

	for _, path := range paths {
		p.serve(path, 200, softNotFound)
	}
	p.weft(3, "recrawl --all")
	p.wantRows("", map[string]string{"@a/": "ok", "@a/fares": "ok", "@a/piers": "ok"})
}

func TestASiteThatSaysNoindexEverywhereIsNotEmptyInSilence(t *testing.T) {
	p := newProject(t)
	p.serve("@a/", 200, `<html><meta name="robots" content="noindex"><p>The new site. <a href="fares">Fares</a>`)
	p.serve("@a/fares", 200, "<html><p>A day costs a pound.", "X-Robots-Tag", "noindex")
	_, summary := p.weft(0, "crawl @a/ --delay 0")
	wantText(t, summary, "Every page says noindex")
	rows, note := p.weft(0, "export")
	wantEqual(t, "the rows", rows, "")
	wantText(t, note, "2 pages", "--keep-noindex")
	p.wantRows("--keep-noindex", map[string]string{"@a/": "ok", "@a/fares": "ok"})
}
