//go:build !unix

package httpclient

// descriptors returns most, because these systems put no low limit on a process's sockets.
func descriptors(most int64) int64 { return most }
