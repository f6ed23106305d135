package local

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftcrawl/weft/shared/store"
)

// The first byte of a Pebble key says what it is.
const (
	frontierSpace   = 'f' // part, NUL, sort → version, due time, data
	seenSpace       = 's' // likewise
	dueSpace        = 'd' // due time, item's key → nothing
	objectSpace     = 'o' // object's key → where its bytes are
	packSpace       = 'p' // folder → its last pack file and that file's length
	movedSpace      = 'c' // NUL, a location whose bytes are yet to be blanked → nothing
	openSpace       = 'w' // a pack that is open for writing → nothing
	garbageSpace    = 'x' // a folder whose packs hold dead bytes → nothing
	generationSpace = 'g' // nothing → the generation
)

const (
	headerSize   = 16
	dueBatch     = 500
	keysBatch    = 5000
	readsPerLock = 256
)

// tables keeps both tables in Pebble. Nothing expires: such items are few, and overwritten in place.
type tables struct {
	db      *pebble.DB
	durable bool
	// mu makes checking conditions and applying writes atomic, and keeps the cache consistent with Pebble.
	mu    sync.Mutex
	cache cache
}

func encodeKey(k store.Key) []byte {
	key := make([]byte, 1, len(k.Part)+len(k.Sort)+2)
	key[0] = frontierSpace
	if k.Table == store.Seen {
		key[0] = seenSpace
	}
	return append(append(append(key, k.Part...), 0), k.Sort...)
}

func decodeKey(key []byte) store.Key {
	part, sort, _ := bytes.Cut(key[1:], []byte{0})
	if key[0] == seenSpace {
		return store.Key{Table: store.Seen, Part: string(part), Sort: string(sort)}
	}
	return store.Key{Table: store.Frontier, Part: string(part), Sort: string(sort)}
}

func dueKey(millis uint64, key []byte) []byte {
	return append(binary.BigEndian.AppendUint64([]byte{dueSpace}, millis), key...)
}

func millis(t time.Time) uint64 {
	if t.IsZero() {
		return 0
	}
	return uint64(max(t.UnixMilli(), 1))
}

// view calls read with a key's value, if it has one.
func view(db *pebble.DB, key []byte, read func(value []byte) error) error {
	value, closer, err := db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil
	} else if err != nil {
		return explain(err)
	}
	return errors.Join(read(value), closer.Close())
}

// walk calls read for up to limit keys that have the prefix and follow after, which may be nil.
func walk(db *pebble.DB, prefix, after []byte, limit int, read func(key, value []byte) error) error {
	// Keys are UTF-8 text, which never holds this byte.
	bounds := &pebble.IterOptions{LowerBound: prefix, UpperBound: append(bytes.Clone(prefix), 0xff)}
	if bytes.Compare(after, prefix) >= 0 {
		bounds.LowerBound = append(bytes.Clone(after), 0)
	}
	if bytes.Compare(bounds.LowerBound, bounds.UpperBound) >= 0 {
		return nil
	}
	it, err := db.NewIter(bounds)
	if err != nil {
		return err
	}
	for ok := it.First(); ok && err == nil; ok = it.Next() {
		err = read(it.Key(), it.Value())
		limit--
		if limit == 0 {
			break
		}
	}
	return errors.Join(err, explain(it.Close()))
}

func (t *tables) Get(_ context.Context, keys []store.Key) ([]store.Item, error) {
	items := make([]store.Item, 0, len(keys))
	for some := range slices.Chunk(keys, readsPerLock) {
		encoded := make([][]byte, len(some))
		for i, key := range some {
			encoded[i] = encodeKey(key)
		}
		t.mu.Lock()
		entries, err := t.cache.read(t.db, encoded, true)
		t.mu.Unlock()
		if err != nil {
			return nil, err
		}
		for i, e := range entries {
			items = append(items, e.item(some[i]))
		}
	}
	return items, nil
}

func (t *tables) Scan(_ context.Context, r store.Range) (items []store.Item, err error) {
	after := encodeKey(store.Key{Table: r.Table, Part: r.Part, Sort: r.After})
	prefix := encodeKey(store.Key{Table: r.Table, Part: r.Part, Sort: r.Prefix})
	err = walk(t.db, prefix, after, r.Limit, func(key, value []byte) error {
		items = append(items, decodeEntry(value).item(decodeKey(key)))
		return nil
	})
	return items, err
}

func (t *tables) Keys(_ context.Context, table store.Table, prefixes []string, batch func([]store.Key) error) error {
	return pageKeys(table, prefixes, batch, t.keysAfter)
}

// pageKeys implements Keys with a function that reads one batch.
func pageKeys(table store.Table, prefixes []string, batch func([]store.Key) error,
	next func(string, store.Key) ([]store.Key, error)) error {
	for _, prefix := range prefixes {
		for after := (store.Key{Table: table}); ; {
			keys, err := next(prefix, after)
			if err != nil {
				return err
			} else if len(keys) == 0 {
				break
			}
			after = keys[len(keys)-1]
			if err := batch(keys); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tables) keysAfter(prefix string, after store.Key) (keys []store.Key, err error) {
	start := encodeKey(store.Key{Table: after.Table, Part: prefix})
	err = walk(t.db, start[:len(start)-1], encodeKey(after), keysBatch, func(key, _ []byte) error {
		keys = append(keys, decodeKey(key))
		return nil
	})
	return keys, err
}

func (t *tables) Transact(_ context.Context, writes []store.Write) error {
	_, err := t.write(writes, true)
	return err
}

func (t *tables) PutEach(_ context.Context, puts []store.Write) ([]bool, error) {
	return t.write(puts, false)
}

// write syncs only transactions. Pebble's log is ordered, so that makes all earlier writes durable too.
func (t *tables) write(writes []store.Write, atomic bool) ([]bool, error) {
	if err := store.CheckWrites(writes, atomic); err != nil {
		return nil, err
	}
	batch := t.db.NewBatch()
	defer batch.Close()
	applied, err := t.apply(batch, writes, atomic)
	if err == nil && atomic && t.durable && !batch.Empty() {
		// Outside the lock, so that transactions share their syncs.
		err = batch.SyncWait()
	}
	return applied, err
}

func (t *tables) apply(batch *pebble.Batch, writes []store.Write, atomic bool) ([]bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	applied, keys := make([]bool, len(writes)), make([][]byte, len(writes))
	for i, w := range writes {
		keys[i] = encodeKey(w.Key)
	}
	before, err := t.cache.read(t.db, keys, false)
	if err != nil {
		return nil, err
	}
	for i, w := range writes {
		applied[i] = w.If == store.Any || w.If == before[i].version
		if applied[i] {
			err = stageWrite(batch, keys[i], before[i], w)
		} else if atomic {
			err = store.ErrConflict
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case batch.Empty():
	case atomic && t.durable:
		err = t.db.ApplyNoSyncWait(batch, pebble.Sync)
	default:
		err = t.db.Apply(batch, pebble.NoSync)
	}
	if err != nil {
		clear(t.cache)
		return nil, err
	}
	for i, w := range writes {
		if applied[i] {
			t.cache.add(keys[i], entryOf(w))
		}
	}
	return applied, nil
}

func (e entry) item(key store.Key) store.Item {
	item := store.Item{Key: key, Version: e.version, Data: e.data}
	if e.due != 0 {
		item.Due = time.UnixMilli(int64(e.due))
	}
	return item
}

// entryOf returns the entry that a write leaves in Pebble.
func entryOf(w store.Write) (e entry) {
	if !w.Delete {
		e.version, e.data = w.Version, w.Data
		if w.Table == store.Frontier {
			e.due = millis(w.Due)
		}
	}
	return e
}

// stageWrite adds a write to the batch, and moves its item in the due index.
func stageWrite(batch *pebble.Batch, key []byte, was entry, w store.Write) (err error) {
	now := entryOf(w)
	if w.Delete {
		err = batch.Delete(key, nil)
	} else {
		err = batch.Set(key, now.encode(), nil)
	}
	if was.due != now.due && was.due != 0 {
		err = errors.Join(err, batch.Delete(dueKey(was.due, key), nil))
	}
	if was.due != now.due && now.due != 0 {
		err = errors.Join(err, batch.Set(dueKey(now.due, key), nil, nil))
	}
	return err
}

// Due reads from one snapshot, so an item that the caller makes due again is not listed again.
func (t *tables) Due(_ context.Context, by time.Time, batch func([]store.Key) error) error {
	it, err := t.db.NewIter(&pebble.IterOptions{LowerBound: dueKey(0, nil), UpperBound: dueKey(millis(by)+1, nil)})
	if err != nil {
		return err
	}
	for ok := it.First(); ok && err == nil; {
		var keys []store.Key
		for ; ok && len(keys) < dueBatch; ok = it.Next() {
			keys = append(keys, decodeKey(it.Key()[len(dueKey(0, nil)):]))
		}
		err = batch(keys)
	}
	return errors.Join(err, explain(it.Close()))
}

func (t *tables) Earliest(_ context.Context, from time.Time, limit int) (items []store.Item, err error) {
	it, err := t.db.NewIter(&pebble.IterOptions{LowerBound: dueKey(millis(from), nil), UpperBound: []byte{dueSpace + 1}})
	if err != nil {
		return nil, err
	}
	for ok := it.First(); ok && len(items) < limit; ok = it.Next() {
		due := time.UnixMilli(int64(binary.BigEndian.Uint64(it.Key()[1:])))
		items = append(items, store.Item{Key: decodeKey(it.Key()[len(dueKey(0, nil)):]), Due: due})
	}
	return items, explain(it.Close())
}
