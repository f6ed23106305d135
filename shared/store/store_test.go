package store_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

var run = model.RunID{Source: "a", Number: 1}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *store.Store {
	folder, err := local.Open(t.TempDir(), local.Options{Create: true, Volatile: true})
	must(t, err)
	t.Cleanup(func() { must(t, folder.Close()) })
	return store.New(folder.Tables, folder.Bucket)
}

func TestABatchKeepsWhatIsNotRead(t *testing.T) {
	s := open(t)
	var want []frontier.Entry
	for i := range 9 {
		want = append(want, frontier.Entry{Link: model.Link{
			URL: fmt.Sprintf(`http://a.example/%0100d?=]},{"entries":[`, i), Depth: 1,
		}, Tries: i})
	}
	batch := (&frontier.Host{Name: "a.example"}).Batches(run, 0, want)[0]
	// The batch is stored packed at first, and plain once it is small. Each round reads some entries, and uses all of them or fewer.
	for _, round := range [][2]int{{2, 1}, {3, 3}, {1, 0}, {4, 4}, {5, 1}, {1, 0}} {
		var tx store.Tx
		tx.PutBatch(batch)
		must(t, s.Commit(t.Context(), &tx))
		batches, err := s.Batches(t.Context(), run, "a.example", 0, 16, round[0])
		must(t, err)
		if len(batches) != min(len(want), 1) {
			t.Fatalf("%d entries are in %d batches", len(want), len(batches))
		} else if len(want) == 0 {
			break
		}
		batch = batches[0]
		whole := batch
		must(t, store.ReadEntries(&whole, frontier.MaxBatchURLs))
		if diff := cmp.Diff(want[:min(round[0], len(want))], batch.Entries) + cmp.Diff(want, whole.Entries); diff != "" {
			t.Fatalf("round %v: %s", round, diff)
		}
		batch.Entries, want = batch.Entries[round[1]:], want[round[1]:]
	}
}

func TestRowsOfAnySizeReadBack(t *testing.T) {
	s := open(t)
	for i, size := range []int{0, 10, 1 << 20} {
		content, err := store.Marshal(model.Content{Text: strings.Repeat("x\n", size)})
		must(t, err)
		want := []model.Row{
			{Format: model.Format, RunID: run, Link: model.Link{URL: "http://a.example/"}, Content: content},
			{Format: model.Format, RunID: run, Link: model.Link{URL: "http://a.example/none"}},
		}
		must(t, s.PutRows(t.Context(), &model.Segment{Run: run, ID: fmt.Sprint(i)}, want))
		files, err := s.RowFiles(t.Context(), run.Source)
		must(t, err)
		got, err := s.Rows(t.Context(), files[i])
		must(t, err)
		if !cmp.Equal(want, got,
			cmp.Comparer(func(a, b model.Row) bool { return a.Link == b.Link && bytes.Equal(a.Content, b.Content) })) {
			t.Errorf("rows with %d lines of text differ", size)
		}
	}
}

func TestPagesThatFormat1StagedKeepTheirFields(t *testing.T) {
	folder, err := local.Open(t.TempDir(), local.Options{Create: true, Volatile: true})
	must(t, err)
	defer folder.Close()
	type yield struct{ Type, Gist string }
	type page struct {
		Answer model.Result
		Print  []byte
		Yield  yield
	}
	var data bytes.Buffer
	encoder, result := gob.NewEncoder(&data), model.Result{Outcome: model.OK, Status: 200}
	must(t, encoder.Encode([]page{{result, []byte("print"), yield{"html", "hash"}}}))
	must(t, encoder.Encode([]int{0, 0, 0}))
	must(t, folder.Bucket.Put(t.Context(), "staged/a/g.parsed", data.Bytes()))

	got, err := store.New(folder.Tables, folder.Bucket).StagedPages(t.Context(), &model.Segment{Run: run, ID: "g"}, store.Parsed)
	must(t, err)
	want := []model.Page{{Result: result, Fingerprint: []byte("print"), Yield: model.Yield{Type: "html", ContentHash: "hash"}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
