package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/weftcrawl/weft/shared/model"
)

// Store reads and writes weft's records. A read of a record that does not exist returns a new one,
// with its name filled in and version 0.
type Store struct {
	tables  Tables
	bucket  Bucket
	decoder func() *zstd.Decoder
}

// New returns the store on the given ports.
func New(tables Tables, bucket Bucket) *Store {
	return &Store{tables: tables, bucket: bucket, decoder: sync.OnceValue(newDecoder)}
}

type record interface{ Stamp() *int64 }

// load makes a blank record for each name, and fills in those that exist.
func load[N any, R record](ctx context.Context, s *Store, names []N, blank func(N) R, key func(R) Key) ([]R, error) {
	records, keys := make([]R, len(names)), make([]Key, len(names))
	for i, name := range names {
		records[i] = blank(name)
		keys[i] = key(records[i])
	}
	if len(keys) == 0 {
		return records, nil
	}
	items, err := s.tables.Get(ctx, keys)
	for i, item := range items {
		if err := decode(item, records[i]); err != nil {
			return records, err
		}
	}
	return records, err
}

func loadOne[R record](ctx context.Context, s *Store, r R, key func(R) Key) (R, error) {
	_, err := load(ctx, s, []R{r}, func(r R) R { return r }, key)
	return r, err
}

// pointer is a pointer to a record of type T.
type pointer[T any] interface {
	*T
	record
}

// scan decodes a range into new records. A Limit of 0 means all of them.
func scan[T any, R pointer[T]](ctx context.Context, s *Store, r Range) (records []R, err error) {
	all := r.Limit == 0
	r.Limit = cmp.Or(r.Limit, listPage)
	for {
		items, err := s.tables.Scan(ctx, r)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			if err := decodeOnto(item, &records); err != nil {
				return nil, err
			}
			r.After = item.Sort
		}
		if !all || len(items) < r.Limit {
			return records, nil
		}
	}
}

func decodeOnto[T any, R pointer[T]](item Item, records *[]R) error {
	r := R(new(T))
	*records = append(*records, r)
	return decode(item, r)
}

func decode(item Item, into record) error {
	if item.Version == 0 {
		return nil
	}
	*into.Stamp() = item.Version
	if r, ok := into.(indexed); ok {
		*r.IndexTime() = item.Due
	}
	if err := json.Unmarshal(item.Data, into); err != nil {
		return fmt.Errorf("read item %s %s: %w", item.Part, item.Sort, err)
	}
	return nil
}

// Marshal returns JSON that does not escape <, > and &, which are common in URLs and text.
func Marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// Tx collects writes. Each record is encoded when it is added, and is written on the condition that it has not changed
// since it was read.
type Tx struct {
	writes []Write
	stamps []*int64
	err    error
}

func (t *Tx) put(key Key, r record, due time.Time) *Write {
	stamp := r.Stamp()
	return t.add(Write{Item: Item{Key: key, Version: *stamp + 1, Due: due}, If: *stamp}, r, stamp)
}

// overwrite adds a put with no condition, for a record that something else protects.
func (t *Tx) overwrite(key Key, v any) *Write {
	return t.add(Write{Item: Item{Key: key, Version: 1}, If: Any}, v, new(int64))
}

func (t *Tx) delete(key Key, version int64) {
	t.add(Write{Item: Item{Key: key}, Delete: true, If: version}, nil, new(int64))
}

func (t *Tx) add(w Write, v any, stamp *int64) *Write {
	if !w.Delete && t.err == nil {
		w.Data, t.err = Marshal(v)
	}
	t.writes, t.stamps = append(t.writes, w), append(t.stamps, stamp)
	return &t.writes[len(t.writes)-1]
}

// Join adds the writes of another transaction.
func (t *Tx) Join(other *Tx) {
	t.writes, t.stamps = append(t.writes, other.writes...), append(t.stamps, other.stamps...)
	t.err = cmp.Or(t.err, other.err)
}

// Commit applies all of the writes or, with ErrConflict, none. The records then have their new versions.
func (s *Store) Commit(ctx context.Context, t *Tx) error {
	if t.err != nil || len(t.writes) == 0 {
		return t.err
	}
	t.expireJobItems()
	if err := s.tables.Transact(ctx, t.writes); err != nil {
		return err
	}
	for i, w := range t.writes {
		*t.stamps[i] = w.Version
	}
	return nil
}

// CommitEach applies the puts independently, and reports which of them were certainly applied.
func (s *Store) CommitEach(ctx context.Context, t *Tx) ([]bool, error) {
	if t.err != nil || len(t.writes) == 0 {
		return nil, t.err
	}
	t.expireJobItems()
	applied, err := s.tables.PutEach(ctx, t.writes)
	if err != nil {
		return nil, err
	}
	for i, w := range t.writes {
		if applied[i] {
			*t.stamps[i] = w.Version
		}
	}
	return applied, nil
}

type format struct {
	model.Versioned
	Format int `json:"format"`
}

func formatKey(*format) Key { return Key{Frontier, "format", "-"} }

// CheckFormat refuses data that a newer weft has stored.
func (s *Store) CheckFormat(ctx context.Context) error {
	version, err := s.Format(ctx)
	return cmp.Or(err, CheckFormat(version))
}

// CheckFormat refuses a format version that is newer than this weft's.
func CheckFormat(version int) error {
	if version > model.Format {
		return fmt.Errorf("the data has format version %d, and this weft reads up to version %d; use a newer weft",
			version, model.Format)
	}
	return nil
}

// Format returns the version of the tables, or 0 if nothing has marked them yet.
func (s *Store) Format(ctx context.Context) (int, error) {
	f, err := loadOne(ctx, s, &format{}, formatKey)
	return f.Format, err
}

// MarkFormat raises the tables' version to this weft's, so that an older one refuses them.
func (s *Store) MarkFormat(ctx context.Context) error {
	f, err := loadOne(ctx, s, &format{}, formatKey)
	if err != nil || f.Format >= model.Format {
		return cmp.Or(err, CheckFormat(f.Format))
	}
	var t Tx
	f.Format = model.Format
	t.put(formatKey(f), f, time.Time{})
	_, err = s.CommitEach(ctx, &t)
	return err
}
