package query

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// segment returns a segment of the open run that is named at the present time, as by a visit.
func (h *history) segment() *model.Segment {
	h.files++
	return &model.Segment{Run: h.Run.ID, ID: fmt.Sprintf("%011x%016x", h.Now.UnixMilli(), h.files)}
}

func (h *history) putIn(g *model.Segment, rows ...model.Row) {
	for i := range rows {
		rows[i].RunID, rows[i].FetchedAt = h.Run.ID, h.Now
	}
	h.must(h.Store.PutRows(h.Context(), g, rows))
}

// pager reads a run's results a page at a time, and keeps its cursor as text.
type pager struct {
	cursor []byte
	urls   []string
	ended  bool
}

func (p *pager) read(h *history, most int) {
	var at Cursor
	if p.cursor != nil {
		h.must(at.UnmarshalText(p.cursor))
	}
	next, ended, err := h.Tail(h.Context(), at, func(r Result) bool {
		if most--; most >= 0 {
			p.urls = append(p.urls, r.URL)
		}
		return most >= 0
	})
	h.must(err)
	p.cursor, p.ended = []byte(next.String()), ended
}

func TestEveryReaderOfATailGetsEachResultOnceAndInOneOrder(t *testing.T) {
	for seed := range uint64(6) {
		h, dice := newHistory(t), rand.New(rand.NewPCG(seed, 2))
		h.begin()
		late, pagers := h.segment(), make([]pager, 3)
		var open []*model.Segment
		var stored []string
		finish := func(g *model.Segment) {
			rows := make([]model.Row, 1+dice.IntN(3))
			for i := range rows {
				rows[i].URL, rows[i].Outcome = fmt.Sprint("/", len(stored)), model.Missing
				stored = append(stored, rows[i].URL)
			}
			h.putIn(g, rows...)
			h.commit(func(tx *store.Tx) { tx.CloseSegment(g) })
		}
		for range 60 {
			h.Now = h.Now.Add(time.Duration(dice.IntN(20)) * time.Second)
			g := h.segment()
			h.commit(func(tx *store.Tx) { tx.PutSegment(g) })
			for open = append(open, g); len(open) > dice.IntN(6); {
				i := dice.IntN(len(open))
				finish(open[i])
				open = slices.Delete(open, i, i+1)
			}
			pagers[dice.IntN(2)].read(h, dice.IntN(8))
		}
		if pagers[0].read(h, len(stored)); len(pagers[0].urls) != len(stored) || pagers[0].ended {
			t.Fatalf("seed %d: the open run gave %d of %d results", seed, len(pagers[0].urls), len(stored))
		}
		h.commit(func(tx *store.Tx) { tx.PutSegment(late) })
		finish(late)
		h.end()
		for i := range pagers {
			for !pagers[i].ended {
				pagers[i].read(h, 7)
			}
			if !slices.Equal(pagers[i].urls, pagers[0].urls) {
				t.Errorf("seed %d: two orders:\n%v\n%v", seed, pagers[0].urls, pagers[i].urls)
			}
		}
		if got := slices.Sorted(slices.Values(pagers[0].urls)); !slices.Equal(got, slices.Sorted(slices.Values(stored))) {
			t.Errorf("seed %d: got %v of %v", seed, got, stored)
		}
	}
}

// listCounter counts the objects that have been listed.
type listCounter struct {
	store.Bucket
	listed int
}

func (b *listCounter) List(ctx context.Context, prefix, after string, limit int) ([]store.Object, error) {
	objects, err := b.Bucket.List(ctx, prefix, after, limit)
	b.listed += len(objects)
	return objects, err
}

func TestAPollOfATailListsOnlyRecentFiles(t *testing.T) {
	h := newHistory(t)
	bucket := &listCounter{Bucket: h.bucket}
	h.Store = store.New(h.tables, bucket)
	h.begin()
	var p pager
	for i := range 2*filesPerArrival + 50 {
		h.Now = h.Now.Add(10 * time.Second)
		h.putIn(h.segment(), page(fmt.Sprint("/", i), model.Content{Text: "text"}))
	}
	p.read(h, 1000)
	bucket.listed = 0
	h.putIn(h.segment(), page("/new", model.Content{Text: "text"}))
	if p.read(h, 1000); len(p.urls) != h.files || bucket.listed > 10 {
		t.Errorf("got %d of %d results, and the last poll listed %d files", len(p.urls), h.files, bucket.listed)
	}
}

func TestATailGivesADuplicateItsContentOnceThatIsStored(t *testing.T) {
	h := newHistory(t)
	h.begin()
	first, second, original := h.segment(), h.segment(), page("/a", model.Content{Text: "the text"})
	h.commit(func(tx *store.Tx) {
		tx.PutOriginal("a", &model.Original{Digest: original.Digest, Rows: store.RowsKey(first), Run: 1}, 0)
	})
	duplicate := original
	duplicate.URL, duplicate.Content, duplicate.OptOuts = "/b", nil, []string{"noindex"}
	h.putIn(second, duplicate)
	var got []string
	take := func(r Result) bool {
		got = append(got, r.URL+" "+r.Text)
		return true
	}
	at, _, err := h.Tail(t.Context(), Cursor{}, take)
	h.must(err)
	h.putIn(first, original)
	_, _, err = h.Tail(t.Context(), at, take)
	if want := []string{"/b the text", "/a the text"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestATailRefusesAForeignCursor(t *testing.T) {
	h := newHistory(t)
	h.run(page("/a", model.Content{Text: "text"}))
	for _, text := range []string{"", "7", "0-0--1", "0-0-0x", "5-0-0", "0-9-0"} {
		var at Cursor
		err := at.UnmarshalText([]byte(text))
		if err == nil {
			_, _, err = h.Tail(t.Context(), at, func(Result) bool { return true })
		}
		if !errors.Is(err, ErrBadCursor) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
