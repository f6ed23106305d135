package lsm

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
)

// stepsBeforeSeek is how many steps cost about as much as a seek.
const stepsBeforeSeek = 8

// cursor is an iterator that is quick at seeks in ascending order, most of which need not move it far, or at all.
type cursor struct {
	*pebble.Iterator
	// low is where the gap before the iterator's key begins: no key lies between the two. It is nil until the first seek.
	low []byte
}

// newCursor returns a cursor over tables, or nil after an error.
func (db *DB) newCursor(tables []*table) *cursor {
	files := make([][]sstable.ReadableFile, len(tables))
	for i, table := range tables {
		files[i] = []sstable.ReadableFile{table}
	}
	it, err := pebble.NewExternalIter(pebbleOptions, nil, files)
	if db.fail(unreadable(err)); err != nil {
		return nil
	}
	return &cursor{Iterator: it}
}

// seek moves to the first key that is not less than the given one.
func (c *cursor) seek(key []byte) {
	if c.low != nil && bytes.Compare(c.low, key) <= 0 {
		for range stepsBeforeSeek {
			if !c.Valid() || bytes.Compare(key, c.Key()) <= 0 {
				return
			}
			c.next()
		}
	}
	c.low = append(make([]byte, 0, len(key)), key...)
	c.SeekGE(key)
}

func (c *cursor) next() {
	c.low = append(append(c.low[:0], c.Key()...), 0)
	c.Next()
}
