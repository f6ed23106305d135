package store

import (
	"context"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
)

// Overdue is the current state of a batch of records that the due index listed.
type Overdue struct {
	Hosts    []*frontier.Host
	Segments []*model.Segment
	Runs     []*model.Run
}

// Overdue passes on the hosts and segments that were due by the given time, and the runs that are not swept.
func (s *Store) Overdue(ctx context.Context, by time.Time, batch func(Overdue) error) error {
	return s.tables.Due(ctx, by, func(keys []Key) error {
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
	})
}

// MayBeDue reports whether the key is of a kind that the due index can list: a host, a segment or a run.
func (k Key) MayBeDue() bool {
	return k.Table == Frontier && (strings.HasPrefix(k.Part, hostPrefix) || strings.HasPrefix(k.Part, segmentPrefix) ||
		(strings.HasPrefix(k.Part, runPrefix) && k.Sort == runSort))
}
