package store

import (
	"context"
	"errors"
	"path"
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

// StoredBodies returns, by digest, the locations of the bodies that a rows file refers to. A missing or damaged file
// has none.
func (s *Store) StoredBodies(ctx context.Context, key string) (map[string]model.Extent, error) {
	rows, err := s.Rows(ctx, key)
	if err != nil {
		return nil, unlessLost(err)
	}
	bodies := map[string]model.Extent{}
	for _, row := range rows {
		if row.Stored && row.Digest != "" {
			bodies[row.Digest] = row.WARC
		}
	}
	return bodies, nil
}

// Responses reads a source's stored responses by their digests.
type Responses struct {
	store  *Store
	source string
	// files has the StoredBodies of the rows files that were read last.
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
	file := originals[0].Rows
	bodies, cached := r.files.Get(file)
	if !cached {
		if bodies, err = r.store.StoredBodies(ctx, file); err != nil {
			return nil, err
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

// unlessLost drops an error which says that an object is missing or damaged.
func unlessLost(err error) error {
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrDamaged) {
		return nil
	}
	return err
}
