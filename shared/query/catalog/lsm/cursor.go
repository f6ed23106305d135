package lsm

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
)

// stepsBeforeSeek is how many steps cost about as much as a seek.
const stepsBeforeSeek = 8

// cursor is an iterator that is fast for seeks in ascending order, which usually move it a short way or not at all.
type cursor struct {
	*pebble.Iterator
	// low is the start of the gap before the iterator's key, in which there is no key. It is nil until the first seek.
	low []byte
}

// newCursor returns a cursor over tables, or nil after an error.
func (db *DB) newCursor(tables []*table) *cursor {
	files := make([][]sstable.ReadableFile, len(tables))
	for i, table := range tables {
		files[i] = []sstable.ReadableFile{table}
	}
	it, err := pebble.NewExternalIter(pebbleOptions, nil, files)
	db.fail(unreadable(err))
	if err != nil {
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
	if len(key) == 0 {
		c.First() // In a build with the race detector, Pebble's SeekGE panics on an empty key.
		return
	}
	c.SeekGE(key)
}

func (c *cursor) next() {
	c.low = append(append(c.low[:0], c.Key()...), 0)
	c.Next()
}
