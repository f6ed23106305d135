package control_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

func (w *world) repair() control.Repaired {
	w.Helper()
	result, err := control.Repair(w.Context(), w.store, "a")
	must(w.T, err)
	return result
}

func (w *world) expectIntact() {
	w.Helper()
	if r := w.repair(); r != (control.Repaired{}) {
		w.Errorf("a repair of intact data reports %+v", r)
	}
}

// damage changes the packs that match a pattern.
func (w *world) damage(pattern string, change func([]byte) []byte) {
	names, err := filepath.Glob(filepath.Join(w.dir, pattern))
	if must(w.T, err); len(names) == 0 {
		w.Fatalf("no pack matches %s", pattern)
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		must(w.T, err)
		if data = change(data); data == nil {
			must(w.T, os.Remove(name))
		} else {
			must(w.T, os.WriteFile(name, data, 0o600))
		}
	}
}

func cutInHalf(data []byte) []byte { return data[:len(data)/2] }

func TestRepairOfRandomDamage(t *testing.T) {
	t.Parallel()
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, dice := newWorld(t), rand.New(rand.NewPCG(seed, 0))
			indexes := w.crawlWithHistory()
			packs := []string{"warc/a/000001/*", "warc/a/000002/*", "rows/a/000001/*",
				"rows/a/000002/*", "rows/a/000003/*", "links/a/000001/*"}
			for _, i := range dice.Perm(len(packs))[:1+dice.IntN(3)] {
				w.damage(packs[i], func(data []byte) []byte {
					switch at := dice.IntN(len(data)); dice.IntN(4) {
					case 0:
						return nil
					case 1:
						return data[:at]
					default:
						data[at] ^= 1 << dice.IntN(8)
						return data
					}
				})
			}
			w.repair()
			w.expectIntact()
			w.expectInStep(indexes[2], 3)
			for _, folder := range []string{"warc", "rows", "links"} {
				w.files(folder) // other tools read every pack to its end
			}
			w.crawl("a", model.Crawl)
			w.expectWhole("a")
			w.expectInStep(indexes[2], 3)
			w.expectIntact()
		})
	}
}

func TestRepairKeepsPagesWhoseRowsAreIntact(t *testing.T) {
	w := newWorld(t)
	w.crawl("a", model.Crawl)
	records := func() (n int, err error) {
		err = w.store.EachWARC(t.Context(), "a", func(object io.Reader) error {
			zip, err := gzip.NewReader(object)
			if errors.Is(err, io.EOF) {
				return nil
			}
			must(t, err)
			text, err := io.ReadAll(zip)
			n += strings.Count(string(text), "WARC-Target-URI:")
			return err
		})
		return n, err
	}
	before, err := records()
	must(t, err)
	w.damage("warc/a/*/*", func(data []byte) []byte {
		data[len(data)-20] ^= 1
		return data
	})
	if n, err := records(); n != before-1 || !errors.Is(err, store.ErrDamaged) {
		t.Errorf("a reader gets %d of %d records and %v", n, before, err)
	}
	if source, _ := w.store.Source(t.Context(), "a"); source.Damage == "" {
		t.Error("the reader has not noted the damage")
	}
	if r := w.repair(); r.Objects != 1 || r.Pending == 0 || r.Lost != 0 || len(w.follow(map[string]string{}, nil)) != 4 {
		t.Errorf("the repair reports %+v, or has cost a page", r)
	}
	if n, err := records(); n != before-1 || err != nil {
		t.Errorf("after the repair a reader gets %d of %d records and %v", n, before, err)
	}
	if source, _ := w.store.Source(t.Context(), "a"); source.Damage != "" {
		t.Errorf("the note %q is still there", source.Damage)
	}
}

func TestRepairCutShortAtEachWrite(t *testing.T) {
	t.Parallel()
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		w.crawl("a", model.Crawl)
		w.damage("warc/a/*/*", cutInHalf)
		w.damage("rows/a/*/*", func(data []byte) []byte { return data[:len(data)-1] })
		cut(func(f failing) error {
			_, err := control.Repair(w.Context(), f.store(), "a")
			return err
		})
		w.repair()
		w.crawl("a", model.Crawl)
		w.expectWhole("a")
		w.expectIntact()
	})
}

// A crash is no damage, and damage to what it has left staged must not keep the run from ending.
func TestRepairOfACrawlCutShortAtEachWrite(t *testing.T) {
	t.Parallel()
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		cut(w.crawlThrough)
		w.expectIntact()
		staged, err := w.store.Objects(w.Context(), "a", store.StagedPrefix)
		must(w.T, err)
		for _, o := range staged {
			must(w.T, w.backend.Bucket.Replace(w.Context(), o.Key, []byte("damaged")))
		}
		if r := w.repair(); r.Objects != len(staged) {
			w.Errorf("the repair reports %+v for %d damaged objects", r, len(staged))
		}
		w.crawl("a", model.Crawl)
		w.expectWhole("a")
		w.expectIntact()
	})
}

func TestPurgeFindsRecordsWhoseRowsAreLost(t *testing.T) {
	w := newWorld(t)
	w.crawl("a", model.Crawl)
	w.damage("rows/a/*/*", func([]byte) []byte { return nil })
	if _, err := control.Prefix(t.Context(), w.store, w.target(), false); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("a purge of damaged data ends with %v", err)
	}
	w.repair()
	w.purge()
	if text := w.files("warc"); strings.Contains(text, "Secret") || !strings.Contains(text, "Welcome") {
		t.Errorf("the WARC files hold:\n%s", text)
	}
}
