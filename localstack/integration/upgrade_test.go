//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/store"
)

// snapshot is what a stack of format 1 held.
type snapshot struct {
	Items []struct {
		store.Key
		Version int64
		Data    string
		Due     time.Time
	}
	Objects map[string][]byte
	// These are set in the middle of a crawl: the messages that wait, the run's proxy, and what the sites had answered.
	Messages []model.Message
	Proxy    string
	Answered []string
}

func readSnapshot(t *testing.T, file string) (d snapshot) {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	must(t, json.Unmarshal(data, &d))
	return d
}

// restore puts the snapshot into the stack. The items that are due go last, since a sweep acts on them at once.
func (d snapshot) restore(t *testing.T) {
	t.Helper()
	for key, data := range d.Objects {
		must(t, stack.Bucket.Put(t.Context(), key, data))
	}
	var puts, due []store.Write
	for _, item := range d.Items {
		put := store.Write{Item: store.Item{Key: item.Key, Version: item.Version, Data: []byte(item.Data), Due: item.Due}}
		switch {
		case item.Part == "format":
			// Before the stack's first sweep, the old format's item would keep the other tests from starting their runs.
		case item.Due.IsZero():
			puts = append(puts, put)
		default:
			due = append(due, put)
		}
	}
	// An item that all sources share, such as a host's, stays as the other tests have it.
	_, err := stack.Tables.PutEach(t.Context(), puts)
	must(t, err)
	must(t, stack.Tables.Transact(t.Context(), due))
	must(t, stack.Queue.Send(t.Context(), d.Messages))
}

// testdata/format-1.json holds what a stack of format 1 stored of a crawl and a recrawl, and must never be regenerated.
func TestAStackOfFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	const source, host = "released", "released.localhost"
	readSnapshot(t, "testdata/format-1.json").restore(t)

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

// testdata/format-1-mid-crawl.json holds a stack of format 1 with four host groups, and must never be regenerated. Two
// hosts are leased and two queued, batches wait, and segments are staged for parse, dedup and linkextract.
func TestACrawlOfFormat1GoesOn(t *testing.T) {
	t.Parallel()
	if os.Getenv("WEFT_TEST_PROXY") != "" {
		t.Skip("the stored URLs have no port, so the crawl needs the test's listener as its proxy")
	}
	const source, hosts, branches, storedDelay = "interrupted", 4, 10, 700 * time.Millisecond
	host := func(i int) string { return fmt.Sprintf("interrupted%d.localhost", i) }
	outcomes, once := map[string]model.Outcome{}, map[string]int{}
	w := newWeb(t, func(sites *http.ServeMux) {
		add := func(address, pattern string, links ...string) {
			sites.Handle(address+pattern, page(address, links...))
			outcomes["http://"+address], once[address] = model.OK, 1
		}
		for h := range hosts {
			var links []string
			for i := range branches {
				branch, leaf := strconv.Itoa(i), strconv.Itoa(branches+i)
				links = append(links, branch)
				add(host(h)+"/"+branch, "", leaf)
				add(host(h)+"/"+leaf, "")
			}
			add(host(h)+"/", "{$}", links...)
		}
	})
	stored := readSnapshot(t, "testdata/format-1-mid-crawl.json")
	for i, item := range stored.Items {
		stored.Items[i].Data = strings.ReplaceAll(item.Data, stored.Proxy, fmt.Sprint("http://127.0.0.1:", w.port))
	}
	stored.restore(t)
	run := stack.awaitEnd(t, source, 1, model.Complete)

	answered := stored.Answered
	for h := range hosts {
		w.stack.expectSpaced(t, host(h), storedDelay)
		for _, r := range w.stack.asked(host(h)) {
			answered = append(answered, r.host+r.path)
		}
	}
	times, exported := map[string]int{}, map[string]model.Outcome{}
	for _, address := range answered {
		// robots.txt is read again once its stored copy is a day old.
		if !strings.HasSuffix(address, "/robots.txt") && !strings.HasSuffix(address, "/sitemap.xml") {
			times[address]++
		}
	}
	for _, row := range jsonLines[query.Row](t, stack.weft(t, 0, "export", "--all", "--source", source)) {
		exported[row.URL] += row.Outcome
	}
	expectEqual(t, "requests before and after the update", times, once)
	expectEqual(t, "outcomes", exported, outcomes)
	expectEqual(t, "the count of good pages", run.Counts.Outcomes[model.OK], len(outcomes))
}

// withNonce gives a page other bytes, and the same content.
func withNonce(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page(w, r)
		fmt.Fprint(w, "<script>nonce = 7</script>")
	}
}
