package local

import (
	"io"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// writable reports whether this process may write the folder. Paths that do not exist yet count as writable.
func writable(dir string) bool {
	tables := filepath.Join(dir, tablesDir)
	// Files that root created would be private to root, and would lock the folder's user out.
	if rootAmongOthersFiles(tables) {
		return false
	}
	return !writeDenied(dir) && !writeDenied(tables) && !writeDenied(filepath.Join(dir, lockFile))
}

// unlockedFS skips Pebble's own lock file, which a read-only Pebble would open for writing. The folder's lock protects
// the database.
type unlockedFS struct{ vfs.FS }

func (unlockedFS) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

// writes reports whether a call changes the folder.
func (m method) writes() bool {
	return slices.Contains([]method{callTransact, callPutEach, callPut, callReplace, callDelete, callCompact}, m)
}
