package pdfium

import (
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tetratelabs/wazero"
)

// The cache holds machine code that wazero runs after checking only a part of it. So its folder must be
// private, and each entry has a checksum in a file beside it.
const sumSuffix = ".crc"

// cacheFolder makes a private folder, or returns "". Lambda has no home, and uses the temporary folder.
func cacheFolder() string {
	var folders []string
	if home, err := os.UserCacheDir(); err == nil {
		folders = append(folders, filepath.Join(home, "weft", "pdfium"))
	}
	folders = append(folders, filepath.Join(os.TempDir(), fmt.Sprintf("weft-pdfium-%d", os.Getuid())))
	for _, folder := range folders {
		if !filepath.IsAbs(folder) || os.MkdirAll(folder, 0o700) != nil {
			continue
		}
		if info, err := os.Lstat(folder); err == nil && info.IsDir() && isPrivate(info) {
			return folder
		}
	}
	return ""
}

// openCache removes the entries that are damaged, and fails if one stays.
func openCache(folder string) (wazero.CompilationCache, bool) {
	if folder == "" {
		return nil, false
	}
	for _, entry := range entries(folder) {
		want, _ := os.ReadFile(entry + sumSuffix) // a missing checksum matches nothing
		if sum, err := checksum(entry); err == nil && sum == string(want) {
			continue
		}
		if os.RemoveAll(entry+sumSuffix) != nil || os.RemoveAll(entry) != nil {
			return nil, false
		}
	}
	cache, err := wazero.NewCompilationCacheWithDir(folder)
	return cache, err == nil
}

// sealCache writes the checksums of new entries.
func sealCache(folder string) {
	for _, entry := range entries(folder) {
		if _, err := os.Stat(entry + sumSuffix); err == nil {
			continue
		}
		if sum, err := checksum(entry); err == nil {
			_ = os.WriteFile(entry+sumSuffix, []byte(sum), 0o600) // without it, the next process compiles again
		}
	}
}

// entries lists what wazero has finished writing, which is in a folder for each of its versions.
func entries(folder string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(folder), "*/*") // the pattern is valid
	for _, name := range names {
		if !strings.HasSuffix(name, sumSuffix) && !strings.HasSuffix(name, ".tmp") {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := crc32.NewIEEE()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%08x", hash.Sum32()), err
}
