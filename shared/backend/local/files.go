package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftcrawl/weft/shared/store"
)

// files changes the files of a data folder, and syncs each change unless the folder is volatile. Names are relative
// to the folder, with forward slashes.
type files struct {
	dir     string
	durable bool
}

func (f files) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// fileSize returns -1 for a file that is not there.
func (f files) fileSize(name string) int64 {
	info, err := os.Stat(f.path(name))
	if err != nil {
		return -1
	}
	return info.Size()
}

func (f files) sync(file *os.File) error {
	if !f.durable {
		return nil
	}
	return file.Sync()
}

// syncDir makes the names in a folder durable.
func (f files) syncDir(name string) error {
	if !f.durable {
		return nil
	}
	dir, err := vfs.Default.OpenDir(f.path(name))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// writeLoose writes a large object to a new file in the folder, or leaves a small one inline. It returns the location
// to index.
func (f files) writeLoose(folder string, data []byte) (location, error) {
	if len(data) <= maxInline {
		return location{size: int64(len(data)), inline: data}, nil
	}
	if err := os.MkdirAll(f.path(folder), folderMode); err != nil {
		return location{}, err
	}
	file, err := os.CreateTemp(f.path(folder), "")
	if err != nil {
		return location{}, err
	}
	p := location{file: folder + filepath.Base(file.Name()), size: int64(len(data))}
	_, err = file.Write(data)
	if err := errors.Join(err, f.sync(file), file.Close(), f.syncDir(path.Dir(p.file))); err != nil {
		return location{}, errors.Join(err, f.remove(p))
	}
	return p, nil
}

func (f files) overwrite(p location, data []byte) error {
	if f.fileSize(p.file) < p.offset+p.size {
		return cutError(f.path(p.file))
	}
	file, err := os.OpenFile(f.path(p.file), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, p.offset)
	return errors.Join(err, f.sync(file), file.Close())
}

// cut durably shortens a pack, and removes one that has nothing left.
func (f files) cut(name string, size int64) error {
	if size == 0 {
		return errors.Join(os.Remove(f.path(name)), f.syncDir(path.Dir(name)))
	}
	file, err := os.OpenFile(f.path(name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), f.sync(file), file.Close())
}

func (f files) remove(p location) error {
	if p.file == "" {
		return nil
	}
	if err := os.Remove(f.path(p.file)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func cutError(path string) error { return fmt.Errorf("%w: %s is cut short", store.ErrDamaged, path) }
