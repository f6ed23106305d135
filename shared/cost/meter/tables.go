package meter

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	writeUnit = 1 << 10
	readUnit  = 4 << 10
	queryPage = 1 << 20
	// attributeBytes is the most that the attributes' names, the version and the times add to an item.
	attributeBytes = 48
	// storedOverhead is what DynamoDB adds to each item when it bills storage.
	storedOverhead = 100
	// dueQueries is one for each shard of the due index.
	dueQueries = 8
)

// Size is the most bytes that DynamoDB counts for an item.
func Size(item store.Item) int {
	return len(item.Part) + len(item.Sort) + len(item.Data) + attributeBytes
}

type tables struct {
	store.Tables
	meter *Meter
}

// Tables returns t, metered.
func (m *Meter) Tables(t store.Tables) store.Tables { return tables{t, m} }

func (t tables) Get(ctx context.Context, keys []store.Key) ([]store.Item, error) {
	items, err := t.Tables.Get(ctx, keys)
	if err != nil {
		t.meter.add(cost.Usage{Reads: float64(len(keys))})
		return nil, err
	}
	reads, counted := 0.0, make(map[store.Key]bool, len(keys))
	for _, item := range items {
		if !counted[item.Key] {
			counted[item.Key] = true
			reads += units(t.remember(item).size, readUnit)
		}
	}
	t.meter.add(cost.Usage{Reads: reads})
	return items, nil
}

// Scan is billed by the total size of its items, rounded up for each page of the response.
func (t tables) Scan(ctx context.Context, r store.Range) ([]store.Item, error) {
	items, err := t.Tables.Scan(ctx, r)
	total := 0
	for _, item := range items {
		total += t.remember(item).size
	}
	t.meter.add(cost.Usage{Reads: units(total, readUnit) + float64(total/queryPage)})
	return items, err
}

// Due reads an index, at half the price of a consistent read.
func (t tables) Due(ctx context.Context, by time.Time, batch func([]store.Key) error) error {
	t.meter.add(cost.Usage{Reads: dueQueries / 2})
	return t.Tables.Due(ctx, by, func(keys []store.Key) error {
		total := 0
		for _, key := range keys {
			total += Size(store.Item{Key: key})
		}
		t.meter.add(cost.Usage{Reads: units(total, readUnit) / 2})
		return batch(keys)
	})
}

func (t tables) Earliest(ctx context.Context, from time.Time, limit int) ([]store.Item, error) {
	items, err := t.Tables.Earliest(ctx, from, limit)
	total := 0
	for _, item := range items {
		total += Size(store.Item{Key: item.Key})
	}
	t.meter.add(cost.Usage{Reads: (dueQueries + units(total, readUnit)) / 2})
	return items, err
}

// Transact costs double, except that a single write is not sent as a transaction.
func (t tables) Transact(ctx context.Context, writes []store.Write) error {
	err := t.Tables.Transact(ctx, writes)
	for _, w := range writes {
		t.count(w, min(len(writes), 2), err == nil)
	}
	return err
}

func (t tables) PutEach(ctx context.Context, puts []store.Write) ([]bool, error) {
	applied, err := t.Tables.PutEach(ctx, puts)
	for i, w := range puts {
		t.count(w, 1, err == nil && applied[i])
	}
	return applied, err
}

// stored is what the price of an item's next write depends on. It is zero for an item that does not exist.
type stored struct {
	version int64
	size    int
	due     time.Time
}

func (t tables) remember(item store.Item) (s stored) {
	if item.Version != 0 {
		s = stored{item.Version, Size(item), item.Due}
	}
	t.meter.recent.Add(item.Key, s)
	return s
}

// count bills a write by the larger of the item before and after, whether or not its condition held.
func (t tables) count(w store.Write, factor int, applied bool) {
	before, known := t.meter.recent.Get(w.Key)
	used := cost.Usage{Writes: float64(factor) * units(max(before.size, Size(w.Item)), writeUnit)}
	if applied {
		if w.If == 0 {
			before, known = stored{}, true
		}
		if w.Delete {
			w.Version, w.Due = 0, time.Time{}
		}
		used.Writes += indexWrites(w, before, known && (w.If == before.version || w.If == store.Any))
		used.TableBytes = storedBytes(t.remember(w.Item).size) - storedBytes(before.size)
	}
	t.meter.add(used)
}

// indexWrites counts a write to leave the due index and one to enter it, and none if the item keeps its time, since
// the index holds only keys. Unless it is known how the item was stored, it is taken to move. The index is written
// outside the transaction, so its price is never doubled.
func indexWrites(w store.Write, before stored, known bool) (n float64) {
	if known && before.due.Equal(w.Due) {
		return 0
	}
	if !before.due.IsZero() || (!known && w.MayBeDue()) {
		n++
	}
	if !w.Due.IsZero() {
		n++
	}
	return n
}

func storedBytes(size int) float64 {
	if size == 0 {
		return 0
	}
	return float64(size + storedOverhead)
}
