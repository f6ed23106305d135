//go:build unix

package httpclient

import "syscall"

// descriptorLimit returns how many files the process may have open, up to most.
func descriptorLimit(most int64) int64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return 1024
	}
	return int64(min(uint64(limit.Cur), uint64(most))) //nolint:unconvert // Cur is signed on some systems
}
