package local

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store/storetest"
)

var toCrawl = Options{Create: true, Crawls: true}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func opened(t *testing.T, dir string, o Options) *Folder {
	t.Helper()
	f, err := Open(dir, o)
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func contents(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return data
}

func TestContract(t *testing.T) {
	for name, folder := range map[string]func(t *testing.T, dir string) *Folder{
		"crawl": func(t *testing.T, dir string) *Folder { return opened(t, dir, toCrawl) },
		"volatile": func(t *testing.T,
			dir string) *Folder {
			return opened(t, dir, Options{Create: true, Volatile: true})
		},
		"client as owner": func(t *testing.T, dir string) *Folder { return opened(t, dir, Options{Create: true}) },
		"client": func(t *testing.T, dir string) *Folder {
			opened(t, dir, toCrawl)
			return opened(t, dir, Options{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := folder(t, t.TempDir())
			storetest.Tables(t, f.Tables)
			storetest.Bucket(t, f.Bucket)
		})
	}
}

func TestQueueContract(t *testing.T) {
	q := NewQueue()
	storetest.Queue(t, q, func(stage model.Stage) []model.Message { return q.Receive(stage, 10) })
}

func TestFormatIsChecked(t *testing.T) {
	for text, want := range map[string]string{
		fmt.Sprintln(model.Format + 1): "use a newer weft", "one": "holds no format version",
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, formatFile), []byte(text), 0o666))
		for _, o := range []Options{{}, toCrawl} {
			if _, err := Open(dir, o); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("format %q gave %v, want %q", text, err, want)
			}
		}
		if files, _ := os.ReadDir(dir); len(files) != 1 {
			t.Errorf("the refused folder was changed: %v", files)
		}
	}
	if _, err := Open(t.TempDir(), Options{}); !errors.Is(err, ErrNoData) {
		t.Errorf("an empty folder gave %v", err)
	}
}

const rowsA, rowsB, rowsPack = "rows/s/000001/a.jsonl.zst", "rows/s/000001/b.jsonl.zst", "rows/s/000001/00001.jsonl.zst"

func frame(text string) []byte { return zstd.EncodeTo(nil, []byte(text)) }

func expectPack(t *testing.T, dir, want string) {
	t.Helper()
	pack := contents(t, dir, rowsPack)
	if got, err := zstd.DecodeTo(nil, pack); err != nil || string(got) != want || bytes.Contains(pack, []byte("secret")) {
		t.Errorf("the pack %q reads as %q, %v; want %q", pack, got, err, want)
	}
}

func TestReplaceBlanksTheOldBytes(t *testing.T) {
	dir := t.TempDir()
	b := opened(t, dir, toCrawl).Bucket
	must(t, b.Put(t.Context(), rowsA, frame("a secret\n")))
	must(t, b.Put(t.Context(), rowsB, frame("b\n")))
	early, _, err := b.Open(t.Context(), rowsA)
	must(t, err)
	defer early.Close()

	must(t, b.Replace(t.Context(), rowsA, frame("a\n")))
	expectPack(t, dir, "b\na\n")
	if data, err := io.ReadAll(early); err == nil {
		t.Errorf("a reader of the old location got %q and no error", data)
	}
}

func TestOpenFinishesAReplace(t *testing.T) {
	dir := t.TempDir()
	f := opened(t, dir, toCrawl)
	must(t, f.Bucket.Put(t.Context(), rowsA, frame("a secret\n")))
	// The steps of Replace, up to a crash before it blanks the old location.
	b := f.closer.(*owner).bucket.packs
	old, _, err := lookup(b.db, objectSpace, rowsA)
	batch := b.db.NewBatch()
	must(t, errors.Join(err, b.extend(b.lockPack(path.Dir(rowsA)), rowsA, frame("a\n"), batch),
		batch.Set(movedKey(old), nil, nil), batch.Commit(nil), f.Close()))

	opened(t, dir, Options{})
	expectPack(t, dir, "a\n")
}
