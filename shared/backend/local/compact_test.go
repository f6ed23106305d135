package local

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftcrawl/weft/shared/store"
)

// tablesText returns Pebble's files as they are, and every value of every sstable, also the superseded ones.
func tablesText(t *testing.T, dir string) string {
	t.Helper()
	var text strings.Builder
	for name, data := range filesOf(t, dir, tablesDir) {
		text.WriteString(data)
		if filepath.Ext(name) != ".sst" {
			continue
		}
		file := vfs.NewMemFile([]byte(data))
		readable, err := sstable.NewSimpleReadable(file)
		must(t, err)
		options := pebbleOptions(dir)
		options.EnsureDefaults()
		reader, err := sstable.NewReader(t.Context(), readable, options.MakeReaderOptions())
		must(t, err)
		it, err := reader.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
		must(t, err)
		for kv := it.First(); kv != nil; kv = it.Next() {
			value, _, err := kv.Value(nil)
			must(t, err)
			text.Write(value)
		}
		must(t, errors.Join(it.Close(), reader.Close()))
	}
	return text.String()
}

func TestCompactErasesDeletedTextFromTheTables(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	held := opened(t, dir, toCrawl)
	client := opened(t, dir, Options{})
	// Enough for several logs and sstables.
	var keys []string
	for i := range 400 {
		keys = append(keys, fmt.Sprint("staged/s/", i))
		must(t, held.Bucket.Put(ctx, keys[i], []byte(strings.Repeat("a private text ", 3000))))
	}
	must(t, errors.Join(held.Bucket.Put(ctx, "staged/s/kept", []byte("a public text")), held.Bucket.Delete(ctx, keys)))
	must(t, held.Tables.Transact(ctx, create("x")))
	if !strings.Contains(strings.Join(slices.Collect(maps.Values(filesOf(t, dir, tablesDir))), ""), "a private text") {
		t.Fatal("the text was never in the tables")
	}
	must(t, client.Bucket.Compact(ctx))
	if text := tablesText(t, dir); strings.Contains(text, "private") || !strings.Contains(text, "a public text") {
		t.Error("the tables hold the deleted text, or lack the kept one")
	}
}

func TestCompactFreesTheSpaceOfPacks(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	putAndClose(t, dir, warcA, "first")
	putAndClose(t, dir, warcB, "second")
	putAndClose(t, dir, "warc/gone/000001/a.warc.gz", "third")
	f := opened(t, dir, Options{})
	must(t, f.Bucket.Delete(ctx, []string{warcA, "warc/gone/000001/a.warc.gz"}))
	must(t, f.Tables.Transact(ctx, create("x")))
	crashed := copyOf(t, dir)
	must(t, f.Bucket.Compact(ctx))
	want := map[string]string{"warc/s/000001/00002.warc.gz": "second"}
	if got := filesOf(t, dir, "warc"); !maps.Equal(got, want) {
		t.Errorf("the packs are %v", got)
	}
	if _, err := os.Stat(filepath.Join(dir, "warc/gone")); err == nil {
		t.Error("an empty folder is left")
	}

	// Compact dies first while it copies, and then before it removes the old pack.
	for _, step := range []func(*packs, *pack) error{
		func(b *packs, p *pack) error {
			err := b.openPack(p, warcB, true)
			_, errWrite := p.file.WriteString("sec")
			return errors.Join(err, errWrite)
		},
		func(b *packs, p *pack) error {
			at, _, err := lookup(b.db, objectSpace, warcB)
			return errors.Join(err, b.move(p, warcPack, []packed{{warcB, at}}), b.generation.advance(0))
		},
	} {
		b := opened(t, crashed, toCrawl).closer.(*owner).bucket.packs
		must(t, step(b, b.lockPack("warc/s/000001")))
		crashed = copyOf(t, crashed)
	}
	f = opened(t, crashed, Options{})
	must(t, f.Bucket.Compact(ctx))
	if got, err := read(t, f, warcB); got != "second" || !maps.Equal(filesOf(t, crashed, "warc"), want) {
		t.Errorf("after crashes, read %q, %v, from the packs %v", got, err, filesOf(t, crashed, "warc"))
	}
}

func TestCompactKeepsACutPack(t *testing.T) {
	dir := t.TempDir()
	putAndClose(t, dir, warcA, "first")
	putAndClose(t, dir, warcB, "second")
	must(t, os.Truncate(filepath.Join(dir, warcPack), 8))
	f := opened(t, dir, Options{})
	must(t, f.Bucket.Delete(t.Context(), []string{warcA}))
	err := f.Bucket.Compact(t.Context())
	if got := filesOf(t, dir, "warc"); !errors.Is(err, store.ErrDamaged) ||
		!maps.Equal(got, map[string]string{warcPack: "firstsec"}) {
		t.Errorf("got %v, and the packs %v", err, got)
	}
}
