package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	linesSuffix = ".jsonl.zst"
	listPage    = 1000
	maxUnpacked = 4 << 30
)

// Creating a zstd encoder or decoder fails only on bad options.
var encoders = sync.Pool{New: func() any {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20),
		zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
	return e
}}

func newDecoder() *zstd.Decoder {
	// A damaged header can claim any size, which the decoder would allocate.
	d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxUnpacked))
	return d
}

// pack compresses the parts as one frame, without joining them first.
func pack(parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	out := bytes.NewBuffer(make([]byte, 0, size/4))
	e := encoders.Get().(*zstd.Encoder)
	// A bytes.Buffer takes every write, so nothing below can fail.
	e.ResetContentSize(out, int64(size))
	for _, part := range parts {
		_, _ = e.Write(part)
	}
	_ = e.Close()
	e.Reset(nil)
	encoders.Put(e)
	return out.Bytes()
}

// unpack undoes pack. Any failure is ErrDamaged.
func (s *Store) unpack(data []byte) ([]byte, error) {
	text, err := s.decoder().DecodeAll(data, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return text, nil
}

func runObjectKey(prefix string, id model.RunID, name string) string {
	return prefix + runPath(id) + "/" + name
}

// WARCKey returns the key of a segment's WARC object.
func WARCKey(g *model.Segment) string { return runObjectKey(WARCPrefix, g.Run, g.ID+".warc.gz") }

// PutWARC stores a segment's WARC records.
func (s *Store) PutWARC(ctx context.Context, g *model.Segment, records []byte) error {
	if len(records) == 0 {
		return nil
	}
	return s.bucket.Put(ctx, WARCKey(g), records)
}

// Record reads one WARC record.
func (s *Store) Record(ctx context.Context, at model.Extent) ([]byte, error) {
	return s.bucket.ReadAt(ctx, at.Object, at.Offset, at.Length)
}

// PutRefused stores the links that one step of a segment refused.
func (s *Store) PutRefused(ctx context.Context, g *model.Segment, links []model.RefusedLink) error {
	var lines [][]byte
	for _, link := range links {
		line, err := Marshal(link)
		if err != nil {
			return err
		}
		lines = append(lines, append(line, '\n'))
	}
	return s.putLines(ctx, runObjectKey(LinksPrefix, g.Run, fmt.Sprintf("%s-%d", g.ID, g.Cursor.Part)), lines...)
}

// Refused reads some of a source's refused links, oldest run first, from the cursor after. It returns the next cursor,
// or "" at the end.
func (s *Store) Refused(ctx context.Context, source, after string) (links []model.RefusedLink, next string, err error) {
	const files, enough = 100, 5000
	objects, err := s.bucket.List(ctx, LinksPrefix+source+"/", after, files)
	if err != nil {
		return nil, "", err
	}
	for i, o := range objects {
		if !IsBacklog(o.Key) {
			links, err = s.appendRefused(ctx, links, o.Key)
		}
		if err != nil || len(links) >= enough || i == files-1 {
			return links, o.Key, err
		}
	}
	return links, "", nil
}

// AllRefused yields what Refused gives, from the first link to the last. It goes on after a file that cannot be read.
func (s *Store) AllRefused(ctx context.Context, source string) iter.Seq2[[]model.RefusedLink, error] {
	return func(yield func([]model.RefusedLink, error) bool) {
		for after := ""; ; {
			links, next, err := s.Refused(ctx, source, after)
			if !yield(links, err) || next == "" {
				return
			}
			after = next
		}
	}
}

func (s *Store) appendRefused(ctx context.Context, links []model.RefusedLink, key string) ([]model.RefusedLink, error) {
	data, err := s.read(ctx, key)
	err = s.eachLine(key, data, err, func(line []byte) error {
		links = append(links, model.RefusedLink{})
		return json.Unmarshal(line, &links[len(links)-1])
	})
	return links, err
}

// OpenUpload streams a file that a user put under SeedsPrefix.
func (s *Store) OpenUpload(ctx context.Context, key string) (io.ReadCloser, Object, error) {
	return s.bucket.Open(ctx, key)
}

// Upload describes one file under SeedsPrefix, or returns ErrNotFound.
func (s *Store) Upload(ctx context.Context, key string) (Object, error) {
	objects, err := s.bucket.List(ctx, key, "", 1)
	if err != nil || len(objects) == 0 || objects[0].Key != key {
		return Object{}, cmp.Or(err, ErrNotFound)
	}
	return objects[0], nil
}

// Uploads lists the files under SeedsPrefix.
func (s *Store) Uploads(ctx context.Context) ([]Object, error) { return s.list(ctx, SeedsPrefix) }

// list returns the objects under each of the prefixes in turn.
func (s *Store) list(ctx context.Context, prefixes ...string) (objects []Object, err error) {
	for _, prefix := range prefixes {
		err := s.eachObject(ctx, prefix, "", func(o Object) error {
			objects = append(objects, o)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (s *Store) putLines(ctx context.Context, name string, parts ...[]byte) error {
	if len(parts) == 0 {
		return nil
	}
	return s.bucket.Put(ctx, name+linesSuffix, pack(parts...))
}

// eachLine passes on the lines of a file, given the results of read. It returns ErrDamaged if the file does not
// decompress, or if each returns a JSON decoding error.
func (s *Store) eachLine(key string, data []byte, err error, each func([]byte) error) error {
	if err == nil {
		data, err = s.unpack(data)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", key, err)
	}
	for line := range bytes.Lines(data) {
		err := each(bytes.TrimSuffix(line, []byte("\n")))
		_, malformed := errors.AsType[*json.SyntaxError](err)
		_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
		if malformed || mistyped {
			return damaged(key, err)
		} else if err != nil {
			return fmt.Errorf("read %s: %w", key, err)
		}
	}
	return nil
}

// damaged returns the error for an object whose bytes do not decode.
func damaged(key string, cause error) error {
	return fmt.Errorf("read %s: %w: %w", key, ErrDamaged, cause)
}

// read returns an object's bytes. With ErrDamaged it returns the bytes before the damage.
func (s *Store) read(ctx context.Context, key string) ([]byte, error) {
	body, object, err := s.bucket.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data := make([]byte, object.Size)
	n, err := io.ReadFull(body, data)
	return data[:n], err
}

func (s *Store) eachObject(ctx context.Context, prefix, after string, each func(Object) error) error {
	for {
		objects, err := s.bucket.List(ctx, prefix, after, listPage)
		if err != nil {
			return err
		}
		for _, o := range objects {
			if err := each(o); err != nil {
				return err
			}
			after = o.Key
		}
		if len(objects) < listPage {
			return nil
		}
	}
}
