//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/store"
)

// testdata/format-1.json holds what a stack of format 1 stored of a crawl and a recrawl, and must never be regenerated.
func TestAStackOfFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	const source, host = "released", "released.localhost"
	var stored struct {
		Items []struct {
			store.Key
			Version int64
			Data    string
		}
		Objects map[string][]byte
	}
	data, err := os.ReadFile("testdata/format-1.json")
	must(t, err)
	must(t, json.Unmarshal(data, &stored))
	for key, data := range stored.Objects {
		must(t, stack.Bucket.Put(t.Context(), key, data))
	}
	var puts []store.Write
	for _, item := range stored.Items {
		// Before the stack's first sweep, the old format's item would keep the other tests from starting their runs.
		if item.Part != "format" {
			puts = append(puts, store.Write{Item: store.Item{Key: item.Key, Version: item.Version, Data: []byte(item.Data)}})
		}
	}
	// An item that all sources share, such as a host's, stays as the other tests have it.
	_, err = stack.Tables.PutEach(t.Context(), puts)
	must(t, err)

	expect := func(want map[string]string, flags ...string) {
		t.Helper()
		got := map[string]string{}
		for _, row := range jsonLines[query.Row](t, stack.weft(t, 0, append([]string{"export", "--source", source}, flags...)...)) {
			got[strings.TrimPrefix(row.URL, "http://"+host)] = strings.TrimSpace(fmt.Sprintln(row.Change, row.Outcome,
				row.Status))
		}
		expectEqual(t, fmt.Sprint("export ", flags), got, want)
	}
	expect(map[string]string{"/": "ok 200", "/copy": "ok 200", "/same": "duplicate 200", "/edited": "ok 200",
		"/sold": "gone 410", "/late": "ok 200"}, "--all")
	expect(map[string]string{"/edited": "changed ok 200", "/sold": "gone gone 410"}, "--since", "1")

	if os.Getenv("WEFT_TEST_PROXY") != "" {
		t.Skip("the stored URLs have no port, so the recrawl needs the test's listener as its proxy")
	}
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/{$}", tagged(page("start", "same", "copy", "edited", "sold", "late")))
		sites.Handle(host+"/same", tagged(page("same")))
		sites.Handle(host+"/copy", tagged(page("same")))
		sites.Handle(host+"/edited", withNonce(page("second draft")))
		sites.Handle(host+"/sold", status(http.StatusGone))
		sites.Handle(host+"/late", page("later still"))
	})
	stack.weft(t, 0, "recrawl", "--all", "--source", source, "--proxy", fmt.Sprint("http://127.0.0.1:", w.port))
	changes := jsonLines[query.Change](t, stack.weft(t, 0, "changes", "--source", source, "--json"))
	if len(changes) != 1 || !strings.Contains(changes[0].Diff, "+This is the page called later still") {
		t.Errorf("only /late was edited, and the changes are %+v", changes)
	}
	expectEqual(t, "the count of changed pages", stack.record(t, source, 3).Counts.Changed, 1)
}

// withNonce gives a page other bytes, and the same content.
func withNonce(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page(w, r)
		fmt.Fprint(w, "<script>nonce = 7</script>")
	}
}
