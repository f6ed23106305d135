//go:build unix

package pdfium

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// tiny stands in for PDFium, which takes seconds to compile. It has one empty function.
var tiny = []byte("\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x0a\x04\x01\x02\x00\x0b")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// compileTiny returns the cache's one entry.
func compileTiny(t *testing.T, folder string) (path string, info os.FileInfo, content []byte) {
	t.Helper()
	_, err := compile(tiny, folder)
	must(t, err)
	paths := entries(folder)
	if len(paths) != 1 {
		t.Fatalf("the cache holds %q", paths)
	}
	info, err = os.Stat(paths[0])
	must(t, err)
	content, err = os.ReadFile(paths[0])
	must(t, err)
	return paths[0], info, content
}

func TestTheCacheIsUsedUnlessDamaged(t *testing.T) {
	folder := t.TempDir()
	path, first, whole := compileTiny(t, folder)
	if _, second, _ := compileTiny(t, folder); !os.SameFile(first, second) {
		t.Error("a sound entry was replaced")
	}
	for at := 0; at < len(whole); at += 7 {
		damaged := bytes.Clone(whole)
		damaged[at] ^= 0x40
		must(t, os.WriteFile(path, damaged, 0o600))
		if _, _, got := compileTiny(t, folder); !bytes.Equal(got, whole) {
			t.Errorf("damage at byte %d was kept", at)
		}
	}
}

func TestAnUnusableCacheIsNoError(t *testing.T) {
	file, readOnly := filepath.Join(t.TempDir(), "file"), t.TempDir()
	must(t, os.WriteFile(file, nil, 0o600))
	path, _, _ := compileTiny(t, readOnly)
	must(t, os.Remove(path))
	must(t, os.Remove(path+sumSuffix))
	must(t, os.Chmod(filepath.Dir(path), 0o500))
	for _, folder := range []string{"", file, readOnly} {
		if _, err := compile(tiny, folder); err != nil {
			t.Errorf("with %q: %v", folder, err)
		}
	}
}

func TestTheCacheIsPrivate(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("TMPDIR", temporary)
	folder := cacheFolder()
	if filepath.Dir(folder) != temporary {
		t.Fatalf("without a home, the cache is in %q", folder)
	}
	must(t, os.Chmod(folder, 0o777))
	if cacheFolder() != "" {
		t.Error("a folder that others can write is used")
	}
	must(t, os.Remove(folder))
	must(t, os.Symlink(t.TempDir(), folder))
	if cacheFolder() != "" {
		t.Error("a link is followed")
	}
}
