package query

import (
	"context"
	"errors"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	// arrivalsAtOnce is how many entries of the log are read in one request.
	arrivalsAtOnce = 32
	// filesPerArrival keeps an entry far below the tables' limit on an item's size.
	filesPerArrival = 200
)

var errNoSuchCursor = errors.New("it is past the run's rows")

// arrivals returns some entries of the log of a run's rows files, from a number on. At the log's end it appends the
// files that have been stored since. It returns none if there are no such files, and ended if there will be none.
func arrivals(ctx context.Context, s *store.Store, run *model.Run, from int) (list []*store.Arrival, ended bool, err error) {
	for {
		list, err = s.Arrivals(ctx, run.ID, max(from-1, 0), 1+arrivalsAtOnce)
		last := &store.Arrival{Number: -1}
		switch {
		case err != nil:
			return nil, false, err
		case from > 0 && len(list) == 0:
			return nil, false, errors.Join(ErrBadCursor, errNoSuchCursor)
		case from > 0:
			last, list = list[0], list[1:]
		}
		if len(list) > 0 || last.Last {
			return list, len(list) == 0, nil
		}
		appended, err := appendArrivals(ctx, s, run, last)
		if !appended && !errors.Is(err, store.ErrConflict) {
			return nil, false, err
		}
	}
}

// appendArrivals logs the files that the entries up to last lack, and reports whether it has written anything.
func appendArrivals(ctx context.Context, s *store.Store, run *model.Run, last *store.Arrival) (bool, error) {
	floor, recent := last.Floor, last.Recent
	if !run.Open() {
		floor, recent = "", 0
	}
	files, nextFloor, err := s.RecentRowFiles(ctx, run.ID, floor)
	if err != nil {
		return false, err
	}
	known, err := s.Arrivals(ctx, run.ID, recent, 0)
	if err != nil {
		return false, err
	}
	logged, nextRecent := map[string]bool{}, last.Number+1
	for _, entry := range known {
		for _, file := range entry.Files {
			logged[file] = true
			if file > nextFloor {
				nextRecent = min(nextRecent, entry.Number)
			}
		}
	}
	if len(known) > 0 && known[len(known)-1].Number > last.Number {
		return false, store.ErrConflict
	}
	files = slices.DeleteFunc(files, func(file string) bool { return logged[file] })
	if len(files) == 0 && run.Open() {
		return false, nil
	}
	for number, more := last.Number+1, true; more; number++ {
		n := min(len(files), filesPerArrival)
		entry := &store.Arrival{Run: run.ID, Number: number, Files: files[:n], Floor: floor, Recent: recent}
		files = files[n:]
		more = len(files) > 0
		// The floor rises only when all that lies below it is in the log.
		if !more {
			entry.Floor, entry.Recent, entry.Last = nextFloor, nextRecent, !run.Open()
		}
		var tx store.Tx
		tx.PutArrival(entry)
		if err := s.Commit(ctx, &tx); err != nil {
			return false, err
		}
	}
	return true, nil
}
