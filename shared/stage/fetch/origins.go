package fetch

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// What a run keeps at most of the origins whose robots.txt is read: their number, and the size of those files.
const (
	cachedOrigins = 4096
	cachedRobots  = 16 << 20
)

// originCache spares a visit the reading and compiling of a robots.txt. It is safe for concurrent use.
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
	c.origins, _ = simplelru.NewLRU(cachedOrigins, func(_ string, o cachedOrigin) { c.size -= o.size }) // fails only on a size under 1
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
