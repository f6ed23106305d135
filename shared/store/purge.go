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

// DeleteOriginals deletes the records of where bodies are stored, so that the next fetch of each stores it again.
func (s *Store) DeleteOriginals(ctx context.Context, source string, digests []string) error {
	keys := make([]Key, len(digests))
	for i, digest := range digests {
		keys[i] = originalKey(source)(&model.Original{Digest: digest})
	}
	return s.deleteKeys(ctx, keys)
}

// EachOriginal passes on the records of all of a source's bodies.
func (s *Store) EachOriginal(ctx context.Context, source string, each func(*model.Original)) error {
	prefix := originalKey(source)(&model.Original{}).Part
	return s.tables.Keys(ctx, Seen, []string{prefix}, func(keys []Key) error {
		blank := func(key Key) *model.Original { return &model.Original{Digest: strings.TrimPrefix(key.Part, prefix)} }
		originals, err := load(ctx, s, keys, blank, originalKey(source))
		for _, o := range originals {
			if o.Exists() {
				each(o)
			}
		}
		return err
	})
}

// Objects lists the objects of a source in some of the bucket's top-level folders.
func (s *Store) Objects(ctx context.Context, source string, folders ...string) ([]Object, error) {
	var prefixes []string
	for _, folder := range folders {
		prefixes = append(prefixes, folder+source+"/")
		if folder == StagedPrefix {
			prefixes = append(prefixes, folder+source+asideSuffix+"/")
		}
	}
	return s.list(ctx, prefixes...)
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
	objects, err := s.bucket.List(ctx, RowsKey(g), "", 1)
	return len(objects) > 0, err
}

// OpenSegments reads a run's open segments.
func (s *Store) OpenSegments(ctx context.Context, id model.RunID) ([]*model.Segment, error) {
	return scan[model.Segment](ctx, s, Range{Table: Frontier, Part: segmentPrefix + runPath(id)})
}

// ReadStaged checks that any staged object can be read, and returns its pages if it holds pages.
func (s *Store) ReadStaged(ctx context.Context, key string) ([]model.Page, error) {
	switch _, name, _ := strings.Cut(path.Base(key), "."); Staged(name) {
	case Results, Parsed:
		return s.readPages(ctx, key)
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
	return stagePages(ctx, s.bucket.Replace, key, pages)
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
	data, err := s.read(ctx, key)
	err = s.eachLine(key, data, err, func(line []byte) (err error) {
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
