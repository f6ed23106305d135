//go:build unix

package pdfium

import (
	"io/fs"
	"os"
	"syscall"
)

// reserve returns memory outside Go's heap. Only the pages that are touched are resident, and free
// gives them back at once.
func reserve(size int) (memory []byte, free func(), err error) {
	memory, err = syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	return memory, func() { _ = syscall.Munmap(memory) }, err // a whole mapping can always be unmapped
}

func isPrivate(folder fs.FileInfo) bool {
	stat, ok := folder.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid() && folder.Mode().Perm()&0o077 == 0
}
