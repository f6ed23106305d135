package local

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/weftcrawl/weft/shared/store"
)

// The folder holds cookies and the keys of seeds, so only its user may read it.
const (
	folderMode = 0o700
	fileMode   = 0o600
	othersBits = 0o077
)

// ownNames is all that weft puts at the top of a data folder.
var ownNames = []string{
	formatFile, generationFile, lockFile, ownerFile, socketDir, tablesDir,
	filepath.Clean(store.WARCPrefix), filepath.Clean(store.RowsPrefix), filepath.Clean(store.LinksPrefix),
	filepath.Clean(store.StagedPrefix), filepath.Clean(store.IndexPrefix),
}

// makePrivate removes other users' permissions from weft's files. It leaves the mode of the folder itself if that holds
// other files, as a home directory does. Failures are ignored, since some file systems have no modes.
func makePrivate(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, name := range ownNames {
		restrict(filepath.Join(dir, name))
	}
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !slices.Contains(ownNames, e.Name()) }) {
		restrict(dir)
	}
}

// restrict changes a folder after its content, so a folder that is already private can be skipped.
func restrict(path string) {
	info, err := os.Stat(path)
	if err != nil || info.Mode()&othersBits == 0 {
		return
	}
	if info.IsDir() {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink == 0 {
				restrict(filepath.Join(path, entry.Name()))
			}
		}
	}
	_ = os.Chmod(path, info.Mode()&^othersBits)
}
