package export

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = readFile(t, dir, name)
		}
		return err
	}))
	return files
}

func TestPagePathsAreStable(t *testing.T) {
	for url, want := range map[string]string{
		"https://a.example/":               "a.example/index.md",
		"https://a.example/a":              "a.example/a.md",
		"https://a.example/a/":             "a.example/a/index.md",
		"https://a.example/a.md":           "a.example/a.md.md",
		"https://a.example/a.md/b":         "a.example/a_md/b~61256c29dd093cd5.md",
		"https://a.example/a/index":        "a.example/a/index~5d6abb88496b239e.md",
		"https://a.example/A":              "a.example/a~3eff921bcd40aa72.md",
		"https://a.example/a?page=2":       "a.example/a_page_2~d8120546aaf0eb03.md",
		"https://a.example/caf%C3%A9":      "a.example/café~24b544241ac393ef.md",
		"https://a.example/.git/con.txt":   "a.example/_git/_con.txt~d0439ff9ba1b6ded.md",
		"https://a.example/..%2F..%2Fx":    "a.example/_._.._x~35460a55d303d574.md",
		"http://a.example:8080/docs/x.htm": "a.example+8080+http/docs/x.htm.md",
		"https://[::1]:8443/":              "___1_+8443/index~6a3d9800813d73e5.md",
	} {
		equal(t, url, filepath.ToSlash(pagePath(url)), want)
	}
}

func hostileURLs(n int) []string {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	urls := map[string]bool{}
	for len(urls) < n {
		url := pick("https://", "https://", "http://") + pick("a.example", "a.example", "a.md", "a.example:80", "a.example.", "a.example+80", "nul", "..", "[::1]", strings.Repeat("h", 250)) + "/"
		for range r.IntN(6) {
			url += pick("/", "/", "/", "a", "A", "%61", ".md", ".MD", "_md", "index", "..", ".", "%2e%2e", "%2F", `\`, "%5C", "%00", "%1b", "%", "?", "~", "_", "-",
				"con", "COM1", "lpt%C2%B9", "%20", ":", "*", "%C3%A9", "e%CC%81", "%E2%84%AA", "k", "%E2%80%AE", "é", "\xff", strings.Repeat("x", 63), strings.Repeat("%E6%97%A5", 99))
		}
		urls[url] = true
	}
	return slices.Sorted(maps.Keys(urls))
}

func TestNoURLEscapesOrCollides(t *testing.T) {
	unsafe := regexp.MustCompile(`^$|^[.-]|[. ]$|[<>:"|?*\\\pC\pZ]|^(con|prn|aux|nul|(com|lpt)[0-9¹²³])(\.|$)`)
	owners := map[string]string{}
	for _, url := range hostileURLs(20_000) {
		path := pagePath(url)
		names := strings.Split(norm.NFD.String(cases.Fold().String(filepath.ToSlash(path))), "/")
		if !filepath.IsLocal(path) || len(path) > 200 || len(names) < 2 || slices.ContainsFunc(names, unsafe.MatchString) {
			t.Fatalf("%q gives %q", url, path)
		}
		for i := range names {
			key, owner := strings.Join(names[:i+1], "/"), "a folder"
			if i == len(names)-1 {
				owner = url
			}
			if other, taken := owners[key]; taken && other != owner {
				t.Fatalf("%q is the place of %q and of %q", key, owner, other)
			}
			owners[key] = owner
		}
	}
}

func TestHostileURLsEachGetAFileInside(t *testing.T) {
	var rows []query.Row
	for _, url := range hostileURLs(300) {
		rows = append(rows, page(url, "text"))
	}
	dir := t.TempDir()
	must(t, Write("markdown", filepath.Join(dir, "a", "b", "tree"), nil, rowsOf(rows...)))
	equal(t, "files in the tree and in all", []int{len(filesIn(t, filepath.Join(dir, "a", "b", "tree"))), len(filesIn(t, dir))}, []int{300, 300})
}

func TestTextStaysInsideFrontMatter(t *testing.T) {
	for _, row := range hostileRows() {
		dir := t.TempDir()
		row.Fields[row.Title] = "a key"
		must(t, Write("markdown", dir, nil, rowsOf(row)))
		text := readFile(t, dir, pagePath(row.URL))
		expectInert(t, text)
		var got map[string]any
		must(t, yaml.Unmarshal([]byte(strings.SplitN(text, "---", 3)[1]), &got))
		equal(t, "front matter", got, map[string]any{
			"url": row.URL, "source": "news", "run": 1, "depth": 0, "outcome": "ok", "status": 200,
			"fetched_at": "2026-03-04T12:00:00.25Z", "title": row.Title, "fields": row.Fields,
		})
	}
}

func TestATreeIsKeptUpToDate(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("mine"), 0o600))
	must(t, Write("markdown", dir, nil, rowsOf(page("https://a.example/", "Old"), page("https://a.example/deep/er/x", "X"))))
	changed := page("https://a.example/", "New")
	changed.Change = "changed"
	must(t, Write("markdown", dir, nil, rowsOf(changed,
		query.Row{URL: "https://a.example/deep/er/x", Change: "gone"},
		query.Row{URL: "https://a.example/never/written", Change: "gone"},
		query.Row{URL: "https://a.example/moved", Outcome: model.Pending})))
	equal(t, "files", filesIn(t, dir), map[string]string{"notes.txt": "mine", "a.example/index.md": `---
url: "https://a.example/"
source: "news"
run: 1
depth: 0
outcome: "ok"
status: 200
fetched_at: "2026-03-04T12:00:00.25Z"
title: "New"
fields: {"author":"New"}
---

New
`})
	if _, err := os.Stat(filepath.Join(dir, "a.example", "deep")); err == nil {
		t.Error("an empty folder is left")
	}
}

func TestLinksOutOfTheTreeAreNotFollowed(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "x.md"), []byte("mine"), 0o600))
	must(t, os.Mkdir(filepath.Join(dir, "a.example"), 0o700))
	must(t, os.Symlink(outside, filepath.Join(dir, "a.example", "out")))
	must(t, os.Symlink(filepath.Join(outside, "x.md"), filepath.Join(dir, "a.example", "x.md")))
	for _, row := range []query.Row{page("https://a.example/out/x", "theirs"), {URL: "https://a.example/out/x", Change: "gone"}} {
		if err := Write("markdown", dir, nil, rowsOf(row)); err == nil || !strings.Contains(err.Error(), row.URL) {
			t.Errorf("through a linked folder: %v", err)
		}
	}
	must(t, Write("markdown", dir, nil, rowsOf(page("https://a.example/x", "theirs"))))
	equal(t, "outside", filesIn(t, outside), map[string]string{"x.md": "mine"})
}
