package main

import (
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/weftcrawl/weft/shared/graph"
)

const rankedManual = "/usr/share/doc/postgresql-doc-15/html"

// manualLinks reads a folder of DocBook pages with none of weft's code, and returns the others that each links to.
func manualLinks(t *testing.T, files []string) map[string][]string {
	href := regexp.MustCompile(`<(?:a|link rel="(?:prev|next)")[^>]* href="([^"#/]+\.html)`)
	links := map[string][]string{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(file)
		links[name] = nil
		for _, match := range href.FindAllSubmatch(data, -1) {
			to := string(match[1])
			if to != name && slices.Contains(files, filepath.Join(rankedManual, to)) && !slices.Contains(links[name], to) {
				links[name] = append(links[name], to)
			}
		}
	}
	return links
}

// The ranks are the one solution of PageRank's equation, so it is enough that they satisfy it.
func TestRanksOfARealManual(t *testing.T) {
	files, _ := filepath.Glob(rankedManual + "/*.html") // the pattern is valid
	if len(files) == 0 || testing.Short() {
		t.Skip("it needs postgresql-doc-15, and a few seconds")
	}
	p := newProject(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, err := os.ReadFile(filepath.Join(rankedManual, filepath.Base(r.URL.Path))); err == nil {
			w.Header().Set("Content-Type", "text/html")
			_, _ = w.Write(page) // the crawl sees a failure
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	p.weft(0, "crawl "+server.URL+"/index.html --delay 0 --per-host 8")
	out, _ := p.weft(0, "links --rank --json")
	got, links := map[string]float64{}, manualLinks(t, files)
	for _, page := range decodeLines[graph.Ranked](t, out) {
		got[filepath.Base(page.URL)] = page.Rank
	}
	wantEqual(t, "pages", len(got), len(links))

	received, toAll := map[string]float64{}, 0.15
	for from, targets := range links {
		if len(targets) == 0 {
			toAll += 0.85 * got[from]
		}
		for _, to := range targets {
			received[to] += 0.85 * got[from] / float64(len(targets))
		}
	}
	for name, rank := range got {
		if want := received[name] + toAll/float64(len(links)); math.Abs(rank-want) > 1e-9 {
			t.Fatalf("%s has rank %v, want %v", name, rank, want)
		}
	}
}
