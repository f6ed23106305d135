package local

import (
	"io"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// writable reports whether this process may write the folder. What does not exist yet is no obstacle.
func writable(dir string) bool {
	tables := filepath.Join(dir, tablesDir)
	// The private files that root would leave behind would lock their owner out.
	if rootAmongOthersFiles(tables) {
		return false
	}
	return !writeDenied(dir) && !writeDenied(tables) && !writeDenied(filepath.Join(dir, lockFile))
}

// unlockedFS spares a read-only Pebble its own lock file, which it would open for writing. The
// folder's lock stands for it.
type unlockedFS struct{ vfs.FS }

func (unlockedFS) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

// writes reports whether a call changes the folder.
func (m method) writes() bool {
	switch m {
	case callTransact, callPutEach, callPut, callReplace, callDelete, callCompact:
		return true
	}
	return false
}
