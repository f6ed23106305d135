package store

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/model"
)

// DeleteSeen deletes the record of a URL.
func (t *Tx) DeleteSeen(source, url string) { t.delete(seenKey(source, url), Any) }

// DeleteOriginal deletes the record of where a body is stored, so that the next fetch of it stores it again.
func (t *Tx) DeleteOriginal(source, digest string) {
	t.delete(originalKey(source)(&model.Original{Digest: digest}), Any)
}

// EachOriginal passes on the records of all of a source's bodies.
func (s *Store) EachOriginal(ctx context.Context, source string, each func(*model.Original)) error {
	prefix := originalKey(source)(&model.Original{}).Part
	return s.tables.Keys(ctx, Seen, []string{prefix}, func(keys []Key) error {
		digests := make([]string, len(keys))
		for i, key := range keys {
			digests[i] = strings.TrimPrefix(key.Part, prefix)
		}
		originals, err := s.Originals(ctx, source, digests...)
		for _, o := range originals {
			if o.Exists() {
				each(o)
			}
		}
		return err
	})
}

// Objects lists the objects of a source in one of the bucket's top-level folders.
func (s *Store) Objects(ctx context.Context, folder, source string) ([]Object, error) {
	if folder == StagedPrefix {
		return s.list(ctx, folder+source+"/", folder+source+asideSuffix+"/")
	}
	return s.list(ctx, folder+source+"/")
}

// DeleteObjects deletes objects. A missing one is no error.
func (s *Store) DeleteObjects(ctx context.Context, keys ...string) error {
	for some := range slices.Chunk(keys, listPage) {
		if err := s.bucket.Delete(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// Compact returns once the bytes of all that was deleted or replaced are gone.
func (s *Store) Compact(ctx context.Context) error { return s.bucket.Compact(ctx) }

// SegmentOf returns the ID of the segment that wrote a WARC, rows or staged object.
func SegmentOf(key string) string {
	id, _, _ := strings.Cut(path.Base(key), ".")
	id, _, _ = strings.Cut(id, copyMark)
	return id
}

// HasRows reports whether a segment has written its rows.
func (s *Store) HasRows(ctx context.Context, g *model.Segment) (bool, error) {
	objects, err := s.bucket.List(ctx, runObjectKey(RowsPrefix, g.Run, g.ID)+linesSuffix, "", 1)
	return len(objects) > 0, err
}

// OpenSegments reads a run's open segments.
func (s *Store) OpenSegments(ctx context.Context, id model.RunID) ([]*model.Segment, error) {
	return scanAll[model.Segment](ctx, s, Frontier, segmentKey(&model.Segment{Run: id}).Part, segmentKey)
}

// stagedAs is the inverse of stagedKey.
func stagedAs(key string) (*model.Segment, Staged) {
	folder := strings.TrimPrefix(path.Dir(key), StagedPrefix)
	id, name, _ := strings.Cut(path.Base(key), ".")
	return &model.Segment{Run: model.RunID{Source: folder}, ID: id}, Staged(name)
}

// ReadStaged checks that any staged object can be read, and returns its pages if it holds pages.
func (s *Store) ReadStaged(ctx context.Context, key string) ([]model.Page, error) {
	switch g, name := stagedAs(key); name {
	case Results, Parsed:
		return s.StagedPages(ctx, g, name)
	case "": // a robots.txt
		packed, err := s.read(ctx, key)
		if err == nil {
			_, err = s.unpack(packed)
		}
		return nil, err
	}
	_, err := s.readStaged(ctx, key, nil)
	return nil, err
}

// ReplaceStaged overwrites the pages of a staged object.
func (s *Store) ReplaceStaged(ctx context.Context, key string, pages []model.Page) error {
	g, name := stagedAs(key)
	return New(s.tables, replacing{s.bucket}).StagePages(ctx, g, name, pages)
}

// replacing is a bucket in which the last write wins.
type replacing struct{ Bucket }

func (r replacing) Put(ctx context.Context, key string, data []byte) error {
	return r.Replace(ctx, key, data)
}

// EditRows applies edit to each row of a file, and stores the result.
func (s *Store) EditRows(ctx context.Context, key string, edit func(*model.Row)) error {
	return editLines(ctx, s, key, func(row *model.Row) bool {
		edit(row)
		return true
	})
}

// DropRefused removes links from a file of refused ones.
func (s *Store) DropRefused(ctx context.Context, key string, drop func(model.RefusedLink) bool) error {
	return editLines(ctx, s, key, func(link *model.RefusedLink) bool { return !drop(*link) })
}

// editLines keeps an unchanged line byte for byte, with any fields that this weft does not know, and
// does not write an unchanged file.
func editLines[T any](ctx context.Context, s *Store, key string, edit func(*T) (keep bool)) error {
	var kept []byte
	changed := false
	err := s.eachLine(ctx, key, func(line []byte) (err error) {
		var v T
		if err := json.Unmarshal(line, &v); err != nil {
			return err
		}
		was := v
		if !edit(&v) {
			changed = true
			return nil
		}
		if !reflect.DeepEqual(was, v) {
			line, err = Marshal(v)
			changed = true
		}
		kept = append(append(kept, line...), '\n')
		return err
	})
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil || !changed {
		return err
	}
	return s.bucket.Replace(ctx, key, pack(kept))
}
