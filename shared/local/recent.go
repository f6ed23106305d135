package local

import (
	"bytes"
	"encoding/binary"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"weft/shared/store"
)

const (
	// recentItems is room for the hosts and cookies of maxVisits, or for the URLs of a few steps.
	recentItems = 2*maxVisits + 1000
	// recentData is the largest item whose data is remembered.
	recentData = 1 << 10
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

// recent remembers the entries that were last read or written, since a write follows its read and
// each visit reads its host again. Of the seen table and of large items it leaves out the data.
// Each table has its own room, so that many URLs push out no host.
type recent map[store.Table]*simplelru.LRU[string, entry]

func (r recent) get(table store.Table, key []byte) (entry, bool) {
	if r[table] == nil {
		return entry{}, false
	}
	return r[table].Get(string(key))
}

func (r recent) add(table store.Table, key []byte, e entry) {
	if r[table] == nil {
		r[table], _ = simplelru.NewLRU[string, entry](recentItems, nil) // only a size below 1 fails
	}
	if table == store.Seen || len(e.data) > recentData {
		e.data = nil
	}
	e.data = bytes.Clone(e.data)
	r[table].Add(string(key), e)
}
