package control_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// expectDeleted looks through all keys, so it also finds a kind of item that Delete does not know.
func (w *world) expectDeleted(source string) {
	w.Helper()
	for _, table := range []store.Table{store.Frontier, store.Seen} {
		must(w.T, w.backend.Tables.Keys(w.Context(), table, []string{""}, func(keys []store.Key) error {
			items, err := w.backend.Tables.Get(w.Context(), keys)
			for _, item := range items {
				if strings.Contains("/"+item.Part+"/"+item.Sort+"/", "/"+source+"/") ||
					strings.Contains(string(item.Data), `"source":"`+source+`"`) {
					w.Errorf("item %v is left: %.200s", item.Key, item.Data)
				}
			}
			return err
		}))
	}
	objects, err := w.backend.Bucket.List(w.Context(), "", "", 1000)
	must(w.T, err)
	for _, o := range objects {
		if strings.Contains(o.Key, "/"+source+"/") {
			w.Errorf("object %s is left", o.Key)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(w.dir, "*", source)); len(left) > 0 {
		w.Errorf("%v are left", left)
	}
}

func TestDeleteCutShortAtEachWrite(t *testing.T) {
	t.Parallel()
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		w.crawl("a", model.Crawl)
		w.crawl("ab", model.Crawl)
		w.expectWhole("a")
		cut(func(f failing) error { return control.Delete(w.Context(), f.store(), "a", true) })
		must(w.T, control.Delete(w.Context(), w.store, "a", true))
		w.expectDeleted("a")
		w.expectWhole("ab")
	})
}

func TestDeleteOfACrawlCutShortAtEachWrite(t *testing.T) {
	t.Parallel()
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		cut(w.crawlThrough)
		if w.reader("a").Run.Open() {
			if err := control.Delete(w.Context(), w.store, "a", true); !errors.Is(err, control.ErrRunning) {
				w.Errorf("deleting a source that may be crawling gives %v", err)
			}
		}
		must(w.T, control.Delete(w.Context(), w.store, "a", false))
		w.expectDeleted("a")
		w.crawl("a", model.Crawl)
		w.expectWhole("a")
	})
}
