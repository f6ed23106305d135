package lsm

import (
	"bytes"
	"iter"
	"slices"

	"github.com/fxamacker/cbor/v2"
)

// Creating a mode fails only on bad options. Invalid UTF-8 is allowed, because binary keys are also stored as values.
var (
	encoder, _ = cbor.EncOptions{Time: cbor.TimeRFC3339NanoUTC}.EncMode()
	decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: 1 << 30}.DecMode()
)

// Map is a map that is sorted by its keys. Reads see a write only after DB.Flush, and are quickest
// in the order of the keys.
type Map[V any] struct{ *tree }

// Named returns a map that DB.Save saves.
func Named[V any](db *DB, name string) Map[V] {
	t := &tree{db: db, name: name}
	for _, file := range db.record.Files[name] {
		t.tables = append(t.tables, &table{db: db, CatalogFile: file})
	}
	db.trees = append(db.trees, t)
	return Map[V]{t}
}

// Scratch returns an empty map that is never saved. It can sort more data than fits in memory.
func Scratch[V any](db *DB) Map[V] { return Named[V](db, "") }

// Set gives a key its value.
func (m Map[V]) Set(key string, value V) {
	data, err := encoder.Marshal(value)
	m.db.fail(err)
	m.write(key, data)
}

// Delete removes a key.
func (m Map[V]) Delete(key string) { m.write(key, nil) }

// Get returns a key's value, or the zero value.
func (m Map[V]) Get(key string) (value V) {
	for found, data := range m.from(key) {
		if string(found) == key && len(data) > 0 {
			value = m.decode(data)
		}
		break
	}
	return value
}

// Scan yields the entries whose keys have the prefix, each key without it.
func (m Map[V]) Scan(prefix string) iter.Seq2[string, V] { return m.scan(prefix, prefix) }

// From yields the entries from a key on.
func (m Map[V]) From(key string) iter.Seq2[string, V] { return m.scan(key, "") }

// All yields every entry.
func (m Map[V]) All() iter.Seq2[string, V] { return m.scan("", "") }

func (m Map[V]) scan(first, prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for key, data := range m.from(first) {
			rest, ok := bytes.CutPrefix(key, []byte(prefix))
			if !ok || (len(data) > 0 && !yield(string(rest), m.decode(data))) {
				return
			}
		}
	}
}

func (m Map[V]) decode(data []byte) (value V) {
	m.db.fail(unreadable(decoder.Unmarshal(data, &value)))
	return value
}

// Drop frees a scratch map.
func (m Map[V]) Drop() {
	m.close()
	m.db.trees = slices.DeleteFunc(m.db.trees, func(t *tree) bool { return t == m.tree })
}
