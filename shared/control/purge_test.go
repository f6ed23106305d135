package control_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

const prefix = "127.0.0.1/members/"

func (w *world) target() control.Target { return control.Target{URL: w.site + "/members/"} }

func (w *world) purge() control.Result {
	must(w.T, control.Deny(w.Context(), stage.NewEnv(w.backend), prefix, false))
	result, err := control.Prefix(w.Context(), w.store, w.target(), false)
	must(w.T, err)
	return result
}

func (w *world) expectGone(gone bool) {
	w.Helper()
	for folder, texts := range map[string][]string{
		"warc": {"Secret", "Twice", w.site + "/members/"}, "rows": {"Secret", "Twice"}, "links": {"secret"},
	} {
		for _, text := range texts {
			if strings.Contains(w.files(folder), text) == gone {
				w.Errorf("%q under %s: gone is %t", text, folder, !gone)
			}
		}
	}
}

func (w *world) expectPurged(sources ...string) {
	w.Helper()
	w.expectGone(true)
	if !strings.Contains(w.files("links"), "/kept") {
		w.Error("a refused link of another page is gone")
	}
	for _, source := range sources {
		w.expect(source, map[string]model.Outcome{"/": model.OK, "/open": model.OK, "/copy": model.Pending})
		w.crawl(source, model.Crawl)
		w.expect(source, map[string]model.Outcome{"/": model.OK, "/open": model.OK, "/copy": model.OK})
	}
}

func TestPurge(t *testing.T) {
	w := newWorld(t)
	w.crawl("a", model.Crawl)
	w.crawl("a", model.RecrawlAll)
	w.crawl("b", model.Crawl)
	w.expectGone(false)
	if r := w.purge(); r.URLs != 8 || r.Waiting != 2 || r.Rows != 9 || r.Links == 0 || r.Open != nil {
		t.Errorf("the purge reports %+v", r)
	}
	if r := w.purge(); r.URLs+r.Waiting+r.Rows+r.Links != 0 {
		t.Errorf("a second purge reports %+v", r)
	}
	w.expectPurged("a", "b")
}

func TestPurgeCutShortAtEachWrite(t *testing.T) {
	t.Parallel()
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		w.crawl("a", model.Crawl)
		index := w.follow(map[string]string{}, nil)
		cut(func(f failing) error {
			_, err := control.Prefix(w.Context(), f.store(), w.target(), false)
			return err
		})
		w.purge()
		w.expectInStep(index, 1)
		w.expectPurged("a")
		w.expectInStep(index, 1)
	})
}

func TestPurgeOfRenderedPagesInAnOpenRun(t *testing.T) {
	w := newWorld(t)
	in := w.seeds("a", model.Crawl)
	in.Settings.Render = config.RenderAlways
	must(t, w.step(w.backend, in, w.hasRow("Secret")))
	if n := strings.Count(w.files("warc"), "Secret"); n != 2 {
		t.Fatalf("the page has %d records, want a plain and a rendered one", n)
	}
	if r := w.purge(); !slices.Equal(r.Open, []string{"a"}) || strings.Contains(w.files("warc")+w.files("rows"), "Secret") {
		t.Errorf("the purge reports %+v, or has left the page", r)
	}
}

// What a killed crawl has staged must not come back when it resumes, and must not cost the other pages anything.
func TestPurgeOfACrawlCutShortAtEachWrite(t *testing.T) {
	t.Parallel()
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		cut(w.crawlThrough)
		w.purge()
		staged, err := w.store.Objects(w.Context(), "a", store.StagedPrefix)
		must(w.T, err)
		for _, o := range staged {
			pages, err := w.store.ReadStaged(w.Context(), o.Key)
			must(w.T, err)
			for _, page := range pages {
				if strings.Contains(page.Link.URL, "/members/") && len(page.Record)+len(page.Content) > 0 {
					w.Errorf("%s still holds %s", o.Key, page.Link.URL)
				}
			}
		}
		w.crawl("a", model.Crawl)
		if strings.Contains(w.files("warc")+w.files("rows"), "Secret") {
			w.Error("the resumed crawl has stored a purged page")
		}
		must(w.T, control.Deny(w.Context(), stage.NewEnv(w.backend), prefix, true))
		w.crawl("a", model.Crawl, slices.Collect(maps.Keys(pages))...)
		w.expectWhole("a")
	})
}
