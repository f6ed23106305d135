package query

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/neardup"
	"github.com/weftcrawl/weft/shared/store"
)

// history writes a source's rows, as the stages would.
type history struct {
	testing.TB
	tables store.Tables
	bucket store.Bucket
	Reader
	files int
}

func newHistory(t testing.TB) *history {
	folder, err := local.Open(t.TempDir(), local.Options{Create: true, Crawls: true, Volatile: true})
	h := &history{TB: t}
	h.must(err)
	t.Cleanup(func() { h.must(folder.Close()) })
	h.bucket, h.Store, h.Now = folder.Bucket, store.New(folder.Tables, folder.Bucket), time.Now().Add(-1000*time.Hour)
	h.tables = folder.Tables
	h.Run = &model.Run{ID: model.RunID{Source: "a"}, Versioned: model.Versioned{Version: 1}}
	return h
}

func (h *history) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *history) begin() {
	h.Run.ID.Number++
	h.Run.Ended, h.Now = time.Time{}, h.Now.Add(24*time.Hour)
}

func (h *history) end() { h.Run.Ended = h.Now }

// put stores a file of rows. As with segments, its name says nothing of when it came.
func (h *history) put(rows ...model.Row) {
	h.files++
	h.Now = h.Now.Add(time.Second)
	name := fmt.Sprintf("%04x", h.files*40503%65536)
	for i := range rows {
		if rows[i].RunID, rows[i].FetchedAt = h.Run.ID, h.Now; rows[i].Rule == model.RuleRemoved {
			name = "removed-" + name
		}
	}
	h.must(h.Store.PutRows(h.Context(), &model.Segment{Run: h.Run.ID, ID: name}, rows))
}

// run stores a whole run.
func (h *history) run(rows ...model.Row) {
	h.begin()
	h.put(rows...)
	h.end()
}

func prose(topic int) string {
	var text []byte
	for _, word := range rand.New(rand.NewPCG(uint64(topic), 0)).Perm(200) {
		text = append(strconv.AppendInt(text, int64(word), 10), ' ')
	}
	return string(text)
}

func page(url string, content model.Content) model.Row {
	row := model.Row{Link: model.Link{URL: url}, Result: model.Result{Outcome: model.OK, Status: 200},
		Fingerprint: neardup.Of(content.Text)}
	row.ContentHash, row.RowHash = content.Hashes(time.Time{})
	row.Digest, row.Identity = row.RowHash, content.Identity(url)
	row.Content, _ = store.Marshal(content)
	return row
}

// export returns rows by URL, without the fields that an index may have from an earlier fetch.
func (h *history) export(sel Selection) map[string]Row {
	h.Helper()
	rows := map[string]Row{}
	h.must(h.Export(h.Context(), sel, func(row Row) error {
		if _, twice := rows[row.URL]; twice {
			h.Errorf("%s is exported twice", row.URL)
		}
		row.FetchedAt, row.Digest = time.Time{}, ""
		rows[row.URL] = row
		return nil
	}))
	return rows
}

func (h *history) records(sel Selection) map[string]Record {
	records := map[string]Record{}
	h.must(h.Records(h.Context(), sel, func(r Record) error {
		records[cmp.Or(r.Key, fmt.Sprint(r.Fields))] = Record{Change: r.Change, Fields: r.Fields}
		return nil
	}))
	return records
}

func (h *history) wantChanges(sel Selection, since int, want map[string]string) {
	h.Helper()
	sel.Since = &since
	got := map[string]string{}
	for url, row := range h.export(sel) {
		got[url] = row.Change
	}
	if !maps.Equal(got, want) {
		h.Errorf("since run %d: got %v, want %v", since, got, want)
	}
}
