package query

import (
	"maps"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// naming returns the row of a page with a canonical link, and with bytes that no other URL has.
func naming(url, canonical, text string) model.Row {
	row := page(url, model.Content{Text: text, Canonical: canonical})
	row.Digest += url
	return row
}

func noindex(row model.Row) model.Row {
	row.OptOuts = []string{"noindex"}
	return row
}

func (h *history) wantExported(sel Selection, want ...string) {
	h.Helper()
	if got := slices.Sorted(maps.Keys(h.export(sel))); !slices.Equal(got, want) {
		h.Errorf("%+v exports %q, want %q", sel, got, want)
	}
}

func (h *history) wantNoindexCounted() {
	h.Helper()
	told := 0
	without := h.export(Selection{OnNoindex: func(pages int) { told = pages }})
	if want := len(h.export(Selection{KeepNoindex: true})) - len(without); told != want {
		h.Errorf("the export says that it leaves out %d pages, but they are %d", told, want)
	}
}

func TestAPageLeavesAndReturnsWithNoindex(t *testing.T) {
	h := newHistory(t)
	fares := page("/fares", model.Content{Text: "fares", Records: []model.Record{{Key: "day ticket"}}})
	h.run(fares)
	h.run(noindex(fares))
	h.wantChanges(Selection{}, 1, map[string]string{"/fares": Gone})
	h.wantChanges(Selection{KeepNoindex: true}, 1, map[string]string{"/fares": Changed})
	h.wantExported(Selection{All: true}, "/fares")
	h.wantNoindexCounted()
	if out, kept := h.records(Selection{}), h.records(Selection{KeepNoindex: true}); len(out) != 0 || len(kept) != 1 {
		t.Errorf("the records are %v, and with KeepNoindex %v", out, kept)
	}
	h.run(fares)
	h.wantChanges(Selection{}, 2, map[string]string{"/fares": New})
}

func TestNoindexHidesNoOtherPage(t *testing.T) {
	h := newHistory(t)
	text := func(url, text string) model.Row { return page(url, model.Content{Text: text}) }
	first := text("/story", "the start")
	first.Next = "/story/2"
	h.run(noindex(text("/a", "same")), noindex(text("/b", prose(1))), noindex(text("/story/2", "the end")))
	h.run(text("/same-bytes", "same"), text("/alike", prose(1)+"more"), first)
	h.wantExported(Selection{Unique: true}, "/alike", "/same-bytes", "/story")
}

func TestWhichTwinIsExported(t *testing.T) {
	const home, oars = site + "/", site + "/oars/wooden"
	moved := model.Row{Link: model.Link{URL: oars}, Result: model.Result{Outcome: model.Redirect, RedirectTo: home}}
	titled := func(url, title string) model.Row {
		return page(url, model.Content{Title: title, Text: "a photo", Canonical: home})
	}
	for name, c := range map[string]struct {
		more []model.Row
		want []string
	}{
		"the canonical URL":            {[]model.Row{naming(oars, oars, "oars")}, []string{oars}},
		"it was never fetched":         {nil, []string{"/o"}},
		"it redirects":                 {[]model.Row{moved}, []string{"/o"}},
		"it redirects to a slash":      {[]model.Row{naming(oars+"/", oars, "oars")}, []string{oars + "/"}},
		"it has no canonical link":     {[]model.Row{naming(oars, "", "oars")}, []string{oars}},
		"it has another text":          {[]model.Row{naming(oars, oars, "all oars")}, []string{"/o", oars}},
		"another canonical link":       {[]model.Row{naming("/p", home, "oars")}, []string{"/o", "/p"}},
		"no text":                      {[]model.Row{naming("/p", oars, ""), naming("/q", oars, "")}, []string{"/o", "/p", "/q"}},
		"pages that all name the home": {[]model.Row{titled("/p", "Heron"), titled("/q", "Plover")}, []string{"/o", "/p", "/q"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory(t)
			h.run(append(c.more, naming("/o?from=menu", oars, "oars"), naming("/o", oars, "oars"))...)
			h.wantExported(Selection{}, c.want...)
		})
	}
}

func TestTwinsJoinAndDiverge(t *testing.T) {
	h := newHistory(t)
	h.run(naming("/o", "/oars", "oars"))
	h.run(naming("/oars", "/oars", "oars"))
	h.wantChanges(Selection{}, 1, map[string]string{"/o": Gone, "/oars": New})
	twin := h.export(Selection{All: true})["/o"]
	if twin.DuplicateOf != "/oars" || twin.Reason != "the same text and canonical link as /oars" {
		t.Errorf("the twin's row is %+v", twin)
	}
	h.run(naming("/o", "/oars", "paddles"))
	h.wantChanges(Selection{}, 2, map[string]string{"/o": New})
}

func TestUniqueKeepsTheArticleAndNotItsAlias(t *testing.T) {
	alias, article := naming("/Tide", "/Tides", "Redirected from Tide "+prose(1)), naming("/Tides", "/Tides", prose(1))
	for _, runs := range [][][]model.Row{{{alias, article}}, {{alias}, {article}}, {{article}, {alias}}} {
		h := newHistory(t)
		for _, rows := range runs {
			h.run(rows...)
		}
		h.wantExported(Selection{Unique: true}, "/Tides")
	}
}

func TestAnIndexOfFormatOneDropsItsNoindexPages(t *testing.T) {
	h := newHistory(t)
	h.begin()
	row := noindex(page("/search", model.Content{Text: "search", Records: []model.Record{{Key: "hit"}}}))
	row.Format, row.RunID, row.FetchedAt = 1, h.Run.ID, h.Now
	line, err := store.Marshal(row)
	h.must(err)
	encoder, err := zstd.NewWriter(nil)
	h.must(err)
	key := store.RowsKey(&model.Segment{Run: h.Run.ID, ID: "0"})
	h.must(h.bucket.Put(t.Context(), key, encoder.EncodeAll(append(line, '\n'), nil)))
	h.end()
	h.wantExported(Selection{})
	h.wantChanges(Selection{}, 1, map[string]string{"/search": Gone})
	h.wantEqual(map[string]Record{"hit": {Change: Gone}}, h.records(Selection{Since: new(1)}))
	h.run(page("/fares", model.Content{Text: "fares"}))
	h.wantChanges(Selection{}, 2, map[string]string{})
}

func TestASoft404ThatANewReleaseFindsIsNoChange(t *testing.T) {
	missing := func(url string, unedited bool) model.Row {
		return model.Row{Link: model.Link{URL: url}, Result: model.Result{Outcome: model.Missing}, Unedited: unedited}
	}
	h := newHistory(t)
	h.run(page("/never", model.Content{Text: "Not found"}), page("/deleted", model.Content{Text: "oars"}))
	h.run(missing("/never", true), missing("/deleted", false))
	h.run(missing("/never", false), missing("/deleted", true))
	var gone []string
	h.must(h.Changes(t.Context(), 1, func(c Change) error {
		gone = append(gone, c.URL)
		return nil
	}))
	if !slices.Equal(gone, []string{"/deleted"}) {
		t.Errorf("the changes are %q", gone)
	}
	h.wantChanges(Selection{}, 1, map[string]string{"/never": Gone, "/deleted": Gone})
}
