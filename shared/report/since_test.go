package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"weft/shared/crawl"
	"weft/shared/local"
	"weft/shared/neardup"
	"weft/shared/store"
)

// history writes a source's rows, as the stages would.
type history struct {
	*testing.T
	bucket store.Bucket
	Reader
	files int
}

func newHistory(t *testing.T) *history {
	folder, err := local.Open(t.TempDir(), local.Options{Create: true, Crawls: true, Volatile: true})
	h := &history{T: t}
	h.must(err)
	t.Cleanup(func() { h.must(folder.Close()) })
	h.bucket, h.Store, h.Now = folder.Bucket, store.New(folder.Tables, folder.Bucket), time.Now().Add(-1000*time.Hour)
	h.Reader.Run = &crawl.Run{ID: crawl.RunID{Source: "a"}, Versioned: crawl.Versioned{Version: 1}}
	return h
}

func (h *history) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *history) begin() {
	h.Reader.Run.ID.Number++
	h.Reader.Run.Ended, h.Now = time.Time{}, h.Now.Add(24*time.Hour)
}

func (h *history) end() { h.Reader.Run.Ended = h.Now }

// put stores a file of rows. As with segments, its name says nothing of when it came.
func (h *history) put(rows ...crawl.Row) {
	h.files++
	h.Now = h.Now.Add(time.Second)
	name := fmt.Sprintf("%02x", h.files*37%251)
	for i := range rows {
		if rows[i].RunID, rows[i].FetchedAt = h.Reader.Run.ID, h.Now; rows[i].Rule == crawl.RuleRemoved {
			name = "removed-" + name
		}
	}
	h.must(h.Store.PutRows(h.Context(), &crawl.Segment{Run: h.Reader.Run.ID, ID: name}, rows))
}

// run stores a whole run.
func (h *history) run(rows ...crawl.Row) {
	h.begin()
	h.put(rows...)
	h.end()
}

func prose(topic int) string {
	return fmt.Sprint(rand.New(rand.NewPCG(uint64(topic), 0)).Perm(200))
}

func page(url string, content crawl.Content) crawl.Row {
	row := crawl.Row{Link: crawl.Link{URL: url}, Answer: crawl.Answer{Outcome: crawl.OK, Status: 200}, Print: neardup.Fingerprint(content.Text)}
	row.Gist, row.Whole = content.Hashes(time.Time{})
	row.Digest = row.Whole
	row.Content, _ = store.MarshalContent(content)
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

// randomRow answers for one of a few URLs, which share bodies, nearly repeat each other, name each
// other as next pages, and show the same records.
func randomRow(dice *rand.Rand, at, urls int) crawl.Row {
	url := func(i int) string { return fmt.Sprint("/", i%urls) }
	row := crawl.Row{Link: crawl.Link{URL: url(at)}}
	switch n := dice.IntN(20); {
	case n < 4:
		row.Outcome = []crawl.Outcome{crawl.Gone, crawl.Failed, crawl.Blocked, crawl.Missing}[n]
		return row
	case n == 4:
		row.Outcome, row.RedirectTo = crawl.Redirect, url(at+1)
		return row
	}
	topic, edition := at/2+dice.IntN(4)/3, dice.IntN(3)
	row = page(url(at), crawl.Content{Text: fmt.Sprint(prose(topic), edition), Lang: []string{"en", "en", "de"}[edition], Records: []crawl.Record{
		{Key: fmt.Sprint("job ", topic/2), Fields: map[string]any{"pay": edition}}, {Fields: map[string]any{"topic": topic}},
	}})
	if dice.IntN(5) == 0 {
		row.Content, row.Status = nil, 304
	}
	if dice.IntN(4) == 0 {
		row.Next = url(at + []int{1, dice.IntN(urls)}[dice.IntN(2)])
	}
	if dice.IntN(6) == 0 {
		row.OptOuts = []string{"noindex"}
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
		h.Fatalf("%+v, from run %d to %d: the index differs (-export +index):\n%s", x.Selection, x.run, h.Reader.Run.ID.Number, diff)
	}
	x.run = h.Reader.Run.ID.Number
}

func TestAnIndexThatFollowsSinceEqualsTheExport(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h, dice, urls := newHistory(t), rand.New(rand.NewPCG(seed, 1)), 4+int(seed)
			h.Forgets, h.Reader.Run.Settings.Retention = seed%3 == 0, 60*time.Hour
			var indexes []*index
			for _, sel := range []Selection{{}, {Unique: true}, {HonorOptOuts: true}} {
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
					var rows []crawl.Row
					for _, at := range some {
						rows = append(rows, randomRow(dice, at, urls))
					}
					h.put(rows...)
					sometimes()
				}
				h.end()
				sometimes()
				if dice.IntN(3) == 0 {
					h.put(crawl.Row{Link: crawl.Link{URL: fmt.Sprint("/", dice.IntN(urls))}, Answer: crawl.Answer{Outcome: crawl.Skipped, Rule: crawl.RuleRemoved}})
					sometimes()
				}
			}
			for _, x := range indexes {
				x.follow(h)
			}
			if !h.Forgets {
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
	h.must(h.Store.DeleteCatalog(h.Context(), "a"))
	if diff := gocmp.Diff(all(), grown); diff != "" {
		h.Errorf("the catalogs differ (-built +grown):\n%s", diff)
	}
}

func TestAChangedTokenKeepsTheOriginal(t *testing.T) {
	h := newHistory(t)
	version := func(url, token string) crawl.Row { return page(url, crawl.Content{Text: prose(1) + token}) }
	h.run(version("/original", " one"))
	h.run(version("/copy", " two"))
	h.run(version("/original", " three"))
	h.wantChanges(Selection{Unique: true}, 2, map[string]string{"/original": Changed})
	if like := h.export(Selection{})["/copy"].NearDuplicateOf; like != "/original" {
		t.Errorf("the copy is like %q", like)
	}
	h.run(page("/original", crawl.Content{Text: prose(2)}))
	h.wantChanges(Selection{Unique: true}, 3, map[string]string{"/original": Changed, "/copy": New})
}

func TestSinceGivesOnlyTheRestOfAnOpenRun(t *testing.T) {
	h := newHistory(t)
	h.begin()
	h.put(page("/early", crawl.Content{Text: "early"}))
	h.export(Selection{})
	h.put(page("/late", crawl.Content{Text: "late"}))
	h.end()
	h.wantChanges(Selection{}, 1, map[string]string{"/late": New})
	h.run(page("/early", crawl.Content{Text: "early"}))
	h.wantChanges(Selection{}, 2, map[string]string{})
}

func (h *history) objects(prefix string) []store.Object {
	objects, err := h.bucket.List(h.Context(), prefix, "", 1000)
	h.must(err)
	return objects
}

func (h *history) flipABit(key string) (flipped []byte) {
	body, _, err := h.bucket.Open(h.Context(), key)
	h.must(err)
	data, err := io.ReadAll(body)
	h.must(errors.Join(err, body.Close()))
	data[20] ^= 4
	return data
}

func TestADamagedCatalogIsBuiltAgain(t *testing.T) {
	h := newHistory(t)
	h.run(page("/stays", crawl.Content{Text: "one"}), page("/dies", crawl.Content{Text: "two"}))
	h.run(crawl.Row{Link: crawl.Link{URL: "/dies"}, Answer: crawl.Answer{Outcome: crawl.Gone}})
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
		h.run(page("/lost", crawl.Content{Text: "one"}))
		h.run(page("/intact", crawl.Content{Text: "two"}))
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
