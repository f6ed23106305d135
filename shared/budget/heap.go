package budget

import (
	"os"
	"runtime/debug"
)

const (
	// Default is a process's budget. The tables' caches, the connections and the Bloom filters come on top.
	Default = 480 << 20
	// heapLimit leaves room for those and for garbage, and keeps the process under 1 GiB.
	heapLimit = 768 << 20
)

// LimitHeap keeps Go's collector from letting the heap grow to twice what is in use, unless GOMEMLIMIT sets a limit.
func LimitHeap() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(heapLimit)
	}
}
