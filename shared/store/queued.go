package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	// maxListed bounds one listing of the due index. An entry costs about a hundredth of what reading its record does.
	maxListed = 100_000
	// frontHosts is how many of the hosts that have waited longest each sweep reads.
	frontHosts = 32
	// With longQueue hosts that have waited for minutes, a host gains little by being woken on time. It is then read once,
	// when its record is surely due, and not by every sweep from its time in the index on.
	longQueue = 256
	dueBatch  = 500
	// indexLag is how long the due index may take to show a write.
	indexLag = 10 * time.Second
)

// Queued is the hosts that a sweep has not read, each with its time in the due index, which is no later than its
// WakeAt.
type Queued struct {
	// Waiting has those that an earlier sweep has found queued, and Recent those that a later one will read.
	Waiting, Recent map[string]time.Time
	// Read is the next value of Watch.Read.
	Read time.Time
}

// Queued is Overdue for a sweep, which would otherwise read every host that waits in a long queue, each minute. It
// passes on what is due by now or within ahead, except for most of the hosts that were listed before read.
func (s *Store) Queued(
	ctx context.Context, read, now time.Time, ahead time.Duration, batch func(Overdue) error,
) (Queued, error) {
	b := Queued{Waiting: map[string]time.Time{}, Recent: map[string]time.Time{}, Read: now.Add(-indexLead - indexLag)}
	items, err := s.tables.Earliest(ctx, time.UnixMilli(0), maxListed)
	cut := len(items) == maxListed
	if cut && items[0].Due.Before(read) {
		var recent []Item
		recent, err = s.tables.Earliest(ctx, read, maxListed)
		items = slices.DeleteFunc(items, func(item Item) bool { return !item.Due.Before(read) })
		items, cut = append(items, recent...), len(recent) == maxListed
	}
	if err != nil {
		return b, err
	}
	if cut && items[len(items)-1].Due.Before(b.Read) {
		b.Read = items[len(items)-1].Due
	}
	var keys []Key
	hosts := 0
	for _, item := range items {
		name, isHost := strings.CutPrefix(item.Part, hostPrefix)
		switch {
		case item.Due.After(now.Add(ahead)):
		case isHost && item.Due.Before(read) && hosts >= frontHosts:
			b.Waiting[name] = item.Due
		case isHost && !item.Due.Before(b.Read) && len(b.Waiting) >= longQueue:
			b.Recent[name] = item.Due
		case isHost:
			keys, hosts = append(keys, item.Key), hosts+1
		default:
			keys = append(keys, item.Key)
		}
	}
	for some := range slices.Chunk(keys, dueBatch) {
		if err := s.readDue(ctx, some, batch); err != nil {
			return b, err
		}
	}
	return b, nil
}

func watchKey(*model.Watch) Key { return Key{Frontier, "watch", "-"} }

// Watch reads what the last sweep has left.
func (s *Store) Watch(ctx context.Context) (*model.Watch, error) {
	return loadOne(ctx, s, &model.Watch{}, watchKey)
}

// PutWatch writes what a sweep leaves for the next.
func (t *Tx) PutWatch(w *model.Watch) { t.put(watchKey(w), w, time.Time{}) }
