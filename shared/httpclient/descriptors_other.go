//go:build !unix

package httpclient

// descriptorLimit returns most, because these systems put no low limit on a process's sockets.
func descriptorLimit(most int64) int64 { return most }
