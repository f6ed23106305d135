package lsm

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftcrawl/weft/shared/store"
)

const (
	// fetchSize is how much of a saved table is fetched at once, and partSize how much of it one object holds.
	fetchSize = 256 << 10
	partSize  = 64 * fetchSize
)

var tableOptions = sstable.WriterOptions{TableFormat: sstable.TableFormatPebblev6, BlockSize: 16 << 10}

var pebbleOptions = func() *pebble.Options {
	o := &pebble.Options{}
	o.EnsureDefaults()
	return o
}()

// table is an sstable in a temporary file. For a saved table, the file holds only the blocks that have been fetched.
type table struct {
	store.CatalogFile
	db   *DB
	file *os.File
	// lacking marks the blocks that have not been fetched. It is nil for a table that this process wrote.
	lacking []bool
}

func (t *table) create() (err error) {
	if t.file, err = os.CreateTemp("", "weft-"); err == nil {
		// Where the system allows it, unlink the open file, so that a killed process leaves nothing behind.
		_ = os.Remove(t.file.Name())
	}
	return err
}

func (t *table) close() {
	if t.file != nil {
		_ = t.file.Close() // nothing in it is needed any more
		_ = os.Remove(t.file.Name())
	}
}

// newTable writes entries, which come in the order of their keys.
func (db *DB) newTable(entries iter.Seq2[[]byte, []byte]) *table {
	t := &table{db: db}
	db.fail(t.create())
	if db.Err() != nil {
		return t
	}
	w := sstable.NewWriter(tableWriter{bufio.NewWriterSize(t.file, 64<<10)}, tableOptions)
	for key, value := range entries {
		db.fail(w.Set(key, value))
	}
	db.fail(w.Close())
	size, err := t.file.Seek(0, io.SeekCurrent)
	t.Size = size
	db.fail(err)
	return t
}

type tableWriter struct{ out *bufio.Writer }

func (w tableWriter) Finish() error { return w.out.Flush() }
func (w tableWriter) Abort()        {}

func (w tableWriter) Write(p []byte) error {
	_, err := w.out.Write(p)
	return err
}

func partName(name string, offset int64) string { return fmt.Sprintf("%s.%d", name, offset/partSize) }

// ReadAt fetches any missing blocks, and reads from the file.
func (t *table) ReadAt(p []byte, offset int64) (int, error) {
	// Record the error here, because Pebble's version of it does not distinguish a failed request from corruption.
	t.db.fail(t.fetch(offset, min(offset+int64(len(p)), t.Size)))
	if t.db.err != nil {
		return 0, t.db.err
	}
	return t.file.ReadAt(p, offset)
}

func (t *table) fetch(from, to int64) error {
	if t.file == nil {
		if err := t.create(); err != nil {
			return err
		}
		t.lacking = slices.Repeat([]bool{true}, int((t.Size+fetchSize-1)/fetchSize))
	}
	for at := from - from%fetchSize; t.lacking != nil && at < to; at += fetchSize {
		if !t.lacking[at/fetchSize] {
			continue
		}
		data, err := t.db.store.ReadCatalogObject(t.db.ctx, t.db.record.Source, partName(t.Name, at), at%partSize,
			min(fetchSize, t.Size-at))
		if store.IsLost(err) {
			return unreadable(err)
		} else if err != nil {
			return err
		}
		if _, err := t.file.WriteAt(data, at); err != nil {
			return err
		}
		t.lacking[at/fetchSize] = false
	}
	return nil
}

// Close leaves the file open, since several iterators share it.
func (t *table) Close() error { return nil }

// Stat tells Pebble the table's size, which is all that it asks.
func (t *table) Stat() (vfs.FileInfo, error) { return fileSize{size: t.Size}, nil }

type fileSize struct {
	vfs.FileInfo
	size int64
}

func (f fileSize) Size() int64 { return f.size }

// upload stores a table that was written here.
func (t *table) upload() error {
	for at := int64(0); at < t.Size; at += partSize {
		data := make([]byte, min(partSize, t.Size-at))
		if _, err := t.file.ReadAt(data, at); err != nil {
			return err
		}
		if err := t.db.store.PutCatalogObject(t.db.ctx, t.db.record.Source, partName(t.Name, at), data); err != nil {
			return err
		}
	}
	return nil
}
