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
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftcrawl/weft/shared/store"
)

// maxInline is the largest staged object that lives in the index, which saves a file and its syncs.
const maxInline = 64 << 10

// bucket keeps objects in files, and an index of them in Pebble. An object exists once it is in the
// index, which happens after its bytes are synced. The entry is durable with the next transaction,
// and nothing relies on an object before a transaction names it.
//
// A slow crawl makes a segment of every page, so lasting objects are appended to pack files.
// Compressed WARC and JSONL files stay valid when they are joined, so other tools can read the packs.
type bucket struct {
	db         *pebble.DB
	dir        string
	durable    bool
	generation generation
	// moves grows before the old place of a replaced object is covered.
	moves atomic.Int64

	// mu makes the first write win. It also guards packs.
	mu    sync.Mutex
	packs map[string]*pack
}

// place is where an object's bytes are: in a file of the folder, or inline if there is no file.
type place struct {
	file         string
	offset, size int64
	inline       []byte
}

func (p place) encode() []byte {
	value := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(p.offset)), uint64(p.size))
	return append(append(append(value, p.file...), 0), p.inline...)
}

func decodePlace(value []byte) place {
	offset, n := binary.Uvarint(value)
	size, m := binary.Uvarint(value[n:])
	file, inline, _ := bytes.Cut(value[n+m:], []byte{0})
	return place{file: string(file), offset: int64(offset), size: int64(size), inline: bytes.Clone(inline)}
}

func spaced(space byte, key string) []byte { return append([]byte{space}, key...) }

func newBucket(db *pebble.DB, dir string, durable bool) *bucket {
	b := &bucket{db: db, dir: dir, durable: durable, generation: generation{db: db}, packs: map[string]*pack{}}
	if durable {
		b.generation.path = b.path(generationFile)
	}
	return b
}

// looseFolder returns the folder in which an object has a file of its own, or "" if it goes into a pack.
func looseFolder(key string) string {
	for _, folder := range []string{store.StagedPrefix, store.IndexPrefix} {
		if strings.HasPrefix(key, folder) {
			return folder
		}
	}
	return ""
}

func (b *bucket) path(name string) string { return filepath.Join(b.dir, filepath.FromSlash(name)) }

func (b *bucket) lookup(space byte, key string) (p place, found bool, err error) {
	err = view(b.db, spaced(space, key), func(value []byte) error {
		p, found = decodePlace(value), true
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
		return b.append(key, data)
	}
	p, err := b.writeLoose(folder, data)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, found, err := b.lookup(objectSpace, key); found || err != nil {
		return errors.Join(err, b.remove(p))
	}
	return b.db.Set(spaced(objectSpace, key), p.encode(), pebble.NoSync)
}

// writeLoose gives a large object a file in the folder, and returns the place to index.
func (b *bucket) writeLoose(folder string, data []byte) (place, error) {
	if len(data) <= maxInline {
		return place{size: int64(len(data)), inline: data}, nil
	}
	if err := os.MkdirAll(b.path(folder), folderMode); err != nil {
		return place{}, err
	}
	file, err := os.CreateTemp(b.path(folder), "")
	if err != nil {
		return place{}, err
	}
	p := place{file: folder + filepath.Base(file.Name()), size: int64(len(data))}
	_, err = file.Write(data)
	if err := errors.Join(err, b.sync(file), file.Close(), b.syncDir(path.Dir(p.file))); err != nil {
		return place{}, errors.Join(err, b.remove(p))
	}
	return p, nil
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

// read returns, with an error, the bytes that came before it.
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
	moves := b.moves.Load()
	p, found, err := b.lookup(objectSpace, key)
	object := describe(key, p)
	switch {
	case err != nil:
		return section{}, object, err
	case !found:
		return section{}, object, fmt.Errorf("%s: %w", key, store.ErrNotFound)
	case p.file == "":
		return section{io.NewSectionReader(bytes.NewReader(p.inline), 0, p.size), io.NopCloser(nil)}, object, nil
	}
	file, err := os.Open(b.path(p.file))
	if err == nil {
		return section{io.NewSectionReader(watchedPack{file, b, object, moves}, p.offset, p.size), file}, object, nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return section{}, object, err
	}
	// The object may have been deleted since the lookup, or moved by Compact.
	if now, _, err := b.lookup(objectSpace, key); err == nil && now.file != p.file {
		return b.section(key)
	}
	cause := store.ErrDamaged
	if looseFolder(key) != "" {
		cause = store.ErrNotFound // such an object can be made again
	}
	return section{}, object, fmt.Errorf("%w: %s is missing", cause, b.path(p.file))
}

// describe takes an object's place for its edition.
func describe(key string, p place) store.Object {
	return store.Object{Key: key, Size: p.size, Edition: p.file + "@" + strconv.FormatInt(p.offset, 10)}
}

func (b *bucket) List(_ context.Context, prefix, after string, limit int) (objects []store.Object, err error) {
	var from []byte
	if after != "" {
		from = spaced(objectSpace, after)
	}
	err = walk(b.db, spaced(objectSpace, prefix), from, limit, func(key, value []byte) error {
		objects = append(objects, describe(string(key[1:]), decodePlace(value)))
		return nil
	})
	return objects, err
}

func (b *bucket) Delete(_ context.Context, keys []string) error {
	for _, key := range keys {
		remove := b.deleteLoose
		if looseFolder(key) == "" {
			remove = b.deletePacked
		}
		if err := remove(key); err != nil {
			return err
		}
	}
	return nil
}

func (b *bucket) deleteLoose(key string) error {
	p, found, err := b.lookup(objectSpace, key)
	if !found {
		return err
	}
	return errors.Join(b.db.Delete(spaced(objectSpace, key), pebble.NoSync), b.remove(p))
}

// deletePacked leaves the object's bytes for Compact.
func (b *bucket) deletePacked(key string) error {
	folder := path.Dir(key)
	defer b.lockPack(folder).mu.Unlock()
	if _, found, err := b.lookup(objectSpace, key); !found {
		return err
	}
	if err := b.db.Set(spaced(garbageSpace, folder), nil, pebble.NoSync); err != nil {
		return err
	}
	return b.db.Delete(spaced(objectSpace, key), pebble.NoSync)
}

func (b *bucket) remove(p place) error {
	if p.file == "" {
		return nil
	}
	if err := os.Remove(b.path(p.file)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
