package meter

import (
	"context"
	"io"
	"strings"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/store"
)

const listPage = 1000

// bucket does not meter Delete and Compact, which are free.
type bucket struct {
	store.Bucket
	meter *Meter
}

// Bucket returns b, metered.
func (m *Meter) Bucket(b store.Bucket) store.Bucket { return bucket{b, m} }

// Put counts the bytes as stored even if the key existed, because the port does not report that.
func (b bucket) Put(ctx context.Context, key string, data []byte) error {
	b.put(key, int64(len(data)))
	return b.Bucket.Put(ctx, key, data)
}

func (b bucket) Upload(ctx context.Context, key string, body *io.SectionReader) error {
	b.put(key, body.Size())
	return store.Upload(ctx, b.Bucket, key, body)
}

func (b bucket) put(key string, size int64) {
	used := cost.Usage{Puts: 1}
	if !strings.HasPrefix(key, store.StagedPrefix) {
		used.BucketBytes = float64(size)
	}
	b.meter.add(used)
}

func (b bucket) Replace(ctx context.Context, key string, data []byte) error {
	b.meter.add(cost.Usage{Puts: 1})
	return b.Bucket.Replace(ctx, key, data)
}

func (b bucket) Open(ctx context.Context, key string) (io.ReadCloser, store.Object, error) {
	b.meter.add(cost.Usage{Gets: 1})
	return b.Bucket.Open(ctx, key)
}

func (b bucket) ReadAt(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	b.meter.add(cost.Usage{Gets: 1})
	return b.Bucket.ReadAt(ctx, key, offset, length)
}

func (b bucket) List(ctx context.Context, prefix, after string, limit int) ([]store.Object, error) {
	objects, err := b.Bucket.List(ctx, prefix, after, limit)
	b.meter.add(cost.Usage{Puts: units(len(objects), listPage)})
	return objects, err
}
