//go:build !unix

package pdfium

import "io/fs"

// reserve returns memory that the collector gives back.
func reserve(size int) (memory []byte, free func(), err error) {
	return make([]byte, size), func() {}, nil
}

// isPrivate is true because Windows keeps the cache and the temporary folder in the user's profile.
func isPrivate(fs.FileInfo) bool { return true }
