package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

// wantChanges checks the kind of each change that `weft changes` lists, and returns the diffs.
func (p *project) wantChanges(flags string, want map[string]string) (diffs map[string]string) {
	p.t.Helper()
	out, _ := p.weft(0, "changes --json "+flags)
	got, diffs := map[string]string{}, map[string]string{}
	for _, c := range decodeLines[query.Change](p.t, out) {
		got[c.URL], diffs[c.URL] = c.Change, c.Diff
	}
	wantEqual(p.t, "changes "+flags, got, want)
	return diffs
}

func TestPagesOfAnEarlierReleaseAreComparedAndUpdated(t *testing.T) {
	for format := 1; format <= model.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			p := openStored(t, format)
			p.weft(0, "recrawl --all") // ends the stored folder's interrupted run
			p.page(storedSite+storedSite+"/", "The town, in spring.", "bread", "copy", "lost", "late", "/tag/x")
			p.page(storedSite+storedSite+"/copy", "A loaf costs one pound.<script>nonce=7</script>")
			p.page(storedSite+storedSite+"/late", "Gone fishing.")
			_, summary := p.weft(0, "recrawl --all")
			wantText(t, summary, "0 new, 1 changed, 0 gone", "weft reparse", "that an earlier release extracted")
			p.wantChanges("", map[string]string{storedSite + "/late": "changed"})
			report, _ := p.weft(0, "status")
			wantText(t, report, "an earlier release", "weft reparse")

			_, summary = p.weft(0, "reparse")
			report, _ = p.weft(0, "status")
			wantText(t, summary+report, "!earlier release")
			p.wantChanges("", map[string]string{})
			diffs := p.wantChanges("--since 2", map[string]string{storedSite + "/late": "changed"})
			wantEqual(t, "diff", diffs[storedSite+"/late"], "@@ -1,2 +1,2 @@\n title: A page\n-Still here.\n+Gone fishing.\n")
		})
	}
}

// shop crawls two pages, and then gives the source a new field, each page a new nonce and one of them a new price.
func shop(t *testing.T) *project {
	p := newProject(t)
	serve := func(url, price string, nonce int) {
		p.serve(url, http.StatusOK, fmt.Sprintf(`<!doctype html><title>Shop</title><script>%d</script>
			<p>We sell %s for <b>%s</b>.</p>`, nonce, url[3:], price))
	}
	serve("@a/bread", "one pound", 1)
	serve("@a/milk", "one pound", 1)
	p.weft(0, "crawl @a/bread @a/milk --delay 0")
	p.write("weft.yaml", "defaults: {content: {fields: {price: b}}}")
	serve("@a/bread", "two pounds", 2)
	serve("@a/milk", "one pound", 2)
	return p
}

func TestNewRulesAreNotAChange(t *testing.T) {
	p := shop(t)
	_, summary := p.weft(0, "recrawl")
	wantText(t, summary, "0 new, 1 changed, 0 gone", "!reparse")
	diffs := p.wantChanges("", map[string]string{"@a/bread": "changed"})
	wantText(t, diffs["@a/bread"], `-price: "one pound"`, `+price: "two pounds"`)
	p.wantRows("--since 1", map[string]string{"@a/bread": "changed", "@a/milk": "changed"})

	p.weft(0, "prune --older-than 0 --yes")
	diffs = p.wantChanges("", map[string]string{"@a/bread": "changed"})
	wantText(t, diffs["@a/bread"], "no longer stored")
}

func TestWithoutTheEarlierResponseOtherBytesAreAChange(t *testing.T) {
	p := shop(t)
	if err := os.RemoveAll(filepath.Join(p.dir, "data", "warc")); err != nil {
		t.Fatal(err)
	}
	_, summary := p.weft(0, "recrawl")
	wantText(t, summary, "0 new, 2 changed, 0 gone")
	diffs := p.wantChanges("", map[string]string{"@a/bread": "changed", "@a/milk": "changed"})
	wantText(t, diffs["@a/milk"], "cannot be parsed again", `+price: "one pound"`)
}
