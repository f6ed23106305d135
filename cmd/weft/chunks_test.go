package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/weftcrawl/weft/shared/query"
)

const rulesPage = "<h1>Rules</h1><h2>Dogs</h2><p>Dogs travel free.</p><h2>Bicycles</h2><p>Bicycles cost %s.</p>"

func TestChunksInEachFormat(t *testing.T) {
	p := newProject(t)
	p.page("@a/", fmt.Sprintf(rulesPage, "one pound"))
	p.weft(0, "crawl @a/ --delay 0")
	out, _ := p.weft(0, "export --chunks")
	chunks := decodeLines[query.Chunk](t, out)
	wantEqual(t, "the number of chunks", len(chunks), 2)
	want := query.Chunk{ID: chunks[1].ID, URL: "@a/", Source: "default", Title: chunks[0].Title, Lang: "en",
		Headings: []string{"Rules", "Bicycles"}, Markdown: "## Bicycles\n\nBicycles cost one pound."}
	wantEqual(t, "the chunk", chunks[1], want)

	out, _ = p.weft(0, "export --chunks --format csv")
	wantText(t, out, "id,url,source,change,title,lang,headings,markdown\r\n", want.ID+",@a/,", `"[""Rules"",""Bicycles""]"`)

	type row struct {
		ID       string   `parquet:"id,optional"`
		Headings []string `parquet:"headings,list"`
	}
	file := filepath.Join(p.dir, "chunks.parquet")
	p.weft(0, "export --chunks --format parquet --out "+file)
	rows, err := parquet.ReadFile[row](file)
	wantEqual(t, "the error", err, nil)
	wantEqual(t, "the rows", rows, []row{{chunks[0].ID, chunks[0].Headings}, {want.ID, want.Headings}})

	for flags, complaint := range map[string]string{
		"--chunks --chunk-size 0": "at least 50", "--chunk-size 500": "only with --chunks", "--chunks --all": "neither --all",
		"--chunks --records": "nor --records", "--chunks --format wacz": "cannot hold chunks",
	} {
		_, stderr := p.weft(2, "export "+flags)
		wantText(t, stderr, complaint)
	}
}

// searchExample returns a function that runs examples/search.py, for which this test binary is weft.
func (p *project) searchExample() func(args ...string) string {
	if runtime.GOOS == "windows" || exec.Command("python3", "-c", "import sqlite3").Run() != nil {
		p.t.Skip("examples/search.py is not tested: it needs python3 with sqlite3, and a POSIX shell")
	}
	shim := p.write("weft", fmt.Sprintf(`#!/bin/sh
WEFT_TEST_ARGS=$(printf '%%s\n' "$@") exec '%s' -test.run '^TestProcess$'`, os.Args[0]))
	wantEqual(p.t, "the error", os.Chmod(shim, 0o700), nil)
	return func(args ...string) string {
		p.t.Helper()
		cmd := exec.Command("python3", "../../examples/search.py", "--index", filepath.Join(p.dir, "search.db"))
		cmd.Args, cmd.Env = append(cmd.Args, args...), append(os.Environ(), "PATH="+p.dir+":"+os.Getenv("PATH"))
		out, err := cmd.CombinedOutput()
		if err != nil {
			p.t.Fatalf("search.py %s: %v\n%s", strings.Join(args, " "), err, out)
		}
		return p.shorten(string(out))
	}
}

func TestTheSearchExample(t *testing.T) {
	p := newProject(t)
	search := p.searchExample()
	sync := func() string { return search("sync", "--data", filepath.Join(p.dir, "data")) }
	publish := func(fare string) { p.page("@a/", fmt.Sprintf(rulesPage, fare), "pier", "staff") }
	publish("one pound")
	p.page("@a/pier", "The pier is open.")
	p.page("@a/staff", "Quartermasters whisper.")
	p.weft(0, "crawl @a/ --delay 0")
	wantText(t, sync(), "Run 1: 4 stored, 0 dropped.")
	wantText(t, search("find", "bicycle", `"pound`), "Rules > Bicycles\n  @a/\n", "cost one «pound»", "!Dogs")

	publish("two pounds")
	p.serve("@a/pier", 410, "")
	p.weft(0, "recrawl --all")
	wantText(t, sync(), "Run 2: 1 stored, 2 dropped.")
	wantText(t, search("find", "pound"), "cost two «pounds»", "!one")
	wantEqual(t, "a gone page", search("find", "pier"), "")
	wantText(t, sync(), "Run 2: 0 stored, 0 dropped.")

	// Without the earlier text, a page's chunks are dropped by its URL.
	publish("three pounds")
	p.weft(0, "recrawl --all")
	p.weft(0, "prune --older-than 0 --yes")
	p.weft(0, "deny @a/staff --purge --yes")
	wantText(t, sync(), "Run 3: 2 stored, 3 dropped.")
	wantText(t, search("find", "pound"), "cost three «pounds»", "!two")
	wantEqual(t, "a purged page", search("find", "quartermasters"), "")
}
