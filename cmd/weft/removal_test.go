package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDelete(t *testing.T) {
	p := newProject(t)
	p.serve("@a/", 200, "<!doctype html><p>Quartermasters whisper.", "Set-Cookie", "session=Xylophone; Max-Age=999")
	p.page("@b/", "The neighbour sells rope.")
	p.weft(0, "crawl @a/ --delay 0 --source old")
	p.weft(0, "crawl @b/ --delay 0")
	p.weft(2, "delete --yes")
	p.weft(2, "delete --yes --source other")
	_, refusal := p.weft(2, "delete --source old")
	wantText(t, refusal, "1 run, 1 URL", "--yes")
	preview, _ := p.weft(0, "delete --source old --dry-run --yes")
	wantText(t, preview, "To be deleted: source old")
	p.wantRows("--source old", map[string]string{"@a/": "ok"})

	p.weft(0, "delete --source old --yes")
	wantText(t, p.stored(), "!Quartermasters", "!@a/", "sells rope")
	p.weft(2, "export --source old")
	p.wantRows("", map[string]string{"@b/": "ok"})
	p.requests()
	p.weft(0, "crawl @a/ --delay 0 --source old --sitemaps=false")
	for _, r := range p.requests() {
		wantEqual(t, "the cookies of a new source", r.Header.Get("Cookie"), "")
	}
	p.wantRows("--source old --since 0", map[string]string{"@a/": "new"})
}

func TestPrune(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "Quartermasters whisper.", "same")
	p.page("@a/same", "Boats leave hourly.")
	p.weft(0, "crawl @a/ --delay 0 --assets")
	p.page("@a/", "Zebrafish juggle.", "same")
	p.weft(0, "recrawl --all")
	p.weft(2, "prune --yes")
	p.weft(2, "prune --older-than 0")
	preview, _ := p.weft(0, "prune --older-than 0 --dry-run")
	wantText(t, preview, "To be pruned in source default: 2 answers") // the page and robots.txt
	p.weft(0, "prune --older-than 1h --yes")
	wantText(t, p.stored(), "Quartermasters")

	p.weft(0, "prune --older-than 0 --yes")
	wantText(t, p.stored(), "!Quartermasters")
	p.wantRows("--since 1", map[string]string{"@a/": "changed"})
	p.weft(0, "changes --since 1")
	_, verdict := p.weft(0, "repair")
	wantText(t, verdict, "intact")
	p.weft(0, "reparse")
	wantText(t, p.export("")["@a/same"].Text, "hourly")
}

func TestRepair(t *testing.T) {
	p := newProject(t)
	p.hub("@a", 5)
	p.weft(0, "crawl @a/ --delay 0")
	packs, _ := filepath.Glob(filepath.Join(p.dir, "data/rows/*/*/*"))
	info, err := os.Stat(packs[0])
	if err != nil || os.Truncate(packs[0], info.Size()-1) != nil {
		t.Fatal("the pack could not be cut")
	}
	_, complaint := p.weft(1, "export")
	wantText(t, complaint, "weft repair --data")
	p.weft(3, "status --check")

	_, summary := p.weft(0, "repair")
	wantText(t, summary, "damaged or missing objects 1", "weft crawl --data")
	p.weft(0, "crawl")
	wantEqual(t, "rows", len(p.export("")), 6)
	p.weft(0, "status --check")
}

func TestReparseNamesRepair(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "Boats leave hourly.")
	p.weft(0, "crawl @a/ --delay 0")
	const pack = "data/warc/default/000001/00001.warc.gz"
	data, err := os.ReadFile(filepath.Join(p.dir, pack))
	if err != nil {
		t.Fatal(err)
	}
	data[len(data)-6] ^= 1
	p.write(pack, string(data))
	_, complaint := p.weft(1, "reparse")
	wantText(t, complaint, "weft repair --data")
	p.weft(0, "repair")
	p.weft(0, "crawl")
	p.weft(0, "reparse")
	p.wantRows("", map[string]string{"@a/": "ok"})
}
