package store

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/warc"
)

// RowsKey returns the key of a segment's rows file.
func RowsKey(g *model.Segment) string { return runObjectKey(RowsPrefix, g.Run, g.ID) + linesSuffix }

// RowsKeyOf returns the key of the rows file that refers to a WARC record.
func RowsKeyOf(record model.Extent) string {
	run := path.Dir(strings.TrimPrefix(record.Object, WARCPrefix))
	return RowsPrefix + run + "/" + SegmentOf(record.Object) + linesSuffix
}

// RowFilesAfter lists up to limit of a source's rows files whose keys come after the given one.
func (s *Store) RowFilesAfter(ctx context.Context, source, after string, limit int) ([]string, error) {
	objects, err := s.bucket.List(ctx, RowsPrefix+source+"/", after, limit)
	return model.Map(objects, func(o Object) string { return o.Key }), err
}

// RowsWithBodies returns the rows of a file whose WARC records hold a body. A missing or damaged file has none.
func (s *Store) RowsWithBodies(ctx context.Context, key string) ([]model.Row, error) {
	rows, err := s.Rows(ctx, key)
	if err != nil {
		return nil, unlessLost(err)
	}
	return slices.DeleteFunc(rows, func(row model.Row) bool { return !row.Stored || row.Digest == "" }), nil
}

// Responses reads a source's stored responses by their digests.
type Responses struct {
	store  *Store
	source string
	// files has, by digest, the locations of the bodies in the rows files that were read last.
	files *budget.Cache[string, map[string]model.Extent]
}

// Responses returns a reader for one step or one query. It must not be kept longer, since a prune moves records.
func (s *Store) Responses(source string) Responses {
	return Responses{s, source, budget.NewCache[string, map[string]model.Extent](4 << 20)}
}

// Get returns the response that holds a body, or nil if that has been removed, has expired or is damaged.
func (r Responses) Get(ctx context.Context, digest string) (*warc.Response, error) {
	originals, err := r.store.Originals(ctx, r.source, digest)
	if err != nil || originals[0].Rows == "" {
		return nil, err
	}
	return r.In(ctx, originals[0].Rows, digest)
}

// In is Get for a caller that knows the rows file. It also finds sitemaps, which have no Original.
func (r Responses) In(ctx context.Context, file, digest string) (*warc.Response, error) {
	bodies, cached := r.files.Get(file)
	if !cached {
		rows, err := r.store.RowsWithBodies(ctx, file)
		if err != nil {
			return nil, err
		}
		bodies = make(map[string]model.Extent, len(rows))
		for _, row := range rows {
			bodies[row.Digest] = row.WARC
		}
		const perBody = 256
		r.files.Put(file, bodies, (1+len(bodies))*perBody)
	}
	if bodies[digest].Length == 0 {
		return nil, nil
	}
	record, err := r.store.Record(ctx, bodies[digest])
	if err != nil {
		return nil, unlessLost(err)
	}
	if response, err := warc.Decode(record); err == nil {
		return &response, nil
	}
	return nil, nil
}

// IsLost reports whether an error says that an object is missing or damaged.
func IsLost(err error) bool { return errors.Is(err, ErrNotFound) || errors.Is(err, ErrDamaged) }

// unlessLost drops such an error.
func unlessLost(err error) error {
	if IsLost(err) {
		return nil
	}
	return err
}
