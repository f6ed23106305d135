package local

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	warcA, warcB = "warc/s/000001/a.warc.gz", "warc/s/000001/b.warc.gz"
	warcPack     = "warc/s/000001/00001.warc.gz"
)

// putAndClose is a whole process that stores one object.
func putAndClose(t *testing.T, dir, key, data string) {
	t.Helper()
	f := opened(t, dir, toCrawl)
	must(t, errors.Join(f.Bucket.Put(t.Context(), key, []byte(data)), f.Close()))
}

// copyOf copies the regular files of a folder. Of one that is open, that is what a crash would leave.
func copyOf(t *testing.T, dir string) string {
	t.Helper()
	to := t.TempDir()
	for name, data := range filesOf(t, dir, ".") {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(to, name), []byte(data), 0o644))
	}
	return to
}

func filesOf(t *testing.T, dir, under string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), under, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			return nil // Pebble has just removed it
		}
		files[name] = string(data)
		return err
	}))
	return files
}

func read(t *testing.T, f *Folder, key string) (string, error) {
	t.Helper()
	body, _, err := f.Bucket.Open(t.Context(), key)
	if err != nil {
		return "", err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	return string(data), err
}

func TestCrashLeavesNoStrayBytes(t *testing.T) {
	f := opened(t, t.TempDir(), toCrawl)
	must(t, errors.Join(f.Bucket.Put(t.Context(), warcA, []byte("first")), f.Tables.Transact(t.Context(), create("x"))))
	dir := copyOf(t, f.closer.(*owner).bucket.files.dir)
	stray := filepath.Join(dir, "staged/123")
	must(t, os.WriteFile(filepath.Join(dir, warcPack), []byte("first, and half of an object"), 0o600))
	must(t, errors.Join(os.Mkdir(filepath.Dir(stray), 0o700), os.WriteFile(stray, nil, 0o600)))

	putAndClose(t, dir, warcB, " second")
	if got := string(contents(t, dir, warcPack)); got != "first second" {
		t.Errorf("the pack holds %q", got)
	}
	if _, err := os.Stat(stray); err == nil {
		t.Error("the stray staged file is still there")
	}
}

// asFormat1 takes from a closed folder what format 1 did not have.
func asFormat1(t *testing.T, dir string) {
	t.Helper()
	db, err := pebble.Open(filepath.Join(dir, tablesDir), pebbleOptions(dir))
	must(t, err)
	must(t, errors.Join(db.Delete([]byte{generationSpace}, pebble.Sync), db.Close()))
	must(t, os.Remove(filepath.Join(dir, generationFile)))
	must(t, os.WriteFile(filepath.Join(dir, formatFile), []byte("1\n"), 0o600))
}

func TestFormat1HasATailOnlyUnderAnOpenSegment(t *testing.T) {
	for _, open := range []bool{true, false} {
		dir := t.TempDir()
		putAndClose(t, dir, warcA, "first")
		if open {
			f := opened(t, dir, toCrawl)
			var tx store.Tx
			tx.PutSegment(&model.Segment{Run: model.RunID{Source: "s", Number: 1}, ID: "b"})
			must(t, errors.Join(store.New(f.Tables, f.Bucket).Commit(t.Context(), &tx), f.Close()))
		}
		asFormat1(t, dir)
		must(t, os.WriteFile(filepath.Join(dir, warcPack), []byte("first and more"), 0o600))

		f, err := Open(dir, toCrawl)
		pack, format := string(contents(t, dir, warcPack)), string(contents(t, dir, formatFile))
		if open {
			must(t, errors.Join(err, f.Close()))
		}
		if open && (pack != "first" || format != fmt.Sprintln(model.Format)) {
			t.Errorf("after a crash, the pack holds %q and the format is %q", pack, format)
		} else if !open && (!errors.Is(err, ErrTables) || pack != "first and more" || format != "1\n") {
			t.Errorf("with older tables, got %v, the pack holds %q and the format is %q", err, pack, format)
		}
	}
}

func TestLostOrOlderTablesAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"lost": "missing or empty", "emptied": "missing or empty", "another folder's": "older than " + warcPack,
		"older": "older than " + warcPack, "copied while open": "older than " + warcPack,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			tables := filepath.Join(dir, tablesDir)
			putAndClose(t, dir, warcA, "first")
			backups := map[string]string{"older": copyOf(t, tables), "emptied": t.TempDir()}
			f := opened(t, dir, toCrawl)
			must(t, f.Bucket.Put(t.Context(), warcB, []byte(" second")))
			backups["copied while open"] = copyOf(t, tables)
			must(t, f.Bucket.Put(t.Context(), "warc/s/000001/c.warc.gz", []byte(" third")))
			must(t, errors.Join(f.Bucket.Put(t.Context(), "staged/s/x", make([]byte, maxInline+1)), f.Close()))
			other := t.TempDir()
			must(t, opened(t, other, toCrawl).Close())
			backups["another folder's"] = filepath.Join(other, tablesDir)

			must(t, os.RemoveAll(tables))
			if backup := backups[name]; backup != "" {
				must(t, os.Rename(backup, tables))
			}
			packs, staged := filesOf(t, dir, "warc"), filesOf(t, dir, "staged")
			for _, o := range []Options{toCrawl, {}, toCrawl} {
				if _, err := Open(dir, o); !errors.Is(err, ErrTables) || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want %q", err, want)
				}
			}
			if !maps.Equal(packs, filesOf(t, dir, "warc")) || !maps.Equal(staged, filesOf(t, dir, "staged")) {
				t.Error("the refused folder was changed")
			}
			must(t, os.RemoveAll(filepath.Join(dir, "warc")))
			opened(t, dir, toCrawl)
		})
	}
}

func TestAPackThatIsNotIndexedIsNeverWritten(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	must(t, opened(t, dir, toCrawl).Close())
	putAndClose(t, other, warcA, "another folder's")
	must(t, os.Rename(filepath.Join(other, "warc"), filepath.Join(dir, "warc")))
	err := opened(t, dir, toCrawl).Bucket.Put(t.Context(), warcB, []byte("new"))
	if got := string(contents(t, dir, warcPack)); !errors.Is(err, ErrTables) || got != "another folder's" {
		t.Errorf("got %v, and the pack holds %q", err, got)
	}
}

func TestCutOrMissingPackIsDamage(t *testing.T) {
	for left, harm := range map[string]func(string) error{
		"fir": func(p string) error { return os.Truncate(p, 3) }, "": os.Remove,
	} {
		dir := t.TempDir()
		putAndClose(t, dir, warcA, "first")
		must(t, harm(filepath.Join(dir, warcPack)))
		for _, f := range []*Folder{opened(t, dir, toCrawl), opened(t, dir, Options{})} {
			got, err := read(t, f, warcA)
			_, errAt := f.Bucket.ReadAt(t.Context(), warcA, 1, 4)
			if got != left || !errors.Is(err, store.ErrDamaged) || !errors.Is(errAt, store.ErrDamaged) {
				t.Errorf("read %q with %v, and ReadAt gave %v; want %q and damage", got, err, errAt, left)
			}
			must(t, f.Bucket.Put(t.Context(), warcB, []byte("second")))
			if got, err := read(t, f, warcB); got != "second" {
				t.Errorf("a later object reads as %q, %v", got, err)
			}
		}
	}
}

func TestDamagedTablesAreExplained(t *testing.T) {
	flip := func(path string) error {
		data, err := os.ReadFile(path)
		return errors.Join(err, os.WriteFile(path, bytes.Repeat([]byte{0x55}, len(data)), 0o600))
	}
	for pattern, harms := range map[string][]func(string) error{"*.sst": {flip, os.Remove}, "MANIFEST-*": {flip, os.Remove}} {
		for _, harm := range harms {
			dir := t.TempDir()
			putAndClose(t, dir, warcA, "first")
			must(t, opened(t, dir, toCrawl).Close())
			names, _ := filepath.Glob(filepath.Join(dir, tablesDir, pattern))
			for _, name := range names {
				must(t, harm(name))
			}
			if _, err := Open(dir, Options{}); !errors.Is(err, ErrTables) || !strings.Contains(err.Error(), "backup") {
				t.Errorf("with %v harmed, got %v", names, err)
			}
		}
	}
}
