package store

import (
	"context"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
)

// indexLead is how much too early the due index may list a record. A move in the index costs as much as ten reads, and
// each sweep reads a record that is listed early once.
const indexLead = 5 * time.Minute

type indexed interface {
	record
	IndexTime() *time.Time
}

// putIndexed writes a record, and leaves it where it is in the due index if that is early enough but not too early.
func (t *Tx) putIndexed(key Key, r indexed, due time.Time) {
	at := r.IndexTime()
	if at.IsZero() || at.After(due) || due.Sub(*at) > indexLead {
		*at = due.Truncate(time.Millisecond)
	}
	t.put(key, r, *at)
}

// Overdue is the current state of a batch of records that the due index listed.
type Overdue struct {
	Hosts    []*frontier.Host
	Segments []*model.Segment
	Runs     []*model.Run
}

// Overdue passes on the hosts and segments that were due by the given time, and the runs that are not swept. Some
// of the hosts and segments may not be due yet.
func (s *Store) Overdue(ctx context.Context, by time.Time, batch func(Overdue) error) error {
	return s.tables.Due(ctx, by, func(keys []Key) error { return s.readDue(ctx, keys, batch) })
}

func (s *Store) readDue(ctx context.Context, keys []Key, batch func(Overdue) error) error {
	items, err := s.tables.Get(ctx, keys)
	if err != nil {
		return err
	}
	var o Overdue
	seen := map[Key]bool{}
	for i, item := range items {
		// A lagging index can list an item under two times.
		if item.Version == 0 || seen[keys[i]] {
			continue
		}
		seen[keys[i]] = true
		switch part := keys[i].Part; {
		case strings.HasPrefix(part, hostPrefix):
			err = decodeOnto(item, &o.Hosts)
		case strings.HasPrefix(part, segmentPrefix):
			err = decodeOnto(item, &o.Segments)
		case strings.HasPrefix(part, runPrefix):
			err = decodeOnto(item, &o.Runs)
		}
		if err != nil {
			return err
		}
	}
	return batch(o)
}

// MayBeDue reports whether the key is of a kind that the due index can list: a host, a segment or a run.
func (k Key) MayBeDue() bool {
	return k.Table == Frontier && (strings.HasPrefix(k.Part, hostPrefix) || strings.HasPrefix(k.Part, segmentPrefix) ||
		(strings.HasPrefix(k.Part, runPrefix) && k.Sort == runSort))
}
