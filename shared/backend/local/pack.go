package local

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
)

// maxPackSize is the customary size of a WARC file.
const maxPackSize = 1 << 30

// packs appends permanent objects to a few large files, since a slow crawl makes a segment of every page.
// Compressed WARC and JSONL files stay valid when they are joined, so other tools can read the packs.
type packs struct {
	db         *pebble.DB
	files      files
	generation generation
	// moves is incremented before the old location of a replaced object is blanked, so that readers can notice.
	moves atomic.Int64

	mu       sync.Mutex
	byFolder map[string]*pack
}

// pack is the file to which the objects of one folder are appended.
type pack struct {
	mu   sync.Mutex
	file *os.File
	// end has the file's name, its number in offset, and its indexed length in size.
	end location
}

// lockPack returns the pack of a folder, locked.
func (ps *packs) lockPack(folder string) *pack {
	ps.mu.Lock()
	p := ps.byFolder[folder]
	if p == nil {
		p = &pack{}
		ps.byFolder[folder] = p
	}
	ps.mu.Unlock()
	p.mu.Lock()
	return p
}

func (ps *packs) append(key string, data []byte) error {
	p := ps.lockPack(path.Dir(key))
	defer p.mu.Unlock()
	if _, found, err := lookup(ps.db, objectSpace, key); found || err != nil {
		return err
	}
	batch := ps.db.NewBatch()
	defer batch.Close()
	if err := ps.extend(p, key, data, batch); err != nil {
		return err
	}
	return batch.Commit(pebble.NoSync)
}

// extend writes an object at the end of a locked pack, and its index entries to the batch.
func (ps *packs) extend(p *pack, key string, data []byte, batch *pebble.Batch) error {
	// Start a new pack if this one was truncated or removed since it was opened, or the write would be lost.
	if p.file == nil || p.end.size >= maxPackSize || ps.files.fileSize(p.end.file) < p.end.size {
		if err := ps.openPack(p, key, false); err != nil {
			return err
		}
	}
	if err := ps.generation.advance(generationEvery); err != nil {
		return err
	}
	_, err := p.file.WriteAt(data, p.end.size)
	if err = errors.Join(err, ps.files.sync(p.file)); err != nil {
		return errors.Join(err, p.file.Truncate(p.end.size))
	}
	object := location{file: p.end.file, offset: p.end.size, size: int64(len(data))}
	p.end.size += object.size
	return errors.Join(
		batch.Set(spaceKey(objectSpace, key), object.encode(), nil),
		batch.Set(spaceKey(packSpace, path.Dir(key)), p.end.encode(), nil),
	)
}

// openPack opens the last pack of the key's folder. It starts a new one if next is set, or if the last is full,
// truncated or missing. It first records the pack as open in the tables, which allows recover to truncate it after a
// crash.
func (ps *packs) openPack(p *pack, key string, next bool) error {
	if err := ps.closePack(p); err != nil {
		return err
	}
	folder := path.Dir(key)
	end, found, err := lookup(ps.db, packSpace, folder)
	if err != nil {
		return err
	}
	last := ps.files.fileSize(end.file)
	if found && last > end.size {
		return unknownPacks(end.file)
	}
	if next || !found || end.size >= maxPackSize || last < end.size {
		_, extension, _ := strings.Cut(path.Base(key), ".")
		end = location{file: fmt.Sprintf("%s/%05d.%s", folder, end.offset+1, extension), offset: end.offset + 1}
	}
	if ps.files.fileSize(end.file) > end.size {
		return unknownPacks(end.file)
	}
	if err := ps.db.Set(spaceKey(openSpace, end.file), nil, pebble.NoSync); err != nil {
		return err
	}
	if err := errors.Join(ps.generation.advance(0), os.MkdirAll(ps.files.path(folder), folderMode)); err != nil {
		return err
	}
	file, err := os.OpenFile(ps.files.path(end.file), os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	for dir := folder; dir != "."; dir = path.Dir(dir) {
		err = errors.Join(err, ps.files.syncDir(dir))
	}
	if err = errors.Join(err, ps.files.syncDir(".")); err != nil {
		return errors.Join(err, file.Close())
	}
	p.file, p.end = file, end
	return nil
}

// closePack truncates what a failed write has left, and records that the pack is no longer open.
func (ps *packs) closePack(p *pack) error {
	file := p.file
	if file == nil {
		return nil
	}
	p.file = nil
	err := file.Close()
	if ps.files.fileSize(p.end.file) > p.end.size {
		err = errors.Join(err, ps.files.cut(p.end.file, p.end.size))
	}
	if err != nil {
		return err
	}
	return ps.db.Delete(spaceKey(openSpace, p.end.file), pebble.NoSync)
}

// Close closes the packs.
func (ps *packs) Close() (err error) {
	for _, p := range ps.byFolder {
		err = errors.Join(err, ps.closePack(p))
	}
	if len(ps.byFolder) > 0 {
		err = errors.Join(err, ps.generation.advance(0))
	}
	return err
}

// deletePacked removes an object from the index, and leaves its bytes for Compact.
func (ps *packs) deletePacked(key string) error {
	folder := path.Dir(key)
	defer ps.lockPack(folder).mu.Unlock()
	if _, found, err := lookup(ps.db, objectSpace, key); !found {
		return err
	}
	if err := ps.db.Set(spaceKey(garbageSpace, folder), nil, pebble.NoSync); err != nil {
		return err
	}
	return ps.db.Delete(spaceKey(objectSpace, key), pebble.NoSync)
}
