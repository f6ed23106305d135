package fetch

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// The limits of a run's cache: the number of origins, and the total size of their robots.txt files.
const (
	cachedOrigins = 4096
	cachedRobots  = 16 << 20
)

// originCache keeps compiled robots.txt files between visits. It is safe for concurrent use.
type originCache struct {
	mu      sync.Mutex
	origins *simplelru.LRU[string, cachedOrigin]
	size    int
}

type cachedOrigin struct {
	*origin
	size int
}

func newOriginCache() *originCache {
	c := &originCache{}
	// fails only on a size under 1
	c.origins, _ = simplelru.NewLRU(cachedOrigins, func(_ string, o cachedOrigin) { c.size -= o.size })
	return c
}

func (c *originCache) get(name string) (*origin, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o, ok := c.origins.Get(name)
	return o.origin, ok
}

func (c *originCache) add(o *origin, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.origins.Remove(o.Origin)
	c.origins.Add(o.Origin, cachedOrigin{o, size})
	for c.size += size; c.size > cachedRobots; {
		c.origins.RemoveOldest()
	}
}
