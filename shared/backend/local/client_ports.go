package local

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/store"
)

func (c *client) Get(ctx context.Context, keys []store.Key) ([]store.Item, error) {
	r, err := c.call(ctx, request{Method: callGet, Keys: keys})
	return r.Items, err
}

func (c *client) Scan(ctx context.Context, span store.Range) ([]store.Item, error) {
	r, err := c.call(ctx, request{Method: callScan, Range: span})
	return r.Items, err
}

func (c *client) Transact(ctx context.Context, writes []store.Write) error {
	_, err := c.call(ctx, request{Method: callTransact, Writes: writes})
	return err
}

func (c *client) PutEach(ctx context.Context, puts []store.Write) ([]bool, error) {
	r, err := c.call(ctx, request{Method: callPutEach, Writes: puts})
	return r.Applied, err
}

func (c *client) Due(ctx context.Context, by time.Time, batch func([]store.Key) error) error {
	r, err := c.call(ctx, request{Method: callDue, By: by})
	for keys := range slices.Chunk(r.Keys, dueBatch) {
		if err == nil {
			err = batch(keys)
		}
	}
	return err
}

func (c *client) Earliest(ctx context.Context, from time.Time, limit int) ([]store.Item, error) {
	r, err := c.call(ctx, request{Method: callEarliest, By: from, Limit: limit})
	return r.Items, err
}

func (c *client) Put(ctx context.Context, key string, data []byte) error {
	_, err := c.call(ctx, request{Method: callPut, Name: key, Data: data})
	return err
}

func (c *client) Replace(ctx context.Context, key string, data []byte) error {
	_, err := c.call(ctx, request{Method: callReplace, Name: key, Data: data})
	return err
}

func (c *client) ReadAt(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	r, err := c.call(ctx, request{Method: callReadAt, Name: key, Offset: offset, Length: length})
	return r.Data, err
}

func (c *client) List(ctx context.Context, prefix, after string, limit int) ([]store.Object, error) {
	r, err := c.call(ctx, request{Method: callList, Name: prefix, After: after, Limit: limit})
	return r.Objects, err
}

func (c *client) Delete(ctx context.Context, keys []string) error {
	_, err := c.call(ctx, request{Method: callDelete, Names: keys})
	return err
}

func (c *client) Compact(ctx context.Context) error {
	_, err := c.call(ctx, request{Method: callCompact})
	return err
}

func (c *client) Keys(ctx context.Context, table store.Table, prefixes []string, batch func([]store.Key) error) error {
	return pageKeys(table, prefixes, batch, func(prefix string, after store.Key) ([]store.Key, error) {
		r, err := c.call(ctx, request{Method: callKeys, Name: prefix, Keys: []store.Key{after}})
		return r.Keys, err
	})
}

func (c *client) Open(ctx context.Context, key string) (io.ReadCloser, store.Object, error) {
	piece := func(offset int64) (reply, error) {
		return c.call(ctx, request{Method: callPiece, Name: key, Offset: offset})
	}
	r, err := piece(0)
	if err != nil {
		return nil, store.Object{}, err
	}
	return io.NopCloser(&stream{piece: piece, object: r.Objects[0], unread: r.Data}), r.Objects[0], nil
}

// stream reads an object a piece at a time, so it survives a change of owner.
type stream struct {
	piece  func(offset int64) (reply, error)
	object store.Object
	offset int64
	unread []byte
}

func (s *stream) Read(p []byte) (int, error) {
	if s.offset == s.object.Size {
		return 0, io.EOF
	}
	if len(s.unread) == 0 {
		r, err := s.piece(s.offset)
		if err != nil {
			return 0, err
		} else if r.Objects[0] != s.object {
			return 0, replacedError(s.object.Key)
		}
		s.unread = r.Data
	}
	n := copy(p, s.unread)
	s.unread, s.offset = s.unread[n:], s.offset+int64(n)
	return n, nil
}
