package chromium

import (
	"crypto/sha256"
	"encoding/json"
	"time"

	"github.com/weftcrawl/weft/shared/budget"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/httpclient"
)

const (
	maxClients = 8
	cacheSize  = 64 << 20
	// entryOverhead is charged for each entry, which bounds their number.
	entryOverhead = 16 << 10
)

// client is an httpclient.Client with a hash of its settings, expanded credentials included.
type client struct {
	*httpclient.Client
	id [sha256.Size]byte
}

// clients keeps the clients of the most recent sources, so that pages reuse connections.
type clients struct {
	*lru.Cache[[sha256.Size]byte, client]
}

func newClients() *clients {
	// It fails only for a size below 1. Closing a client that is in use costs only its idle connections.
	recent, _ := lru.NewWithEvict(maxClients, func(_ [sha256.Size]byte, c client) { c.Close() })
	return &clients{recent}
}

func (cs *clients) get(s config.Settings) (client, error) {
	text, err := json.Marshal(s)
	if err != nil {
		return client{}, err
	}
	id := sha256.Sum256(text)
	c, ok := cs.Get(id)
	if !ok {
		created, err := httpclient.New(httpclient.Options{Settings: s})
		if err != nil {
			return client{}, err
		}
		c = client{created, id}
		cs.Add(id, c)
	}
	return c, nil
}

// key includes everything that could let one page see a response which another may not.
type key struct {
	client           [sha256.Size]byte
	url              string
	secrets, private bool
	// origin is the request's Origin header, which servers echo to allow it.
	origin string
	// robots separates an origin's robots.txt from a script at the same URL.
	robots bool
}

type entry struct {
	// response is read-only. It is nil for a robots.txt that was unreachable.
	response *httpclient.Response
	expires  time.Time
}

// cache keeps scripts, styles and robots.txt files across pages, and evicts the least recently used.
type cache struct{ entries *budget.Cache[key, entry] }

func newCache() *cache { return &cache{budget.NewCache[key, entry](cacheSize)} }

func (c *cache) get(k key, now time.Time) (*httpclient.Response, bool) {
	e, ok := c.entries.Get(k)
	return e.response, ok && now.Before(e.expires)
}

func (c *cache) put(k key, response *httpclient.Response, expires time.Time) {
	size := entryOverhead + len(k.url)
	if response != nil {
		size += cap(response.Body)
		for name, values := range response.Header {
			for _, value := range values {
				size += len(name) + len(value)
			}
		}
	}
	c.entries.Put(k, entry{response, expires}, size)
}
