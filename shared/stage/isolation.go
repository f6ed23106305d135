package stage

import (
	"context"
	"math"

	"golang.org/x/sync/semaphore"
)

// Isolation lets any number of visits and steps run together, or one that may crash the process run alone. While one
// waits to run alone, no other begins. Unlike a sync.RWMutex, it lets a test's fake clock advance meanwhile.
type Isolation struct{ places *semaphore.Weighted }

func newIsolation() Isolation { return Isolation{semaphore.NewWeighted(math.MaxInt32)} }

// Enter waits until the caller may run.
func (s Isolation) Enter(alone bool) (leave func()) {
	n := int64(1)
	if alone {
		n = math.MaxInt32
	}
	_ = s.places.Acquire(context.Background(), n) // it fails only when its context ends
	return func() { s.places.Release(n) }
}
