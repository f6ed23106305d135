//go:build integration

package integration_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/store"
)

func TestPrunePurgeRepairAndDelete(t *testing.T) {
	t.Parallel()
	const source, host = "removal", "removal.localhost"
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/{$}", page("start", "edited", "members"))
		sites.Handle(host+"/edited", firstThen(page("first draft"), page("second draft")))
		sites.Handle(host+"/members", page("the treasurer"))
	})
	command := func(wantExit int, args ...string) string {
		t.Helper()
		return stack.weft(t, wantExit, append(args, "--source", source)...)
	}
	stored := func() string {
		var all []byte
		for _, folder := range []string{store.WARCPrefix, store.RowsPrefix} {
			for key, data := range stack.objects(t, folder+source+"/") {
				all = append(all, unpacked(t, key, data)...)
			}
		}
		return string(all)
	}
	stack.upload(t, source, w.url(host+"/"))
	stack.awaitEnd(t, source, 1, model.Complete)
	command(0, "recrawl", "--all")

	command(0, "prune", "--older-than", "0", "--yes")
	command(0, "deny", w.url(host+"/members"), "--purge")
	if text := stored(); strings.Contains(text, "first draft") || strings.Contains(text, "treasurer") || !strings.Contains(text, "second draft") {
		t.Errorf("after a prune and a purge, the bucket holds:\n%s", text)
	}
	changes := map[string]string{}
	for _, row := range jsonLines[query.Row](t, command(0, "export", "--since", "1")) {
		changes[row.URL] = row.Change
	}
	expectEqual(t, "changes", changes, map[string]string{
		w.url(host + "/edited"): query.Changed, w.url(host + "/members"): query.Gone,
	})

	for key := range stack.objects(t, store.RowsPrefix+source+"/000002/") {
		stack.put(t, key, "damaged")
	}
	command(1, "export")
	command(0, "repair")
	command(0, "crawl")
	if text := command(0, "export"); strings.Count(text, "\n") != 2 || !strings.Contains(text, "second draft") {
		t.Errorf("after a repair and a crawl, the export is:\n%s", text)
	}

	command(0, "delete", "--yes")
	command(2, "export")
	expectEqual(t, "what a deleted source has in the bucket", stored(), "")
	seen, err := stack.store.Seen(t.Context(), source, w.url(host+"/"))
	must(t, err)
	uploads, err := stack.store.SeedsFiles(t.Context(), store.SeedsPrefix+source+".txt")
	must(t, err)
	if seen[0].Exists() || !uploads[0].Exists() {
		t.Errorf("the seed's record is %+v, and that which keeps its upload from starting again is %+v", seen[0], uploads[0])
	}
}
