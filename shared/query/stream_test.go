package query

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

var errPipe = errors.New("the pipe is closed")

// subscriber is an index that applies a stream of rows or of records.
type subscriber struct {
	*history
	*Stream
	ofRecords bool
	rows      map[string]Row
	found     map[string]Record
	// lines has the change and the name of each line, and room is how many more the pipe takes, or negative for any.
	lines []string
	room  int
}

func (h *history) subscribe(ofRecords bool) *subscriber {
	return &subscriber{history: h, ofRecords: ofRecords, rows: map[string]Row{}, found: map[string]Record{}}
}

func (s *subscriber) take(change, name string) error {
	if s.room == 0 {
		return errPipe
	}
	s.room, s.lines = s.room-1, append(s.lines, change+" "+name)
	return nil
}

func (s *subscriber) takeRow(row Row) error {
	if err := s.take(row.Change, row.URL); err != nil {
		return err
	}
	if delete(s.rows, row.URL); row.Change != Gone {
		s.rows[row.URL] = withoutFetch(row)
	}
	return nil
}

func withoutFetch(row Row) Row {
	row.Change, row.FetchedAt, row.Digest = "", Row{}.FetchedAt, ""
	return row
}

func (s *subscriber) takeRecord(r Record) error {
	id := cmp.Or(r.Key, fmt.Sprint(r.Fields))
	if err := s.take(r.Change, id); err != nil {
		return err
	}
	if delete(s.found, id); r.Change != Gone {
		s.found[id] = Record{Fields: r.Fields}
	}
	return nil
}

func (s *subscriber) connect() {
	at, err := BeginStream(s.Context(), s.Store, s.Run.ID)
	s.must(err)
	sink := Sink{Row: s.takeRow}
	if s.ofRecords {
		sink = Sink{Record: s.takeRecord}
	}
	s.Stream, err = s.OpenStream(s.Context(), at, sink)
	s.must(err)
	s.room = -1
}

func (s *subscriber) poll() { s.must(s.Poll(s.Context(), s.Run)) }

func (s *subscriber) disconnect(delivered bool) { s.must(s.Close(s.Context(), delivered)) }

func (s *subscriber) finish() {
	s.Helper()
	s.poll()
	s.disconnect(true)
	diff := gocmp.Diff(s.export(Selection{}), s.rows)
	if s.ofRecords {
		diff = gocmp.Diff(s.records(Selection{}), s.found)
	}
	if diff != "" {
		s.Fatalf("after run %d the index differs (-export +index):\n%s", s.Run.ID.Number, diff)
	}
}

func (s *subscriber) wantLines(want ...string) {
	s.Helper()
	if !slices.Equal(s.lines, want) {
		s.Errorf("got %q, want %q", s.lines, want)
	}
	s.lines = nil
}

// mishap does one of the things that can happen between two rows files.
func (s *subscriber) mishap(dice *rand.Rand) {
	switch dice.IntN(12) {
	case 0: // the reader is slow
		return
	case 1, 2: // another command saves the catalog
		s.must(s.Update(s.Context()))
	case 3: // Ctrl-C
		s.poll()
		s.disconnect(dice.IntN(3) > 0)
		s.connect()
	case 4: // the pipe closes
		s.room = dice.IntN(3)
		if err := s.Poll(s.Context(), s.Run); !errors.Is(err, errPipe) {
			s.must(err)
		}
		s.disconnect(false)
		s.connect()
	case 5: // the process dies
		s.live.Close()
		s.held.Close()
		s.connect()
	case 6: // an hour passes
		s.saved = s.saved.Add(-saveEvery)
	}
	s.poll()
}

func TestAnIndexThatAppliesTheStreamEqualsTheExport(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h, dice, urls := newHistory(t), rand.New(rand.NewPCG(seed, 3)), 6+int(seed%12)
			s := h.subscribe(seed%3 == 0)
			for range 4 {
				h.begin()
				s.connect()
				for some := range slices.Chunk(dice.Perm(urls)[dice.IntN(urls/2):], 1+urls/6) {
					h.put(model.Map(some, func(at int) model.Row { return randomRow(dice, at, urls) })...)
					s.mishap(dice)
				}
				h.end()
				s.finish()
				if dice.IntN(3) == 0 {
					h.put(model.Row{Link: model.Link{URL: fmt.Sprint("/", dice.IntN(urls))},
						Result: model.Result{Outcome: model.Skipped, Rule: model.RuleRemoved}})
				}
			}
		})
	}
}

func TestAStreamGivesEachRowOnceAndSavesTheCatalogOnce(t *testing.T) {
	h := newHistory(t)
	s := h.subscribe(false)
	h.begin()
	s.connect()
	for i := range 5 {
		h.putIn(h.segment(), page(fmt.Sprint("/", i), model.Content{Text: prose(i)}))
		s.poll()
		s.poll()
		s.wantLines(fmt.Sprint("new /", i))
	}
	s.disconnect(true)
	record, err := h.Store.Catalog(t.Context(), "a")
	if err != nil || record.Version > 2 {
		t.Errorf("the catalog was saved %d times: %v", record.Version, err)
	}

	// The run goes on and ends with no stream, as on a stack after Ctrl-C.
	h.put(page("/missed", model.Content{Text: prose(9)}))
	h.end()
	h.begin()
	s.connect()
	h.put(page("/0", model.Content{Text: prose(0)}), page("/1", model.Content{Text: prose(11)}))
	h.end()
	s.finish()
	s.wantLines("new /missed", "changed /1")
	if left, err := h.Store.Bookmark(t.Context(), "a"); err != nil || *left != (store.Bookmark{}) {
		t.Errorf("a whole stream has left %+v: %v", left, err)
	}
}

func TestARecordThatMovesToAnotherPageIsNotStreamed(t *testing.T) {
	list := func(url string, keys ...string) model.Row {
		return page(url, model.Content{Text: fmt.Sprint(keys), Records: model.Map(keys, func(key string) model.Record {
			return model.Record{Key: key, Fields: map[string]any{"name": key}}
		})})
	}
	h := newHistory(t)
	h.run(list("/1", "c", "b"), list("/2", "a"))
	s := h.subscribe(true)
	h.begin()
	s.connect()
	h.put(list("/1", "d", "c"))
	s.poll()
	h.put(list("/2", "b"))
	s.poll()
	s.wantLines("new d")
	h.end()
	s.poll()
	s.disconnect(true)
	s.wantLines("gone a")
}
