//go:build !unix

package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// writeDenied checks only files, since a folder's mode means nothing on these systems.
func writeDenied(path string) bool {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return false
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, fs.ErrPermission)
}

func rootAmongOthersFiles(string) bool { return false }

func lockShared(string) (io.Closer, error) { return io.NopCloser(nil), nil }
