package store

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"slices"
	"strings"

	"weft/shared/crawl"
)

// DeleteSeen forgets a URL.
func (t *Tx) DeleteSeen(source, url string) { t.delete(seenKey(source, url), Any) }

// DeleteOriginal forgets which answer holds a body, so that the next one to give it stores it.
func (t *Tx) DeleteOriginal(source, digest string) {
	t.delete(originalKey(source)(&crawl.Original{Digest: digest}), Any)
}

// Objects lists the objects of a source in one of the bucket's top-level folders.
func (s *Store) Objects(ctx context.Context, folder, source string) (objects []Object, err error) {
	prefixes := []string{folder + source + "/"}
	if folder == StagedPrefix {
		prefixes = append(prefixes, folder+source+asideSuffix+"/")
	}
	for _, prefix := range prefixes {
		err := s.eachObject(ctx, prefix, func(o Object) error {
			objects = append(objects, o)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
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

// SegmentOf returns the ID of the segment that has written an object of answers, rows or staged pages.
func SegmentOf(key string) string {
	id, _, _ := strings.Cut(path.Base(key), ".")
	return id
}

// HasRows reports whether a segment has written its rows.
func (s *Store) HasRows(ctx context.Context, g *crawl.Segment) (bool, error) {
	objects, err := s.bucket.List(ctx, lastingKey(RowsPrefix, g.Run, g.ID)+linesSuffix, "", 1)
	return len(objects) > 0, err
}

// OpenSegments reads a run's open segments.
func (s *Store) OpenSegments(ctx context.Context, id crawl.RunID) ([]*crawl.Segment, error) {
	return scanAll[crawl.Segment](ctx, s, Frontier, segmentKey(&crawl.Segment{Run: id}).Part, segmentKey)
}

// stagedAs undoes stagedKey.
func stagedAs(key string) (*crawl.Segment, Staged) {
	folder := strings.TrimPrefix(path.Dir(key), StagedPrefix)
	id, name, _ := strings.Cut(path.Base(key), ".")
	return &crawl.Segment{Run: crawl.RunID{Source: folder}, ID: id}, Staged(name)
}

// ReadStaged reads any staged object, and returns its pages if it is one that has some.
func (s *Store) ReadStaged(ctx context.Context, key string) ([]crawl.Page, error) {
	switch g, name := stagedAs(key); name {
	case Answers, Parsed:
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

// ReplaceStaged puts other pages in the place of those that ReadStaged gave.
func (s *Store) ReplaceStaged(ctx context.Context, key string, pages []crawl.Page) error {
	g, name := stagedAs(key)
	return New(s.tables, replacing{s.bucket}).StagePages(ctx, g, name, pages)
}

// replacing is a bucket in which the last write wins.
type replacing struct{ Bucket }

func (r replacing) Put(ctx context.Context, key string, data []byte) error {
	return r.Replace(ctx, key, data)
}

// EditRows stores a rows file again, with the rows that edit keeps and as it leaves them. It returns
// how many it has dropped.
func (s *Store) EditRows(ctx context.Context, key string, edit func(*crawl.Row) (keep bool)) (int, error) {
	return editLines(ctx, s, key, edit)
}

// EditRefused is EditRows for a file of refused links.
func (s *Store) EditRefused(ctx context.Context, key string, edit func(*crawl.RefusedLink) (keep bool)) (int, error) {
	return editLines(ctx, s, key, edit)
}

// editLines keeps an unchanged line byte for byte, with any fields that this weft does not know, and
// does not write an unchanged file.
func editLines[T any](ctx context.Context, s *Store, key string, edit func(*T) bool) (dropped int, err error) {
	var kept []byte
	changed := false
	err = s.eachLine(ctx, key, func(line []byte) (err error) {
		var v T
		if err := json.Unmarshal(line, &v); err != nil {
			return err
		}
		was := v
		if !edit(&v) {
			dropped, changed = dropped+1, true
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
		return 0, nil
	} else if err != nil || !changed {
		return 0, err
	}
	return dropped, s.bucket.Replace(ctx, key, pack(kept))
}
