package local

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftcrawl/weft/shared/store"
)

// maxInline is the largest loose object that is stored in the index itself, which saves a file and its syncs.
const maxInline = 64 << 10

// bucket is store.Bucket in a folder, with an index of the objects in Pebble. An object exists once it is in the index,
// which happens after its bytes are synced. The entry is durable with the next transaction, and nothing relies on an
// object before a transaction names it. Staged objects, the catalog's and the jobs' are "loose": each has its own file, or is
// inline in the index. The rest are in packs.
type bucket struct {
	db    *pebble.DB
	files files
	packs *packs
	// mu makes the first write of a loose object win.
	mu sync.Mutex
}

// location is where an object's bytes are: in a file of the folder, or inline if there is no file.
type location struct {
	file         string
	offset, size int64
	inline       []byte
}

func (p location) encode() []byte {
	value := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(p.offset)), uint64(p.size))
	return append(append(append(value, p.file...), 0), p.inline...)
}

func decodeLocation(value []byte) location {
	offset, n := binary.Uvarint(value)
	size, m := binary.Uvarint(value[n:])
	file, inline, _ := bytes.Cut(value[n+m:], []byte{0})
	return location{file: string(file), offset: int64(offset), size: int64(size), inline: bytes.Clone(inline)}
}

func spaceKey(space byte, key string) []byte { return append([]byte{space}, key...) }

func newBucket(db *pebble.DB, f files) *bucket {
	ps := &packs{db: db, files: f, generation: generation{db: db}, byFolder: map[string]*pack{}}
	if f.durable {
		ps.generation.path = f.path(generationFile)
	}
	return &bucket{db: db, files: f, packs: ps}
}

// looseFolder returns the folder in which an object has a file of its own, or "" if it goes into a pack.
func looseFolder(key string) string {
	// A pack costs several syncs to open, and a compaction to delete from.
	if store.OfJob(key) {
		return store.StagedPrefix
	}
	for _, folder := range []string{store.StagedPrefix, store.IndexPrefix} {
		if strings.HasPrefix(key, folder) {
			return folder
		}
	}
	return ""
}

func lookup(db *pebble.DB, space byte, key string) (p location, found bool, err error) {
	err = view(db, spaceKey(space, key), func(value []byte) error {
		p, found = decodeLocation(value), true
		return nil
	})
	return p, found, err
}

func (b *bucket) Put(_ context.Context, key string, data []byte) error {
	if !filepath.IsLocal(key) {
		return fmt.Errorf("%q cannot name an object", key)
	}
	folder := looseFolder(key)
	if folder == "" {
		return b.packs.append(key, data)
	}
	p, err := b.files.writeLoose(folder, data)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, found, err := lookup(b.db, objectSpace, key); found || err != nil {
		return errors.Join(err, b.files.remove(p))
	}
	return b.db.Set(spaceKey(objectSpace, key), p.encode(), pebble.NoSync)
}

func (b *bucket) Open(_ context.Context, key string) (io.ReadCloser, store.Object, error) {
	body, object, err := b.section(key)
	if err != nil {
		return nil, object, err
	}
	return body, object, nil
}

func (b *bucket) ReadAt(_ context.Context, key string, offset, length int64) ([]byte, error) {
	body, _, err := b.section(key)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return body.read(key, offset, length)
}

// section is an open object.
type section struct {
	*io.SectionReader
	io.Closer
}

// read returns a range of the object. On an error it returns the bytes read so far.
func (s section) read(key string, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > s.Size()-offset {
		return nil, fmt.Errorf("%d bytes at %d are not within %s", length, offset, key)
	}
	data := make([]byte, length)
	if n, err := io.ReadFull(io.NewSectionReader(s, offset, length), data); err != nil {
		return data[:n], fmt.Errorf("read %d bytes at %d of %s: %w", length, offset, key, err)
	}
	return data, nil
}

func (b *bucket) section(key string) (section, store.Object, error) {
	moves := b.packs.moves.Load()
	p, found, err := lookup(b.db, objectSpace, key)
	object := describe(key, p)
	switch {
	case err != nil:
		return section{}, object, err
	case !found:
		return section{}, object, fmt.Errorf("%s: %w", key, store.ErrNotFound)
	case p.file == "":
		return section{io.NewSectionReader(bytes.NewReader(p.inline), 0, p.size), io.NopCloser(nil)}, object, nil
	}
	file, err := os.Open(b.files.path(p.file))
	if err == nil {
		return section{io.NewSectionReader(watchedPack{file, b.packs, object, moves}, p.offset, p.size), file}, object, nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return section{}, object, err
	}
	// The object may have been deleted since the lookup, or moved by Compact.
	if now, _, err := lookup(b.db, objectSpace, key); err == nil && now.file != p.file {
		return b.section(key)
	}
	cause := store.ErrDamaged
	if looseFolder(key) != "" {
		cause = store.ErrNotFound // a loose object can be made again
	}
	return section{}, object, fmt.Errorf("%w: %s is missing", cause, b.files.path(p.file))
}

// describe uses an object's location as its edition.
func describe(key string, p location) store.Object {
	return store.Object{Key: key, Size: p.size, Edition: p.file + "@" + strconv.FormatInt(p.offset, 10)}
}

func (b *bucket) List(_ context.Context, prefix, after string, limit int) (objects []store.Object, err error) {
	err = walk(b.db, spaceKey(objectSpace, prefix), spaceKey(objectSpace, after), limit, func(key, value []byte) error {
		objects = append(objects, describe(string(key[1:]), decodeLocation(value)))
		return nil
	})
	return objects, err
}

func (b *bucket) Delete(_ context.Context, keys []string) error {
	for _, key := range keys {
		remove := b.deleteLoose
		if looseFolder(key) == "" {
			remove = b.packs.deletePacked
		}
		if err := remove(key); err != nil {
			return err
		}
	}
	return nil
}

func (b *bucket) deleteLoose(key string) error {
	p, found, err := lookup(b.db, objectSpace, key)
	if !found {
		return err
	}
	return errors.Join(b.db.Delete(spaceKey(objectSpace, key), pebble.NoSync), b.files.remove(p))
}
