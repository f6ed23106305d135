package control_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
)

func (w *world) prune(before time.Time, dryRun bool) control.Pruned {
	w.Helper()
	result, err := control.Prune(w.Context(), w.store, "a", before, dryRun)
	must(w.T, err)
	must(w.T, w.store.Compact(w.Context()))
	return result
}

func TestPrune(t *testing.T) {
	w, began := newWorld(t), time.Now()
	indexes := w.crawlWithHistory()
	// The body of /copy is stored under the page that changes here.
	w.edits.Store("/members/twin", "Another text")
	w.crawl("a", model.RecrawlAll)
	if r := w.prune(began, false); r != (control.Pruned{}) {
		t.Errorf("a prune of nothing so old reports %+v", r)
	}
	planned := w.prune(time.Now(), true)
	if !strings.Contains(w.files("warc"), "Secret") {
		t.Error("a dry run has pruned")
	}
	// They are the old /members/a, and three of the four 404s.
	if r := w.prune(time.Now(), false); r != planned || r.Results != 4 || r.WARCBytes == 0 || r.ContentBytes == 0 {
		t.Errorf("the prune reports %+v, and its dry run %+v", r, planned)
	}
	if r := w.prune(time.Now(), false); r != (control.Pruned{}) || strings.Contains(w.files("warc")+w.files("rows"), "Secret") {
		t.Errorf("the old page is still there, or a second prune reports %+v", r)
	}
	if got := w.export("a"); got["/copy"] != model.OK {
		t.Errorf("the export has %v", got)
	}
	w.expectIntact()
	for i, index := range indexes {
		w.expectInStep(index, i+1)
	}

	// A body that comes back must be stored again.
	w.edits.Clear()
	w.crawl("a", model.RecrawlAll)
	w.expectWhole("a")
	w.expectIntact()
}

func TestPruneCutShortAtEachWrite(t *testing.T) {
	t.Parallel()
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		w.crawlWithHistory()
		cut(func(f failing) error {
			_, err := control.Prune(w.Context(), f.store(), "a", time.Now(), false)
			return err
		})
		w.expectWhole("a")
		w.prune(time.Now(), false)
		if text := w.files("warc"); strings.Contains(text, "Secret") || strings.Count(text, "Twice told") != 1 {
			w.Errorf("the WARC files hold:\n%s", text)
		}
		w.expectIntact()
	})
}

// The open run may have a fetch result on its way that is a revisit of an old body.
func TestPruneOfARecrawlCutShortAtEachWrite(t *testing.T) {
	t.Parallel()
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		w.crawlWithHistory()
		w.edits.Clear()
		cut(func(f failing) error {
			return w.step(f.backend(), w.seeds("a", model.RecrawlAll), func() bool {
				records, err := w.store.Seen(w.Context(), "a", w.site+"/members/a")
				return err != nil || (records[0].Run == 4 && !records[0].Waiting)
			})
		})
		w.prune(time.Now(), false)
		w.crawl("a", model.RecrawlAll)
		w.expectWhole("a")
		w.expectIntact()
	})
}
