package local

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// maxPackSize is the customary size of a WARC file.
const maxPackSize = 1 << 30

// pack is the file to which the objects of one folder are appended.
type pack struct {
	mu   sync.Mutex
	file *os.File
	// end names the file, with its number as the offset and its indexed length as the size.
	end place
}

// lockPack returns the pack of a folder, locked.
func (b *bucket) lockPack(folder string) *pack {
	b.mu.Lock()
	p := b.packs[folder]
	if p == nil {
		p = &pack{}
		b.packs[folder] = p
	}
	b.mu.Unlock()
	p.mu.Lock()
	return p
}

func (b *bucket) append(key string, data []byte) error {
	p := b.lockPack(path.Dir(key))
	defer p.mu.Unlock()
	if _, found, err := b.lookup(objectSpace, key); found || err != nil {
		return err
	}
	batch := b.db.NewBatch()
	defer batch.Close()
	if err := b.extend(p, key, data, batch); err != nil {
		return err
	}
	return batch.Commit(pebble.NoSync)
}

// extend writes an object at the end of a locked pack, and its index entries to the batch.
func (b *bucket) extend(p *pack, key string, data []byte, batch *pebble.Batch) error {
	// What is written to a pack that has been cut or removed since it was opened would be lost with it.
	if p.file == nil || p.end.size >= maxPackSize || b.fileSize(p.end.file) < p.end.size {
		if err := b.openPack(p, key, false); err != nil {
			return err
		}
	}
	if err := b.generation.advance(generationEvery); err != nil {
		return err
	}
	_, err := p.file.WriteAt(data, p.end.size)
	if err = errors.Join(err, b.sync(p.file)); err != nil {
		return errors.Join(err, p.file.Truncate(p.end.size))
	}
	object := place{file: p.end.file, offset: p.end.size, size: int64(len(data))}
	p.end.size += object.size
	return errors.Join(
		batch.Set(spaced(objectSpace, key), object.encode(), nil),
		batch.Set(spaced(packSpace, path.Dir(key)), p.end.encode(), nil),
	)
}

// openPack opens the last pack of the key's folder, or the next if that is asked for or the last is full,
// cut or missing. The tables durably note the pack as open first, which lets recover cut a crash's tail.
func (b *bucket) openPack(p *pack, key string, next bool) error {
	if err := b.closePack(p); err != nil {
		return err
	}
	folder := path.Dir(key)
	end, found, err := b.lookup(packSpace, folder)
	if err != nil {
		return err
	}
	last := b.fileSize(end.file)
	if found && last > end.size {
		return unknownPacks(end.file)
	}
	if next || !found || end.size >= maxPackSize || last < end.size {
		_, extension, _ := strings.Cut(path.Base(key), ".")
		end = place{file: fmt.Sprintf("%s/%05d.%s", folder, end.offset+1, extension), offset: end.offset + 1}
	}
	if b.fileSize(end.file) > end.size {
		return unknownPacks(end.file)
	}
	if err := b.db.Set(spaced(openSpace, end.file), nil, pebble.NoSync); err != nil {
		return err
	}
	if err := errors.Join(b.generation.advance(0), os.MkdirAll(b.path(folder), folderMode)); err != nil {
		return err
	}
	file, err := os.OpenFile(b.path(end.file), os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	for dir := folder; dir != "."; dir = path.Dir(dir) {
		err = errors.Join(err, b.syncDir(dir))
	}
	if err = errors.Join(err, b.syncDir(".")); err != nil {
		return errors.Join(err, file.Close())
	}
	p.file, p.end = file, end
	return nil
}

// fileSize returns -1 for a file that is not there.
func (b *bucket) fileSize(name string) int64 {
	info, err := os.Stat(b.path(name))
	if err != nil {
		return -1
	}
	return info.Size()
}

// closePack cuts off what a failed write has left, and notes that the pack can no longer have a tail.
func (b *bucket) closePack(p *pack) error {
	file := p.file
	if file == nil {
		return nil
	}
	p.file = nil
	err := file.Close()
	if b.fileSize(p.end.file) > p.end.size {
		err = errors.Join(err, b.cut(p.end.file, p.end.size))
	}
	if err != nil {
		return err
	}
	return b.db.Delete(spaced(openSpace, p.end.file), pebble.NoSync)
}

// Close closes the packs.
func (b *bucket) Close() (err error) {
	for _, p := range b.packs {
		err = errors.Join(err, b.closePack(p))
	}
	if len(b.packs) > 0 {
		err = errors.Join(err, b.generation.advance(0))
	}
	return err
}

func (b *bucket) sync(file *os.File) error {
	if !b.durable {
		return nil
	}
	return file.Sync()
}

// syncDir makes the names in a folder durable.
func (b *bucket) syncDir(name string) error {
	if !b.durable {
		return nil
	}
	dir, err := vfs.Default.OpenDir(b.path(name))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
