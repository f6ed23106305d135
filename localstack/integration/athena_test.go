//go:build integration

package integration_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

func TestAthenaQueryGivesTheURLsOfExport(t *testing.T) {
	t.Parallel()
	const source, host = "history", "history.localhost"
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/{$}", tagged(page("start", "a", "a-copy", "b", "b-copy", "saga", "barred", "broken", "sold")))
		sites.Handle(host+"/a", firstThen(page("a"), page("a, revised")))
		sites.Handle(host+"/a-copy", tagged(page("a")))
		sites.Handle(host+"/b", page("b"))
		sites.Handle(host+"/b-copy", page("b"))
		sites.Handle(host+"/saga", article("Winter", "The snow came.", "saga-2"))
		sites.Handle(host+"/saga-2", article("Winter, part 2", "The river froze.", ""))
		sites.Handle(host+"/barred", firstThen(page("open"), status(http.StatusForbidden)))
		sites.Handle(host+"/broken", firstThen(page("whole"), status(http.StatusInternalServerError)))
		sites.Handle(host+"/sold", firstThen(page("for sale"), status(http.StatusGone)))
	})
	expect := func(when string, paths ...string) {
		var want []string
		for _, path := range paths {
			want = append(want, w.url(host+path))
		}
		expectEqual(t, "weft export "+when, urlsOf(t, stack.weft(t, 0, "export", "--source", source)), want)
		expectEqual(t, "the query "+when, urlsOf(t, stack.savedQuery(t, source)), want)
	}
	stack.weft(t, 0, "crawl", w.url(host+"/"), "--source", source)
	expect("after the crawl", "/", "/a", "/b", "/barred", "/broken", "/saga", "/sold")

	stack.weft(t, someFailed, "recrawl", "--all", "--source", source)
	got := stack.record(t, source, 2).Counts.Outcomes
	expectEqual(t, "the recrawl's failed and blocked URLs", []int{got[model.Failed], got[model.Blocked]}, []int{1, 1})
	expect("after the recrawl", "/", "/a", "/a-copy", "/b", "/barred", "/broken", "/saga")
}

func urlsOf(t *testing.T, lines string) (urls []string) {
	t.Helper()
	for _, row := range jsonLines[struct{ URL string }](t, lines) {
		urls = append(urls, row.URL)
	}
	slices.Sort(urls)
	return urls
}

// savedQuery runs the deployed template's query in DuckDB, over a copy of a source's row files.
func (d *deployment) savedQuery(t *testing.T, source string) (lines string) {
	t.Helper()
	var template struct {
		Resources map[string]struct {
			Type       string
			Properties struct{ QueryString string }
		}
	}
	must(t, json.Unmarshal([]byte(deployedTemplate(t, d.Stack)), &template))
	view, err := os.ReadFile(filepath.Join(d.root, "infra/crawler/all_rows.duckdb.sql"))
	must(t, err)
	files := map[string][]byte{"query.sql": append([]byte("SET autoinstall_known_extensions = false;\n"), view...)}
	for _, r := range template.Resources {
		if r.Type == "AWS::Athena::NamedQuery" {
			files["query.sql"] = append(files["query.sql"], r.Properties.QueryString+";\n"...)
		}
	}
	maps.Copy(files, d.objects(t, store.RowsPrefix+source+"/"))
	beside := *d
	beside.workDir = t.TempDir()
	for name, data := range files {
		name = filepath.Join(beside.workDir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, data, 0o644))
	}
	lines, _ = beside.run(t, ".tools/duckdb/bin/duckdb", "-init", os.DevNull, "-bail", "-jsonlines", "-f", "query.sql")
	return lines
}
