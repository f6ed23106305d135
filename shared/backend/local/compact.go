package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftcrawl/weft/shared/model"
)

// Compact rewrites the packs that hold dead bytes, and then the tables, which also hold the small objects.
func (b *bucket) Compact(ctx context.Context) error {
	var folders []string
	err := walk(b.db, []byte{garbageSpace}, nil, -1, func(key, _ []byte) error {
		folders = append(folders, string(key[1:]))
		return nil
	})
	// Go on after a failure: if one folder lacks disk space, compacting the others may free some.
	for _, folder := range folders {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err = errors.Join(err, b.packs.compactFolder(folder))
	}
	return errors.Join(err, b.compactTables(ctx))
}

// packed is an object in a pack.
type packed struct {
	key string
	location
}

// compactFolder deletes the folder's garbage mark last, so that the next Compact finishes the job after a crash.
func (ps *packs) compactFolder(folder string) error {
	p := ps.lockPack(folder)
	defer p.mu.Unlock()
	if err := ps.closePack(p); err != nil {
		return err
	}
	live := map[string][]packed{}
	err := walk(ps.db, spaceKey(objectSpace, folder+"/"), nil, -1, func(key, value []byte) error {
		o := packed{string(key[1:]), decodeLocation(value)}
		live[o.file] = append(live[o.file], o)
		return nil
	})
	if err != nil {
		return err
	}
	found, err := findPacks(ps.files.dir, folder+"/*")
	if err != nil {
		return err
	}
	for _, file := range found {
		if err := ps.compactPack(p, file, live[file.name]); err != nil {
			return err
		}
	}
	if len(live) == 0 {
		// Remove fails, as intended, on a folder that is not empty.
		_, _ = os.Remove(ps.files.path(folder)), os.Remove(ps.files.path(path.Dir(folder)))
		if err := ps.db.Delete(spaceKey(packSpace, folder), pebble.NoSync); err != nil {
			return err
		}
	}
	return ps.db.Delete(spaceKey(garbageSpace, folder), pebble.NoSync)
}

// compactPack removes a pack that has dead bytes, once its objects are durably in a new one.
func (ps *packs) compactPack(p *pack, file packFile, objects []packed) error {
	var size int64
	for _, o := range objects {
		size += o.size
	}
	indexed, err := ps.indexedSize(file)
	switch {
	case err != nil:
		return err
	case file.size > indexed:
		return unknownPacks(file.name)
	case len(objects) > 0 && size == file.size:
		return nil
	case len(objects) > 0:
		if err := errors.Join(ps.move(p, file.name, objects), ps.closePack(p)); err != nil {
			return err
		}
	}
	if err := ps.generation.advance(0); err != nil {
		return err
	}
	return ps.files.cut(file.name, 0)
}

// move copies objects to a new pack in their stored order, and updates the index in one batch.
func (ps *packs) move(p *pack, from string, objects []packed) error {
	old, err := os.Open(ps.files.path(from))
	if err != nil {
		return err
	}
	defer old.Close()
	if err := ps.openPack(p, objects[0].key, true); err != nil {
		return err
	}
	batch := ps.db.NewBatch()
	defer batch.Close()
	slices.SortFunc(objects, func(a, b packed) int { return cmp.Compare(a.offset, b.offset) })
	end := p.end
	for _, o := range objects {
		_, err := io.CopyN(io.NewOffsetWriter(p.file, end.size), io.NewSectionReader(old, o.offset, o.size), o.size)
		if errors.Is(err, io.EOF) {
			return cutError(ps.files.path(from))
		} else if err != nil {
			return err
		}
		moved := location{file: end.file, offset: end.size, size: o.size}
		if err := batch.Set(spaceKey(objectSpace, o.key), moved.encode(), nil); err != nil {
			return err
		}
		end.size += o.size
	}
	err = batch.Set(spaceKey(packSpace, path.Dir(from)), end.encode(), nil)
	if err := errors.Join(err, ps.files.sync(p.file)); err != nil {
		return err
	}
	if err := batch.Commit(pebble.NoSync); err != nil {
		return err
	}
	p.end = end
	return nil
}

// compactTables has Pebble rewrite its files without what was deleted or overwritten, and waits until the
// old files are gone.
func (b *bucket) compactTables(ctx context.Context) error {
	if !b.files.durable {
		return nil
	}
	logs, err := b.tableFiles(".log")
	if err != nil {
		return err
	}
	if err := b.db.Flush(); err != nil {
		return err
	}
	if err := b.db.Compact(ctx, []byte{0}, []byte{0xff}, false); err != nil {
		return explain(err)
	}
	sstables, err := b.tableFiles(".sst")
	if err != nil {
		return err
	}
	// Pebble removes a file in the background, once no reader has it open.
	old := slices.Concat(logs, sstables)
	for deadline := time.Now().Add(callTimeout); time.Now().Before(deadline); {
		if left, err := b.obsolete(old); err != nil || !left {
			return err
		}
		if err := model.Sleep(ctx, lockRetry); err != nil {
			return err
		}
	}
	return fmt.Errorf("old files under %s/ are still being read", tablesDir)
}

func (b *bucket) tableFiles(extension string) ([]string, error) {
	entries, err := os.ReadDir(b.files.path(tablesDir))
	var names []string
	for _, entry := range entries {
		if path.Ext(entry.Name()) == extension {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// obsolete reports whether any of the named Pebble files still exists without being a live sstable.
func (b *bucket) obsolete(names []string) (bool, error) {
	levels, err := b.db.SSTables()
	live := map[uint64]bool{}
	for _, table := range slices.Concat(levels...) {
		live[uint64(table.BackingSSTNum)] = true
	}
	return slices.ContainsFunc(names, func(name string) bool {
		number, _ := strconv.ParseUint(strings.TrimSuffix(name, path.Ext(name)), 10, 64)
		_, err := os.Stat(b.files.path(tablesDir + "/" + name))
		return err == nil && !live[number]
	}), err
}

// deletingCleaner makes Pebble delete every obsolete file. Pebble normally recycles old logs, which would keep deleted
// text on disk, unless the cleaner has ArchiveCleaner's marker method. ArchiveCleaner is embedded one level deeper, so
// the Clean method is DeleteCleaner's.
type deletingCleaner struct {
	pebble.DeleteCleaner
	noRecycling
}

type noRecycling struct{ pebble.ArchiveCleaner }
