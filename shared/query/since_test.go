package query

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// randomRow returns a row for one of a few URLs, which share bodies, nearly repeat each other, name each other as next
// pages or as canonical, and show the same records.
func randomRow(dice *rand.Rand, at, urls int) model.Row {
	url := func(i int) string { return fmt.Sprint("/", i%urls) }
	row := model.Row{Link: model.Link{URL: url(at)}}
	switch n := dice.IntN(20); {
	case n < 4:
		row.Outcome = []model.Outcome{model.Gone, model.Failed, model.Blocked, model.Missing}[n]
		return row
	case n == 4:
		row.Outcome, row.RedirectTo = model.Redirect, url(at+1)
		return row
	}
	topic, edition := at/2+dice.IntN(4)/3, dice.IntN(3)
	canonical := []string{"", url(2 * topic), url(2 * topic), url(0)}[dice.IntN(4)]
	row = page(url(at), model.Content{Text: fmt.Sprint(prose(topic), edition), Canonical: canonical,
		Lang: []string{"en", "en", "de"}[edition], Records: []model.Record{
			{Key: fmt.Sprint("job ", topic/2), Fields: map[string]any{"pay": edition}}, {Fields: map[string]any{"topic": topic}},
		}})
	if canonical != "" {
		row.Digest += fmt.Sprint(" with token ", dice.IntN(3))
	}
	if dice.IntN(5) == 0 {
		row.Content, row.Status = nil, 304
	}
	if dice.IntN(4) == 0 {
		row.Next = url(at + []int{1, dice.IntN(urls)}[dice.IntN(2)])
	}
	if dice.IntN(4) == 0 {
		row.OptOuts = [][]string{{"noindex"}, {"noindex"}, {"noai"}}[dice.IntN(3)]
	}
	return row
}

// index is what a user keeps by applying each export since the run of the one before.
type index struct {
	Selection
	run     int
	rows    map[string]Row
	records map[string]Record
}

func (x *index) follow(h *history) {
	h.Helper()
	since := x.Selection
	since.Since = &x.run
	for url, row := range h.export(since) {
		if delete(x.rows, url); row.Change != Gone {
			row.Change = ""
			x.rows[url] = row
		}
	}
	for id, record := range h.records(since) {
		if delete(x.records, id); record.Change != Gone {
			x.records[id] = Record{Fields: record.Fields}
		}
	}
	if diff := gocmp.Diff(h.export(x.Selection), x.rows) + gocmp.Diff(h.records(x.Selection), x.records); diff != "" {
		h.Fatalf("%+v, from run %d to %d: the index differs (-export +index):\n%s", x.Selection, x.run, h.Run.ID.Number, diff)
	}
	x.run = h.Run.ID.Number
}

func TestAnIndexThatFollowsSinceEqualsTheExport(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h, dice, urls := newHistory(t), rand.New(rand.NewPCG(seed, 1)), 4+int(seed)
			h.Expires, h.Run.Settings.Retention = seed%3 == 0, 60*time.Hour
			var indexes []*index
			for _, sel := range []Selection{{}, {Unique: true}, {HonorOptOuts: true}, {KeepNoindex: true}} {
				indexes = append(indexes, &index{sel, 0, map[string]Row{}, map[string]Record{}})
			}
			sometimes := func() {
				if dice.IntN(2) == 0 {
					indexes[dice.IntN(len(indexes))].follow(h)
				}
			}
			for range 6 {
				h.begin()
				for some := range slices.Chunk(dice.Perm(urls)[dice.IntN(urls/2):], 1+urls/3) {
					var rows []model.Row
					for _, at := range some {
						rows = append(rows, randomRow(dice, at, urls))
					}
					h.put(rows...)
					sometimes()
				}
				h.end()
				sometimes()
				if dice.IntN(3) == 0 {
					h.put(model.Row{Link: model.Link{URL: fmt.Sprint("/", dice.IntN(urls))},
						Result: model.Result{Outcome: model.Skipped, Rule: model.RuleRemoved}})
					sometimes()
				}
			}
			for _, x := range indexes {
				x.follow(h)
			}
			h.wantNoindexCounted()
			if !h.Expires {
				h.wantTheSameFromScratch()
			}
		})
	}
}

// wantTheSameFromScratch compares a catalog that grew in many steps with one that is built at once.
func (h *history) wantTheSameFromScratch() {
	all := func() map[string]Row {
		rows := h.export(Selection{All: true})
		for url, row := range rows {
			// These depend on the states that the pages were seen in.
			row.Run, row.NearDuplicateOf = 0, ""
			rows[url] = row
		}
		return rows
	}
	grown := all()
	record, err := h.Store.Catalog(h.Context(), "a")
	h.must(err)
	var tx store.Tx
	tx.PutCatalog(&store.CatalogRecord{Versioned: record.Versioned, Source: "a"})
	h.must(h.Store.Commit(h.Context(), &tx))
	h.must(h.Store.DeleteCatalogObjects(h.Context(), "a", func(string) bool { return true }))
	if diff := gocmp.Diff(all(), grown); diff != "" {
		h.Errorf("the catalogs differ (-built +grown):\n%s", diff)
	}
}

func TestAChangedTokenKeepsTheOriginal(t *testing.T) {
	h := newHistory(t)
	version := func(url, token string) model.Row { return page(url, model.Content{Text: prose(1) + token}) }
	h.run(version("/original", " one"))
	h.run(version("/copy", " two"))
	h.run(version("/original", " three"))
	h.wantChanges(Selection{Unique: true}, 2, map[string]string{"/original": Changed})
	if like := h.export(Selection{})["/copy"].NearDuplicateOf; like != "/original" {
		t.Errorf("the copy is like %q", like)
	}
	h.run(page("/original", model.Content{Text: prose(2)}))
	h.wantChanges(Selection{Unique: true}, 3, map[string]string{"/original": Changed, "/copy": New})
}

func TestSinceGivesOnlyTheRestOfAnOpenRun(t *testing.T) {
	h := newHistory(t)
	h.begin()
	h.put(page("/early", model.Content{Text: "early"}))
	h.export(Selection{})
	h.put(page("/late", model.Content{Text: "late"}))
	h.end()
	h.wantChanges(Selection{}, 1, map[string]string{"/late": New})
	h.run(page("/early", model.Content{Text: "early"}))
	h.wantChanges(Selection{}, 2, map[string]string{})
}

func TestOnlyRowsPastTheRetentionExpire(t *testing.T) {
	const day = 24 * time.Hour
	for retention, want := range map[time.Duration]map[string]string{2 * day: {"/old": Gone}, 36500 * day: {}} {
		h := newHistory(t)
		h.Expires, h.Run.Settings.Retention = true, retention
		h.run(page("/old", model.Content{Text: "old"}))
		h.run(page("/new", model.Content{Text: "new"}))
		h.export(Selection{})
		h.Now = h.Now.Add(day + time.Hour)
		h.wantChanges(Selection{}, 2, want)
	}
}
