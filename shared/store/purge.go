package store

import (
	"context"
	"encoding/json"
	"errors"

	"weft/shared/crawl"
)

// DeleteSeen forgets a URL.
func (t *Tx) DeleteSeen(source, url string) { t.delete(seenKey(source, url), Any) }

// DeleteOriginal forgets which answer holds a body, so that the next one to give it stores it.
func (t *Tx) DeleteOriginal(source, digest string) {
	t.delete(originalKey(source)(&crawl.Original{Digest: digest}), Any)
}

// EditWARC stores a WARC object again, as edit has changed it. One that has expired is left out.
func (s *Store) EditWARC(ctx context.Context, key string, edit func(records []byte) error) error {
	records, err := s.read(ctx, key)
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if err := edit(records); err != nil {
		return err
	}
	return s.bucket.Replace(ctx, key, records)
}

// DropRows removes rows from a rows file, and returns how many.
func (s *Store) DropRows(ctx context.Context, key string, drop func(crawl.Row) bool) (int, error) {
	return dropLines(ctx, s, key, drop)
}

// DropRefused removes some of a source's refused links, and returns how many.
func (s *Store) DropRefused(ctx context.Context, source string, drop func(crawl.RefusedLink) bool) (total int, err error) {
	err = s.eachObject(ctx, LinksPrefix+source+"/", func(o Object) error {
		n, err := dropLines(ctx, s, o.Key, drop)
		total += n
		return err
	})
	return total, err
}

// dropLines keeps the other lines byte for byte, with any fields that this weft does not know.
func dropLines[T any](ctx context.Context, s *Store, key string, drop func(T) bool) (dropped int, err error) {
	var kept []byte
	err = s.eachLine(ctx, key, func(line []byte) error {
		var v T
		if err := json.Unmarshal(line, &v); err != nil {
			return err
		}
		if drop(v) {
			dropped++
		} else {
			kept = append(append(kept, line...), '\n')
		}
		return nil
	})
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	} else if err != nil || dropped == 0 {
		return 0, err
	}
	return dropped, s.bucket.Replace(ctx, key, pack(kept))
}
