//go:build unix

package local

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
)

func eachEntry(t *testing.T, dir string, each func(path string, info fs.FileInfo) error) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return each(path, info)
	}))
}

func setModes(t *testing.T, dir string, folders, files fs.FileMode) {
	t.Helper()
	eachEntry(t, dir, func(path string, info fs.FileInfo) error {
		if info.IsDir() {
			return os.Chmod(path, folders)
		}
		return os.Chmod(path, files)
	})
}

func expectPrivate(t *testing.T, dir string) {
	t.Helper()
	eachEntry(t, dir, func(path string, info fs.FileInfo) error {
		if mode := info.Mode().Perm(); (info.IsDir() && mode != 0o700) || (!info.IsDir() && mode != 0o600) {
			t.Errorf("%s has mode %o", path, mode)
		}
		return nil
	})
}

func TestTheFolderIsPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	putAndClose(t, dir, "staged/s/large", string(make([]byte, maxInline+1)))
	putAndClose(t, dir, warcA, "first")
	expectPrivate(t, dir)

	asFormat1(t, dir)
	setModes(t, dir, 0o755, 0o644)
	must(t, opened(t, dir, Options{}).Close())
	expectPrivate(t, dir)
	if got := string(contents(t, dir, formatFile)); got != fmt.Sprintln(model.Format) {
		t.Errorf("the format is %q", got)
	}
}

func TestAFolderWithOtherFilesKeepsItsMode(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o600))
	setModes(t, dir, 0o755, 0o644)
	putAndClose(t, dir, warcA, "first")
	expectPrivate(t, filepath.Join(dir, tablesDir))
	expectPrivate(t, filepath.Join(dir, "warc"))
	for name, want := range map[string]fs.FileMode{".": 0o755, "notes.txt": 0o644} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s is %v, %v", name, info.Mode(), err)
		}
	}
}

const (
	// readOnlyVariable names the folder, in the copy of the test that runs as another user.
	readOnlyVariable = "WEFT_TEST_READ_ONLY"
	nobody           = 65534
)

func expectReadOnly(t *testing.T, dir string) {
	t.Helper()
	before := filesOf(t, dir, ".")
	f := opened(t, dir, Options{})
	if got, err := read(t, f, warcA); got != "first" {
		t.Errorf("read %q, %v", got, err)
	}
	for _, err := range []error{f.Bucket.Put(t.Context(), "index/s/x", nil), f.Tables.Transact(t.Context(), create("x"))} {
		if !errors.Is(err, ErrReadOnly) {
			t.Errorf("a write gave %v", err)
		}
	}
	if _, err := Open(dir, toCrawl); !errors.Is(err, ErrReadOnly) {
		t.Errorf("a crawl gave %v", err)
	}
	must(t, f.Close())
	if !maps.Equal(before, filesOf(t, dir, ".")) {
		t.Error("the folder was changed")
	}
}

func TestAReadOnlyFolderIsRead(t *testing.T) {
	if dir := os.Getenv(readOnlyVariable); dir != "" {
		expectReadOnly(t, dir)
		return
	}
	top := t.TempDir()
	dir, binary := filepath.Join(top, "data"), filepath.Join(top, "test")
	putAndClose(t, dir, warcA, "first")
	asFormat1(t, dir)
	setModes(t, dir, 0o555, 0o444)
	defer setModes(t, dir, 0o700, 0o600)
	if os.Geteuid() != 0 {
		expectReadOnly(t, dir)
		return
	}
	// Modes do not bind root, so another user tries, with a copy of the test that it can reach.
	must(t, errors.Join(os.WriteFile(binary, contents(t, os.Args[0]), 0o755), os.Chmod(top, 0o755),
		os.Chmod(filepath.Dir(top), 0o755)))
	c := exec.Command(binary, "-test.run=^"+t.Name()+"$")
	c.Dir, c.Env = top, append(os.Environ(), readOnlyVariable+"="+dir)
	c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := c.CombinedOutput(); c.ProcessState == nil {
		t.Skipf("no other user can be had here: %v", err)
	} else if err != nil {
		t.Errorf("%v\n%s", err, out)
	}

	// Root leaves no files of its own in another user's folder.
	eachEntry(t, dir, func(path string, _ fs.FileInfo) error { return os.Chown(path, nobody, nobody) })
	expectReadOnly(t, dir)
}
