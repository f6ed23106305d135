package local

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// cacheItems is enough for the hosts and cookies of maxVisits, or for the URLs of a few steps.
	cacheItems = 2*maxVisits + 1000
	// maxCachedData is the largest item whose data is cached.
	maxCachedData = 1 << 10
)

// entry is what Pebble holds under a key. Its zero value stands for no item.
type entry struct {
	version int64
	due     uint64
	data    []byte
}

func decodeEntry(value []byte) entry {
	return entry{int64(binary.BigEndian.Uint64(value)), binary.BigEndian.Uint64(value[8:]), bytes.Clone(value[headerSize:])}
}

func (e entry) encode() []byte {
	value := binary.BigEndian.AppendUint64(make([]byte, 0, headerSize+len(e.data)), uint64(e.version))
	return append(binary.BigEndian.AppendUint64(value, e.due), e.data...)
}

// cache holds the entries that were last read or written, since a write follows its read and each visit reads its host
// again. For the seen table and for large items it holds only the version and due time. Each table has its own LRU, so
// that URLs do not evict hosts.
type cache map[byte]*simplelru.LRU[string, entry]

func (c cache) of(key []byte) *simplelru.LRU[string, entry] {
	space := key[0]
	if c[space] == nil {
		c[space], _ = simplelru.NewLRU[string, entry](cacheItems, nil) // only a size below 1 fails
	}
	return c[space]
}

func (c cache) add(key []byte, e entry) {
	if key[0] == seenSpace || len(e.data) > maxCachedData {
		e.data = nil
	}
	e.data = bytes.Clone(e.data)
	c.of(key).Add(string(key), e)
}

// read returns the keys' entries. It seeks the uncached ones in order with one iterator, so that each of Pebble's files
// is opened only once.
func (c cache) read(db *pebble.DB, keys [][]byte, withData bool) ([]entry, error) {
	entries := make([]entry, len(keys))
	var unknown []int
	for i, key := range keys {
		if e, ok := c.of(key).Get(string(key)); ok && (!withData || e.version == 0 || e.data != nil) {
			entries[i] = entry{version: e.version, due: e.due}
			if withData {
				entries[i].data = bytes.Clone(e.data)
			}
		} else {
			unknown = append(unknown, i)
		}
	}
	if len(unknown) == 0 {
		return entries, nil
	}
	slices.SortFunc(unknown, func(a, b int) int { return bytes.Compare(keys[a], keys[b]) })
	it, err := db.NewIter(&pebble.IterOptions{UseL6Filters: true})
	if err != nil {
		return nil, err
	}
	for _, i := range unknown {
		// With Pebble's default comparer the prefix is the whole key, so this is an exact match.
		if it.SeekPrefixGE(keys[i]) {
			entries[i] = decodeEntry(it.Value())
		}
		if it.Error() != nil {
			break
		}
		c.add(keys[i], entries[i])
	}
	return entries, explain(it.Close())
}
