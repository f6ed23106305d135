package simulation

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// earlierRelease gives every page another title and another text than extract.Parse does.
func earlierRelease(_ *process, b *stage.Backend) {
	b.Extractor = -1
	b.Parse = func(in extract.Input, o extract.Options) (*extract.Document, error) {
		doc, err := extract.Parse(in, o)
		if err == nil {
			doc.Title, doc.Text = doc.Title+" | The site", doc.Text+"\nYou are at "+in.URL
		}
		return doc, err
	}
}

// forgetLocations leaves the records of the bodies as format 1 has them.
func (w *world) forgetLocations() {
	ctx := w.t.Context()
	var digests []string
	for url := range w.web.pages {
		digests = model.Union(digests, []string{w.seen(url).Last.Digest})
	}
	originals, err := w.store.Originals(ctx, source, digests...)
	w.expect(err)
	var tx store.Tx
	for _, o := range originals {
		if o.Exists() {
			o.Rows = ""
			tx.PutOriginal(source, o, w.settings.Retention)
		}
	}
	s, err := w.store.Source(ctx, source)
	w.expect(err)
	s.Located = false
	tx.PutSource(s)
	w.expect(w.store.Commit(ctx, &tx))
}

func (w *world) reparse() {
	in, reader := w.newRound(), w.reader()
	in.Kind = model.Reparse
	in.Stored = func(yield func(model.Page) error) error { return reader.StoredPages(w.t.Context(), yield) }
	w.run(in)
}

// wantEdits checks the lines that `weft changes` shows as removed and added, by URL.
func (w *world) wantEdits(since int, want map[string]string) {
	w.t.Helper()
	got := map[string]string{}
	w.expect(w.reader().Changes(w.t.Context(), since, func(c query.Change) error {
		lines := slices.DeleteFunc(strings.Split(c.Diff, "\n"), func(line string) bool {
			return line == "" || line[0] == ' ' || line[0] == '@'
		})
		got[c.URL] = strings.Join(lines, " ")
		return nil
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		w.fatalf("the changes since run %d differ (-want +got):\n%s", since, diff)
	}
}

// upgradeSite has pages that give a 304, the same bytes, other bytes with the same content, and an edit.
type upgradeSite struct{ *web }

const editedPage = site + "/edited"

func newUpgradeSite() *web {
	w := upgradeSite{oneSite(2)()}
	w.link(site+"/", site+"/no-validators", page{status: http.StatusOK, text: "Always the same bytes."})
	w.link(site+"/", editedPage, page{text: "A loaf costs one pound."})
	for url := range w.withNonce(0) {
		w.link(site+"/", url, page{})
	}
	maps.Copy(w.pages, w.withNonce(0))
	return w.web
}

// withNonce returns pages that only the earlier release tells apart. As edits they would be an outage.
func (upgradeSite) withNonce(nonce int) map[string]page {
	pages := map[string]page{}
	for i := range 12 {
		pages[fmt.Sprint(site, "/nonce/", i)] = page{text: fmt.Sprintf("Closed today.<script>%d.%d</script>", i, nonce)}
	}
	return pages
}

func TestAnUpgradeIsNotAChange(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(4, 40)) {
		reparseFirst := seed%2 == 1
		onBothBackends(t, seed, someFaults(seed/2), newUpgradeSite, func(w *world) {
			x, none := &index{rows: map[string]query.Row{}}, map[string]string{}
			edit := map[string]string{editedPage: "-A loaf costs one pound. +A loaf costs two pounds."}
			w.tune = earlierRelease
			w.crawl()
			x.follow(w)
			w.forgetLocations()
			w.tune, w.stack = nil, nil
			if reparseFirst {
				w.reparse()
				w.wantEdits(1, none)
				x.follow(w)
			}

			time.Sleep(day)
			maps.Copy(w.web.pages, upgradeSite{}.withNonce(1))
			w.web.edit(editedPage, "A loaf costs two pounds.")
			w.web.pages[site+"/copy"] = w.web.pages[site+"/p/1"]
			in := w.newFullRound()
			in.Read, in.Edition = w.seeds(source, site+"/copy").Read, "2"
			w.run(in)
			run := w.lastRun()
			if c := run.Counts; c.Changed != 1 || c.Aside > 1 || run.Audit.Result != model.Success {
				w.fatalf("one page was edited, and the recrawl counts %+v, with %+v", c, run.Audit)
			}
			for url := range w.web.pages {
				if rate := w.seen(url).History.Rate(); (rate > 0) != (url == editedPage) {
					w.fatalf("%s is thought to change %v times a day", url, rate)
				}
			}
			// The front page and /p/1 gave a 304.
			if n := run.Outdated(extract.Version); (reparseFirst && n != 0) || (!reparseFirst && n != 2) {
				w.fatalf("%d pages are outdated", n)
			}
			w.wantEdits(run.ID.Number-1, edit)
			x.follow(w)

			w.reparse()
			w.wantEdits(run.ID.Number, none)
			w.wantEdits(1, edit)
			x.follow(w)
			for url, row := range x.rows {
				if row.Title != "A page" || w.lastRun().Outdated(extract.Version) != 0 {
					w.fatalf("after a reparse %s has the title %q, and the totals are %+v",
						url, row.Title, w.lastRun().SourceStats.Totals)
				}
			}
		})
	}
}
