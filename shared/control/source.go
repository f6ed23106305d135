// Package control takes stored data away, in either home: the URLs of a denied prefix, what is damaged,
// answers that later ones have replaced, or a whole source. Each of these can be run again if it is
// cut short. It may import the vocabulary, the rules and store.
package control

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// filesAtOnce is how many objects are read in parallel, to hide the latency of the bucket.
const filesAtOnce = 8

// source is the stored data of one source.
type source struct {
	store *store.Store
	name  string
	last  *model.Run
	mu    *sync.Mutex
}

func openSource(ctx context.Context, s *store.Store, name string) (source, error) {
	record, err := s.Source(ctx, name)
	if err != nil {
		return source{}, err
	}
	last, err := s.Run(ctx, record.LastRun())
	return source{store: s, name: name, last: last, mu: &sync.Mutex{}}, err
}

// steps stops at the first that fails.
func steps(ctx context.Context, list ...func(context.Context) error) error {
	for _, step := range list {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// locked guards what the calls of eachOf share.
func (s source) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// eachOf works on several objects at once. It passes over those that have gone since they were listed.
func eachOf[T any](ctx context.Context, objects []T, each func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for _, o := range objects {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return ignoreNotFound(each(ctx, o))
		})
	}
	return group.Wait()
}

func ignoreNotFound(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

func (s source) eachObject(ctx context.Context, folder string, each func(context.Context, store.Object) error) error {
	objects, err := s.store.Objects(ctx, folder, s.name)
	if err != nil {
		return err
	}
	return eachOf(ctx, objects, each)
}

// eachRowsFile passes on the rows files one at a time, in any order.
func (s source) eachRowsFile(ctx context.Context, each func(key string, rows []model.Row)) error {
	return s.eachObject(ctx, store.RowsPrefix, func(ctx context.Context, o store.Object) error {
		rows, err := s.store.Rows(ctx, o.Key)
		if err == nil {
			s.locked(func() { each(o.Key, rows) })
		}
		return err
	})
}

func (s source) eachSeen(ctx context.Context, each func(*model.Seen)) error {
	return s.store.EachSeen(ctx, s.name, func(seen *model.Seen) error {
		each(seen)
		return nil
	})
}

// editSeen commits what edit makes of the URLs' records.
func (s source) editSeen(ctx context.Context, list []string, edit func(*store.Tx, *model.Seen)) error {
	for some := range slices.Chunk(list, store.MaxTransactItems) {
		err := s.store.Update(ctx, func(tx *store.Tx) error {
			records, err := s.store.Seen(ctx, s.name, some...)
			for _, seen := range records {
				edit(tx, seen)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// unanswered returns a URL's record without what its answers have left.
func unanswered(seen *model.Seen) *model.Seen {
	return &model.Seen{Versioned: seen.Versioned, Link: seen.Link, Run: seen.Run, Waiting: seen.Waiting, History: seen.History}
}

// awaited reports whether the open run may have the URL in a batch. Its record must then keep the
// run from taking it in a second time.
func (s source) awaited(seen *model.Seen) bool {
	return s.last.Open() && seen.Waiting && seen.Run == s.last.ID.Number
}

// waitAgain has the next run ask for the whole of a URL's page.
func (s source) waitAgain(seen *model.Seen, why string) *model.Seen {
	if s.last.Open() && !s.awaited(seen) {
		// A step of the open run that is repeated must not settle it.
		seen.Run = min(seen.Run, s.last.ID.Number-1)
	}
	seen.Waiting, seen.Trouble, seen.Kept.Validators = true, why, model.Validators{}
	return seen
}

func (s source) putRemovals(ctx context.Context, list map[string]bool, why string) error {
	return s.store.PutRemovals(ctx, s.name, slices.Sorted(maps.Keys(list)), model.RuleRemoved+": "+why)
}

func (s source) forgetOriginals(ctx context.Context, digests []string) error {
	for some := range slices.Chunk(digests, store.MaxTransactItems) {
		var tx store.Tx
		for _, digest := range some {
			tx.DeleteOriginal(s.name, digest)
		}
		if err := s.store.Commit(ctx, &tx); err != nil {
			return err
		}
	}
	return nil
}

// recount brings all that is derived from the source's URLs in line with them.
func (s source) recount(ctx context.Context) error {
	// It keeps the next run from relying on the due lists, so it comes before they go.
	if err := s.store.Recount(ctx, s.name); err != nil {
		return err
	}
	now, err := openSource(ctx, s.store, s.name)
	if err != nil {
		return err
	}
	if err := s.store.DeleteIndexes(ctx, s.name, now.last.ID.Number); err != nil {
		return err
	}
	// A census that is under way has lost what it had listed. The run's end begins another.
	return s.store.Update(ctx, func(tx *store.Tx) error {
		segments, err := s.store.OpenSegments(ctx, now.last.ID)
		for _, g := range segments {
			if g.SourceStats != nil {
				tx.CloseSegment(g)
			}
		}
		return err
	})
}

// shared reports whether an answer's body is stored once for all URLs that give it.
func shared(a model.Result) bool {
	return a.Digest != "" && (a.Outcome == model.OK || a.Rule == model.RuleAsset)
}

// extents returns the places of a row's WARC records.
func extents(row *model.Row) []*model.Extent {
	return slices.DeleteFunc(row.Extents(), func(at *model.Extent) bool { return at.Length == 0 })
}

// dropRecords leaves a row without WARC records.
func dropRecords(row *model.Row) {
	for _, at := range row.Extents() {
		*at = model.Extent{}
	}
	row.Stored = false
}

// dropContent leaves a row with only the hashes of its content.
func dropContent(row *model.Row) { row.Content, row.Pruned = nil, row.Pruned || row.Content != nil }

// bare reports whether a row has neither content nor records.
func bare(row *model.Row) bool { return row.Content == nil && len(extents(row)) == 0 }
