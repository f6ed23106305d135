package chromium

import (
	"crypto/sha256"
	"encoding/json"
	"math"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/httpclient"
)

const (
	maxClients = 8
	cacheSize  = 64 << 20
	// entrySize is charged for each entry, which bounds their number.
	entrySize = 16 << 10
)

// client is a httpclient.Client with the digest of its settings, expanded Credentials included.
type client struct {
	*httpclient.Client
	id [sha256.Size]byte
}

// clients keeps the latest sources' connections from page to page.
type clients struct {
	*lru.Cache[[sha256.Size]byte, client]
}

func newClients() *clients {
	// It fails only for a size below 1. Closing a client that is in use costs only its idle connections.
	kept, _ := lru.NewWithEvict(maxClients, func(_ [sha256.Size]byte, c client) { c.Close() })
	return &clients{kept}
}

func (all *clients) get(s config.Settings) (client, error) {
	text, err := json.Marshal(s)
	if err != nil {
		return client{}, err
	}
	id := sha256.Sum256(text)
	c, ok := all.Get(id)
	if !ok {
		made, err := httpclient.New(httpclient.Options{Settings: s})
		if err != nil {
			return client{}, err
		}
		c = client{made, id}
		all.Add(id, c)
	}
	return c, nil
}

// key holds all that lets one page see an answer which another may not.
type key struct {
	client           [sha256.Size]byte
	url              string
	secrets, private bool
	// origin is the request's Origin header, which servers echo to allow it.
	origin string
	// robots tells the rules of an origin from a script at the same URL.
	robots bool
}

type entry struct {
	// response is nil for a robots.txt that could not be reached. Nobody changes it.
	response *httpclient.Response
	expires  time.Time
	size     int
}

// cache keeps scripts, styles and robots.txt files across pages, the least used giving way.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[key, entry]
	size    int
}

func newCache() *cache {
	c := &cache{}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ key, e entry) { c.size -= e.size }) // it fails only for a size below 1
	return c
}

func (c *cache) get(k key, now time.Time) (*httpclient.Response, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Get(k)
	return e.response, ok && now.Before(e.expires)
}

func (c *cache) put(k key, response *httpclient.Response, expires time.Time) {
	e := entry{response, expires, entrySize + len(k.url)}
	if response != nil {
		e.size += cap(response.Body)
		for name, values := range response.Header {
			for _, value := range values {
				e.size += len(name) + len(value)
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(k)
	c.entries.Add(k, e)
	for c.size += e.size; c.size > cacheSize; {
		c.entries.RemoveOldest()
	}
}
