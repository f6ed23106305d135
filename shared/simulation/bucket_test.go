package simulation

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/store/storetest"
)

// memoryBucket is store.Bucket in a map.
type memoryBucket struct {
	mu      sync.Mutex
	objects map[string][]byte
	sorted  []string
}

func newMemoryBucket() *memoryBucket { return &memoryBucket{objects: map[string][]byte{}} }

func (b *memoryBucket) Put(_ context.Context, key string, data []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i, found := slices.BinarySearch(b.sorted, key); !found {
		b.objects[key], b.sorted = bytes.Clone(data), slices.Insert(b.sorted, i, key)
	}
	return nil
}

func (b *memoryBucket) Replace(ctx context.Context, key string, data []byte) error {
	if err := b.Delete(ctx, []string{key}); err != nil {
		return err
	}
	return b.Put(ctx, key, data)
}

func (b *memoryBucket) get(key string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if data, found := b.objects[key]; found {
		return data, nil
	}
	return nil, store.ErrNotFound
}

func describe(key string, data []byte) store.Object {
	return store.Object{Key: key, Size: int64(len(data)), Edition: strconv.Itoa(len(data))}
}

func (b *memoryBucket) Open(_ context.Context, key string) (io.ReadCloser, store.Object, error) {
	data, err := b.get(key)
	return io.NopCloser(bytes.NewReader(data)), describe(key, data), err
}

func (b *memoryBucket) ReadAt(_ context.Context, key string, offset, length int64) ([]byte, error) {
	data, err := b.get(key)
	if err != nil {
		return nil, err
	}
	part := make([]byte, length)
	_, err = bytes.NewReader(data).ReadAt(part, offset)
	return part, err
}

func (b *memoryBucket) List(_ context.Context, prefix, after string, limit int) (objects []store.Object, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	i, _ := slices.BinarySearch(b.sorted, max(prefix, after+"\x00"))
	for ; i < len(b.sorted) && len(objects) < limit && strings.HasPrefix(b.sorted[i], prefix); i++ {
		objects = append(objects, describe(b.sorted[i], b.objects[b.sorted[i]]))
	}
	return objects, nil
}

func (b *memoryBucket) Delete(_ context.Context, keys []string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, key := range keys {
		if i, found := slices.BinarySearch(b.sorted, key); found {
			b.sorted = slices.Delete(b.sorted, i, i+1)
			delete(b.objects, key)
		}
	}
	return nil
}

func (b *memoryBucket) Compact(context.Context) error { return nil }

// The simulations mean something only if their store behaves as both backends' stores do.
func TestMemoryStoreKeepsTheContract(t *testing.T) {
	t.Run("tables", func(t *testing.T) { storetest.Tables(t, newMemoryTables()) })
	t.Run("bucket", func(t *testing.T) { storetest.Bucket(t, newMemoryBucket()) })
}
