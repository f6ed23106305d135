package query

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

func (h *history) objects(prefix string) []store.Object {
	objects, err := h.bucket.List(h.Context(), prefix, "", 1000)
	h.must(err)
	return objects
}

// flipABit returns an object with one bit changed.
func (h *history) flipABit(key string) []byte {
	body, _, err := h.bucket.Open(h.Context(), key)
	h.must(err)
	data, err := io.ReadAll(body)
	h.must(errors.Join(err, body.Close()))
	data[20] ^= 4
	return data
}

func TestADamagedCatalogIsBuiltAgain(t *testing.T) {
	h := newHistory(t)
	h.run(page("/stays", model.Content{Text: "one"}), page("/dies", model.Content{Text: "two"}))
	h.run(model.Row{Link: model.Link{URL: "/dies"}, Result: model.Result{Outcome: model.Gone}})
	want := h.export(Selection{})
	for _, o := range h.objects(store.IndexPrefix) {
		data := h.flipABit(o.Key)
		h.must(errors.Join(h.bucket.Delete(h.Context(), []string{o.Key}), h.bucket.Put(h.Context(), o.Key, data)))
	}
	if diff := gocmp.Diff(want, h.export(Selection{})); diff != "" || len(want) != 1 {
		t.Errorf("the export differs:\n%s", diff)
	}
	// What earlier exports gave is no longer known.
	h.wantChanges(Selection{}, 2, map[string]string{"/stays": Changed, "/dies": Gone})
	h.run()
	h.wantChanges(Selection{}, 3, map[string]string{})
}

func TestADamagedFileCostsOnlyItsRows(t *testing.T) {
	for _, cataloged := range []bool{false, true} {
		h := newHistory(t)
		h.run(page("/lost", model.Content{Text: "one"}))
		h.run(page("/intact", model.Content{Text: "two"}))
		if cataloged {
			h.must(h.Update(t.Context()))
		}
		key := h.objects(store.RowsPrefix)[0].Key
		h.must(h.bucket.Replace(t.Context(), key, h.flipABit(key)))
		var urls []string
		err := h.Export(t.Context(), Selection{}, func(row Row) error {
			urls = append(urls, row.URL)
			return nil
		})
		if !errors.Is(err, store.ErrDamaged) || !strings.Contains(err.Error(), key) || !slices.Equal(urls, []string{"/intact"}) {
			t.Errorf("got %v and %v", urls, err)
		}
		// A file that is restored from a backup counts again.
		h.must(h.bucket.Replace(t.Context(), key, h.flipABit(key)))
		if rows := h.export(Selection{}); len(rows) != 2 {
			t.Errorf("the restored source has %v", rows)
		}
	}
}
