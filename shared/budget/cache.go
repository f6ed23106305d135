package budget

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache keeps values up to a number of bytes, and evicts the least recently used. It keeps the newest
// whatever its size. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[K, sized[V]]
	room    int
}

type sized[V any] struct {
	value V
	size  int
}

// NewCache returns an empty cache of so many bytes.
func NewCache[K comparable, V any](size int) *Cache[K, V] {
	c := &Cache[K, V]{room: size}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ K, e sized[V]) { c.room += e.size }) // fails only on a size under 1
	return c
}

// Get returns a key's value, if it is kept.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Get(key)
	return e.value, ok
}

// Put keeps a value of the given size.
func (c *Cache[K, V]) Put(key K, value V, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, sized[V]{value, size})
	for c.room -= size; c.room < 0 && c.entries.Len() > 1; {
		c.entries.RemoveOldest()
	}
}
