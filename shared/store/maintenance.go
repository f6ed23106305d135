package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// updateTries bounds the tries of a write that races with a running crawl.
const updateTries = 20

// Update builds a transaction and commits it, and starts again after ErrConflict.
func (s *Store) Update(ctx context.Context, build func(*Tx) error) (err error) {
	for range updateTries {
		var t Tx
		if err = build(&t); err == nil {
			err = s.Commit(ctx, &t)
		}
		if !errors.Is(err, ErrConflict) {
			break
		}
	}
	return err
}

// Recount recomputes a source's totals after its URLs' records were changed outside a run. The open run, or else the
// next one, then scans all of them and does not rely on the due lists.
func (s *Store) Recount(ctx context.Context, name string) error {
	totals := model.Totals{At: time.Now()}
	err := s.EachSeen(ctx, name, func(seen *model.Seen) error {
		if seen.Known(totals.At) {
			totals.Add(seen)
		}
		return nil
	})
	if err == nil {
		err = s.EachBacklogged(ctx, name, func(*model.Seen) error {
			totals.AddUnclaimed()
			return nil
		})
	}
	if err != nil {
		return err
	}
	return s.Update(ctx, func(t *Tx) error {
		run, err := s.LastRun(ctx, name)
		if err == nil && run.Open() {
			run.Incremental, run.SourceStats = false, nil
			t.PutRun(run)
			run, err = s.Run(ctx, run.ID.Before())
		}
		if err == nil && run.Exists() {
			run.Recount(totals)
			t.PutRun(run)
		}
		return err
	})
}

// NoteDamage records that a reader has met damage in a source's data, for status to show. An empty cause
// clears it.
func (s *Store) NoteDamage(ctx context.Context, name, cause string) error {
	return s.Update(ctx, func(t *Tx) error {
		source, err := s.Source(ctx, name)
		if err == nil && source.Exists() && source.Damage != cause {
			source.Damage = cause
			t.PutSource(source)
		}
		return err
	})
}

// NotedDamage returns ErrDamaged if NoteDamage has recorded damage that has not been cleared.
func (s *Store) NotedDamage(ctx context.Context, name string) error {
	source, err := s.Source(ctx, name)
	if err == nil && source.Damage != "" {
		return fmt.Errorf("%w: %s", ErrDamaged, source.Damage)
	}
	return err
}

// DeleteIndexes deletes a source's due lists, run logs and pages set aside. The catalog stays, because it knows what
// earlier exports contained, and it learns of removals from tombstones.
func (s *Store) DeleteIndexes(ctx context.Context, source string, runs int) error {
	for number := max(runs-1, 1); number <= runs; number++ {
		if err := s.DeleteRunLogs(ctx, model.RunID{Source: source, Number: number}); err != nil {
			return err
		}
	}
	for _, list := range model.Recrawl.DueLists() {
		if err := s.deletePart(ctx, Seen, duePart(source, list)); err != nil {
			return err
		}
	}
	return s.eachObject(ctx, StagedPrefix+source+asideSuffix+"/", "", func(o Object) error {
		return s.bucket.Delete(ctx, []string{o.Key})
	})
}
