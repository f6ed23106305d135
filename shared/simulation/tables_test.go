package simulation

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/store"
)

// memoryTables is store.Tables in maps. Pebble cannot run under the fake clock once it has more than
// its memory table holds.
type memoryTables struct {
	mu    sync.Mutex
	parts map[store.Key]*memoryPart
	due   map[store.Key]time.Time
}

type memoryPart struct {
	items map[string]store.Item
	// sorted is kept from the first scan on, since the largest parts are scanned only at the end.
	sorted []string
}

func newMemoryTables() *memoryTables {
	return &memoryTables{parts: map[store.Key]*memoryPart{}, due: map[store.Key]time.Time{}}
}

func (m *memoryTables) part(key store.Key) *memoryPart {
	key.Sort = ""
	if m.parts[key] == nil {
		m.parts[key] = &memoryPart{items: map[string]store.Item{}}
	}
	return m.parts[key]
}

func (m *memoryTables) Get(_ context.Context, keys []store.Key) ([]store.Item, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	items := make([]store.Item, len(keys))
	for i, key := range keys {
		items[i] = m.part(key).items[key.Sort]
		items[i].Key = key
	}
	return items, nil
}

func (m *memoryTables) Scan(_ context.Context, r store.Range) (items []store.Item, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.part(store.Key{Table: r.Table, Part: r.Part})
	if p.sorted == nil {
		p.sorted = slices.Sorted(maps.Keys(p.items))
	}
	i, _ := slices.BinarySearch(p.sorted, max(r.Prefix, r.After+"\x00"))
	for ; i < len(p.sorted) && len(items) < r.Limit && strings.HasPrefix(p.sorted[i], r.Prefix); i++ {
		items = append(items, p.items[p.sorted[i]])
	}
	return items, nil
}

func (m *memoryTables) fails(w store.Write) bool {
	return w.If != store.Any && w.If != m.part(w.Key).items[w.Sort].Version
}

func (m *memoryTables) apply(w store.Write) {
	p := m.part(w.Key)
	i, found := slices.BinarySearch(p.sorted, w.Sort)
	switch {
	case found && w.Delete:
		p.sorted = slices.Delete(p.sorted, i, i+1)
	case !found && !w.Delete && p.sorted != nil:
		p.sorted = slices.Insert(p.sorted, i, w.Sort)
	}
	delete(m.due, w.Key)
	if w.Delete {
		delete(p.items, w.Sort)
		return
	}
	p.items[w.Sort] = w.Item
	if !w.Due.IsZero() {
		m.due[w.Key] = w.Due
	}
}

func (m *memoryTables) Transact(_ context.Context, writes []store.Write) error {
	if err := store.CheckWrites(writes, true); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.ContainsFunc(writes, m.fails) {
		return store.ErrConflict
	}
	for _, w := range writes {
		m.apply(w)
	}
	return nil
}

func (m *memoryTables) PutEach(_ context.Context, puts []store.Write) ([]bool, error) {
	if err := store.CheckWrites(puts, false); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	applied := make([]bool, len(puts))
	for i, w := range puts {
		applied[i] = !m.fails(w)
		if applied[i] {
			m.apply(w)
		}
	}
	return applied, nil
}

func (m *memoryTables) Due(_ context.Context, by time.Time, batch func([]store.Key) error) error {
	m.mu.Lock()
	keys := slices.Collect(maps.Keys(m.due))
	keys = slices.DeleteFunc(keys, func(key store.Key) bool { return m.due[key].After(by) })
	m.mu.Unlock()
	slices.SortFunc(keys, func(a, b store.Key) int { return strings.Compare(a.Part+a.Sort, b.Part+b.Sort) })
	for some := range slices.Chunk(keys, 500) {
		if err := batch(some); err != nil {
			return err
		}
	}
	return nil
}

func (m *memoryTables) Earliest(_ context.Context, from time.Time, limit int) (items []store.Item, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for key, due := range m.due {
		if !due.Before(from) {
			items = append(items, store.Item{Key: key, Due: due.Truncate(time.Millisecond)})
		}
	}
	slices.SortFunc(items, func(a, b store.Item) int {
		if order := a.Due.Compare(b.Due); order != 0 {
			return order
		}
		return strings.Compare(a.Part+a.Sort, b.Part+b.Sort)
	})
	return items[:min(limit, len(items))], nil
}

func (m *memoryTables) Keys(
	_ context.Context, table store.Table, prefixes []string,
	batch func([]store.Key) error,
) error {
	var keys []store.Key
	m.mu.Lock()
	for name, part := range m.parts {
		matches := func(prefix string) bool { return strings.HasPrefix(name.Part, prefix) }
		if name.Table == table && slices.ContainsFunc(prefixes, matches) {
			for _, item := range part.items {
				keys = append(keys, item.Key)
			}
		}
	}
	m.mu.Unlock()
	if len(keys) == 0 {
		return nil
	}
	return batch(keys)
}

// itemLocks is the items that transactions in progress hold.
type itemLocks struct {
	mu   sync.Mutex
	held map[store.Key]bool
}

// hold locks the items for a transaction, and fails if another transaction has any of them.
func (l *itemLocks) hold(writes []store.Write) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.ContainsFunc(writes, func(w store.Write) bool { return l.held[w.Key] }) {
		return false
	}
	if l.held == nil {
		l.held = map[store.Key]bool{}
	}
	for _, w := range writes {
		l.held[w.Key] = true
	}
	return true
}

func (l *itemLocks) release(writes []store.Write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range writes {
		delete(l.held, w.Key)
	}
}
