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

// A zstd skippable frame is this magic number, a length, and that many bytes that decoders ignore.
const (
	skippableMagic  = 0x184d2a50
	skippableHeader = 8
)

// replace leaves none of the old bytes in the pack. A zstd object moves to the pack's end even if its size is the
// same, since a crash half-way through writing over it would lose all of its lines.
func (ps *packs) replace(key string, data []byte) error {
	p := ps.lockPack(path.Dir(key))
	defer p.mu.Unlock()
	old, found, err := lookup(ps.db, objectSpace, key)
	switch {
	case err != nil:
		return err
	case !found:
		return fmt.Errorf("%s: %w", key, store.ErrNotFound)
	case strings.HasSuffix(key, ".zst"):
		// One batch moves the object and records its old location, so that Open can blank it after a crash.
		batch := ps.db.NewBatch()
		defer batch.Close()
		err := errors.Join(
			ps.extend(p, key, data, batch),
			batch.Set(movedKey(old), nil, nil),
			batch.Set(spaceKey(garbageSpace, path.Dir(key)), nil, nil),
		)
		if err != nil {
			return err
		}
		if err := batch.Commit(&pebble.WriteOptions{Sync: ps.files.durable}); err != nil {
			return err
		}
		return errors.Join(ps.closePack(p), ps.blankMoved())
	case old.size != int64(len(data)):
		return fmt.Errorf("%s has %d bytes, and cannot be replaced with %d", key, old.size, len(data))
	}
	return ps.files.overwrite(old, data)
}

func (b *bucket) Replace(_ context.Context, key string, data []byte) error {
	folder := looseFolder(key)
	if folder == "" {
		return b.packs.replace(key, data)
	}
	p, err := b.files.writeLoose(folder, data)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	old, found, err := lookup(b.db, objectSpace, key)
	if !found {
		return errors.Join(cmp.Or(err, fmt.Errorf("%s: %w", key, store.ErrNotFound)), b.files.remove(p))
	}
	if err := b.db.Set(spaceKey(objectSpace, key), p.encode(), &pebble.WriteOptions{Sync: b.files.durable}); err != nil {
		return err
	}
	return b.files.remove(old)
}

// movedKey puts a NUL before the location, which may begin with 0xff, the upper bound of walk.
func movedKey(p location) []byte { return append([]byte{movedSpace, 0}, p.encode()...) }

// blankMoved overwrites the old locations of moved objects with skippable frames.
func (ps *packs) blankMoved() error {
	return walk(ps.db, []byte{movedSpace}, nil, -1, func(key, _ []byte) error {
		ps.moves.Add(1)
		old := decodeLocation(key[2:])
		frame := make([]byte, old.size)
		if old.size >= skippableHeader {
			binary.LittleEndian.PutUint32(frame, skippableMagic)
			binary.LittleEndian.PutUint32(frame[4:], uint32(old.size-skippableHeader))
		}
		// If the pack is truncated or missing, Compact removes what is left of it.
		if err := ps.files.overwrite(old, frame); err != nil && !errors.Is(err, store.ErrDamaged) {
			return err
		}
		return ps.db.Delete(key, pebble.NoSync)
	})
}

// watchedPack fails a read of an object that has moved, because its blanked location would decode as an empty file.
// Reads stay within the object, so EOF means damage.
type watchedPack struct {
	file   *os.File
	packs  *packs
	object store.Object
	moves  int64
}

func (w watchedPack) ReadAt(data []byte, offset int64) (int, error) {
	n, err := w.file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = cutError(w.file.Name())
	}
	if w.packs.moves.Load() == w.moves {
		return n, err
	}
	if now, _, err := lookup(w.packs.db, objectSpace, w.object.Key); err != nil || describe(w.object.Key, now) != w.object {
		return 0, errors.Join(replacedError(w.object.Key), err)
	}
	return n, err
}

func replacedError(key string) error {
	return fmt.Errorf("%s was rewritten while it was read; try again", key)
}
