package lsm

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) (*store.Store, store.Bucket) {
	folder, err := local.Open(t.TempDir(), local.Options{Create: true, Crawls: true, Volatile: true})
	must(t, err)
	t.Cleanup(func() { must(t, folder.Close()) })
	return store.New(folder.Tables, folder.Bucket), folder.Bucket
}

func open(t *testing.T, s *store.Store) (*DB, Map[string]) {
	record, err := s.Catalog(t.Context(), "a")
	must(t, err)
	db := Open(t.Context(), s, record)
	t.Cleanup(db.Close)
	return db, Named[string](db, "m")
}

func TestAMapKeepsWhatAGoMapDoes(t *testing.T) {
	s, _ := newStore(t)
	dice, want := rand.New(rand.NewPCG(1, 1)), map[string]string{}
	key := func() string { return fmt.Sprintf("%c\x00%d", 'a'+dice.IntN(3), dice.IntN(3000)) }
	for save := range 20 {
		db, m := open(t, s)
		for range []int{1, 2, maxTables + 3}[save%3] {
			for range dice.IntN(300) {
				if k := key(); dice.IntN(3) == 0 {
					m.Delete(k)
					delete(want, k)
				} else {
					want[k] = fmt.Sprintf("%x", dice.Perm(dice.IntN(100)))
					m.Set(k, want[k])
				}
			}
			db.Flush()
			if k := key(); m.Get(k) != want[k] {
				t.Fatalf("%q is %q, want %q", k, m.Get(k), want[k])
			}
		}
		var keys []string
		for _, prefix := range []string{"a", "b\x00", "c"} {
			for rest, value := range m.Scan(prefix) {
				if keys = append(keys, prefix+rest); value != want[prefix+rest] {
					t.Fatalf("%q is %q in a scan", prefix+rest, value)
				}
			}
		}
		if !slices.Equal(keys, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("the scans give %d keys, want %d in order", len(keys), len(want))
		}
		must(t, db.Save())
		if len(m.tables) > 4 {
			t.Errorf("%d tables are left unmerged", len(m.tables))
		}
	}
}

func TestALookUpFetchesLittleOfALargeMap(t *testing.T) {
	s, _ := newStore(t)
	db, m := open(t, s)
	noise, value := rand.NewChaCha8([32]byte{}), make([]byte, 1000)
	const n = (partSize + bufferSize) / 1000
	for i := range n {
		_, _ = noise.Read(value)
		m.Set(fmt.Sprintf("%06d", i), string(value))
	}
	if m.Get("000000") != "" {
		t.Error("a write was seen before the flush")
	}
	must(t, db.Save())

	db, m = open(t, s)
	if m.Get(fmt.Sprintf("%06d", n-1)) != string(value) {
		t.Fatalf("the last value is wrong (%v)", db.Err())
	}
	lacking := m.tables[0].lacking
	if fetched := len(slices.DeleteFunc(slices.Clone(lacking), func(b bool) bool { return b })); fetched > 3 ||
		len(lacking) <= partSize/fetchSize {
		t.Errorf("%d of %d blocks were fetched", fetched, len(lacking))
	}
}

func TestOnlyTheFirstOfTwoSavesCounts(t *testing.T) {
	s, _ := newStore(t)
	first, a := open(t, s)
	second, b := open(t, s)
	a.Set("k", "first")
	b.Set("k", "second")
	must(t, first.Save())
	if err := second.Save(); !errors.Is(err, store.ErrConflict) || b.Get("k") != "second" {
		t.Errorf("the second save gave %v, and left %q", err, b.Get("k"))
	}
	if _, m := open(t, s); m.Get("k") != "first" {
		t.Errorf("%q was saved", m.Get("k"))
	}
}

func TestATableOutlivesItsUseByADay(t *testing.T) {
	s, bucket := newStore(t)
	save := func(value string) *DB {
		db, m := open(t, s)
		m.Set("k", value)
		must(t, db.Save())
		return db
	}
	save("first")
	_, early := open(t, s)
	must(t, s.PutCatalogObject(t.Context(), "a", fmt.Sprint(time.Now().Add(-2*grace).Unix(), "-left-by-a-crash.0"), []byte("x")))
	save("second")
	if early.Get("k") != "first" {
		t.Errorf("a reader lost its table: %v", early.db.Err())
	}
	objects, err := bucket.List(t.Context(), store.IndexPrefix, "", 10)
	if must(t, err); len(objects) != 2 || strings.Contains(fmt.Sprint(objects), "crash") {
		t.Errorf("the bucket holds %v", objects)
	}
}
