package store

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// timeDigits is how many hex digits at the front of a segment's ID give the millisecond at which it was named.
const timeDigits = 11

// RowsFolder returns the prefix of the keys of a run's rows files.
func RowsFolder(id model.RunID) string { return runObjectKey(RowsPrefix, id, "") }

// RecentRowFiles lists a run's rows files whose keys follow floor, without the tombstones. It also returns a floor for
// the next call, below which no file is expected any more. A segment is named shortly before it is opened, and stores
// its rows while it is open. One whose opening was held up for long can still land below the floor, so a reader lists
// once from "" after the run has ended.
func (s *Store) RecentRowFiles(ctx context.Context, id model.RunID, floor string) (keys []string, next string, err error) {
	open, err := s.tables.Scan(ctx, Range{Table: Frontier, Part: segmentPrefix + runPath(id), Limit: 1})
	if err != nil {
		return nil, "", err
	}
	err = s.eachObject(ctx, RowsFolder(id), floor, func(o Object) error {
		if !HoldsRemovals(o.Key) {
			keys = append(keys, o.Key)
		}
		return nil
	})
	if err != nil || len(keys) == 0 {
		return nil, floor, err
	}
	name := fmt.Sprintf("%0*x", timeDigits, namedAt(keys[len(keys)-1]).Add(-model.CommitTime).UnixMilli())
	if len(open) > 0 {
		// A segment's children have names that begin with its own.
		name = min(name, open[0].Sort[:min(timeDigits, len(open[0].Sort))])
	}
	return keys, max(floor, runObjectKey(RowsPrefix, id, name)), nil
}

// namedAt returns when the segment of a rows file was named, or the start of 1970 if its name does not say.
func namedAt(key string) time.Time {
	name := path.Base(key)
	milliseconds, _ := strconv.ParseInt(name[:min(timeDigits, len(name))], 16, 64)
	return time.UnixMilli(milliseconds)
}

// Arrival is one entry in the log of a run's rows files. The files are stored in no order, so the first reader to see
// some appends an entry, and all readers then agree on their order. Entries never change.
type Arrival struct {
	model.Versioned
	Run model.RunID `json:"-"`
	// Number counts from 0.
	Number int      `json:"number"`
	Files  []string `json:"files,omitempty"`
	// Floor is for RecentRowFiles. No entry before number Recent has a file that follows it.
	Floor  string `json:"floor,omitzero"`
	Recent int    `json:"recent,omitzero"`
	// Last is set once the run has ended, and the log has all of its files.
	Last bool `json:"last,omitzero"`
}

func arrivalKey(a *Arrival) Key {
	return Key{Frontier, "arrivals/" + runPath(a.Run), fmt.Sprintf("%010d", a.Number)}
}

// Arrivals reads up to limit entries of a run's log, from a number on. A limit of 0 means all of them.
func (s *Store) Arrivals(ctx context.Context, id model.RunID, from, limit int) ([]*Arrival, error) {
	before := arrivalKey(&Arrival{Run: id, Number: from - 1})
	if from == 0 {
		before.Sort = ""
	}
	return scan[Arrival](ctx, s, Range{Table: Frontier, Part: before.Part, After: before.Sort, Limit: limit})
}

// PutArrival appends an entry to a run's log, unless another reader has taken its number.
func (t *Tx) PutArrival(a *Arrival) { t.put(arrivalKey(a), a, time.Time{}) }
