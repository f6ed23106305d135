package local

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftcrawl/weft/shared/store"
)

// A skippable frame is this number and a length, and then as many bytes that zstd passes over.
const (
	skippableMagic  = 0x184d2a50
	skippableHeader = 8
)

// Replace leaves none of the old bytes in the pack. A zstd object moves to the pack's end even if
// its size is the same, since a crash half-way through writing over it would lose all of its lines.
func (b *bucket) Replace(_ context.Context, key string, data []byte) error {
	if folder := looseFolder(key); folder != "" {
		return b.replaceLoose(folder, key, data)
	}
	p := b.lockPack(path.Dir(key))
	defer p.mu.Unlock()
	old, found, err := b.lookup(objectSpace, key)
	switch {
	case err != nil:
		return err
	case !found:
		return fmt.Errorf("%s: %w", key, store.ErrNotFound)
	case strings.HasSuffix(key, ".zst"):
		// One batch moves the object and notes the old place, which the next Open covers after a crash.
		batch := b.db.NewBatch()
		defer batch.Close()
		err := errors.Join(
			b.extend(p, key, data, batch),
			batch.Set(coverKey(old), nil, nil),
			batch.Set(spaced(garbageSpace, path.Dir(key)), nil, nil),
		)
		if err != nil {
			return err
		}
		if err := batch.Commit(&pebble.WriteOptions{Sync: b.durable}); err != nil {
			return err
		}
		return errors.Join(b.closePack(p), b.coverOld())
	case old.size != int64(len(data)):
		return fmt.Errorf("%s has %d bytes, and cannot be replaced with %d", key, old.size, len(data))
	}
	return b.overwrite(old, data)
}

func (b *bucket) replaceLoose(folder, key string, data []byte) error {
	p, err := b.writeLoose(folder, data)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	old, found, err := b.lookup(objectSpace, key)
	if !found {
		return errors.Join(cmp.Or(err, fmt.Errorf("%s: %w", key, store.ErrNotFound)), b.remove(p))
	}
	if err := b.db.Set(spaced(objectSpace, key), p.encode(), &pebble.WriteOptions{Sync: b.durable}); err != nil {
		return err
	}
	return b.remove(old)
}

// coverKey has a NUL before the place, which may begin with the byte at which walk stops.
func coverKey(p place) []byte { return append([]byte{coverSpace, 0}, p.encode()...) }

// coverOld writes skippable frames over the places from which objects have moved.
func (b *bucket) coverOld() error {
	return walk(b.db, []byte{coverSpace}, nil, -1, func(key, _ []byte) error {
		b.moves.Add(1)
		old := decodePlace(key[2:])
		frame := make([]byte, old.size)
		if old.size >= skippableHeader {
			binary.LittleEndian.PutUint32(frame, skippableMagic)
			binary.LittleEndian.PutUint32(frame[4:], uint32(old.size-skippableHeader))
		}
		// Of a pack that is cut or missing, Compact removes what is left.
		if err := b.overwrite(old, frame); err != nil && !errors.Is(err, store.ErrDamaged) {
			return err
		}
		return b.db.Delete(key, pebble.NoSync)
	})
}

func (b *bucket) overwrite(p place, data []byte) error {
	if b.fileSize(p.file) < p.offset+p.size {
		return cutError(b.path(p.file))
	}
	file, err := os.OpenFile(b.path(p.file), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, p.offset)
	return errors.Join(err, b.sync(file), file.Close())
}

// watchedPack fails a read of an object that has moved, whose old place would pass for an empty file.
// It is read only within the object, so the end of the file is damage.
type watchedPack struct {
	file   *os.File
	bucket *bucket
	object store.Object
	moves  int64
}

func (w watchedPack) ReadAt(data []byte, offset int64) (int, error) {
	n, err := w.file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = cutError(w.file.Name())
	}
	if w.bucket.moves.Load() == w.moves {
		return n, err
	}
	if now, _, err := w.bucket.lookup(objectSpace, w.object.Key); err != nil || describe(w.object.Key, now) != w.object {
		return 0, errors.Join(replacedError(w.object.Key), err)
	}
	return n, err
}

func replacedError(key string) error {
	return fmt.Errorf("%s was rewritten while it was read; try again", key)
}
