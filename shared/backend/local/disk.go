package local

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftcrawl/weft/shared/store"
)

const (
	// reserve is the free space that a crawl leaves, for Pebble's own work and for the commands that look.
	reserve = 16 << 20
	// roomToStart lets a crawl get somewhere. Visits that died at once, time after time, would count against their URLs.
	roomToStart = 2 * reserve
)

// checkRoom passes a file system that does not tell its size.
func checkRoom(dir string, need int) error {
	if usage, err := vfs.Default.GetDiskUsage(dir); err == nil && usage.TotalBytes > 0 && usage.AvailBytes < uint64(need) {
		return fmt.Errorf("%w: %d MiB are free, and a crawl needs at least %d; make room", ErrDiskFull, usage.AvailBytes>>20, max(need, roomToStart)>>20)
	}
	return nil
}

// spaceGuard is a crawl's ports, which refuse to write into the reserve.
type spaceGuard struct {
	store.Tables
	store.Bucket
	dir string
}

func (s spaceGuard) Put(ctx context.Context, key string, data []byte) error {
	if err := checkRoom(s.dir, reserve+len(data)); err != nil {
		return fmt.Errorf("data folder %s: %w", s.dir, err)
	}
	return s.Bucket.Put(ctx, key, data)
}

// Transact may use half of the reserve, so that a step whose objects are stored can finish.
func (s spaceGuard) Transact(ctx context.Context, writes []store.Write) error {
	if err := checkRoom(s.dir, reserve/2); err != nil {
		return fmt.Errorf("data folder %s: %w", s.dir, err)
	}
	return s.Tables.Transact(ctx, writes)
}

// exitLogger ends the process with a plain message. Pebble cannot go on after a failed write: it panics,
// or tries again for ever. To stop there is the same as a crash, which loses nothing.
type exitLogger struct {
	pebble.Logger
	dir string
}

// Infof drops Pebble's notes on its routine work.
func (exitLogger) Infof(string, ...any) {}

func (h exitLogger) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "weft: data folder %s: %s\nIf the disk is full, make room. Then run the same command again.\n", h.dir, fmt.Sprintf(format, args...))
	os.Exit(1)
}

// events leaves damage to be reported by the read that meets it. If a compaction meets it, the process
// ends, since Pebble would try that again for ever.
func (h exitLogger) events() *pebble.EventListener {
	return &pebble.EventListener{
		DataCorruption: func(pebble.DataCorruptionInfo) {},
		BackgroundError: func(err error) {
			if !pebble.IsCorruptionError(err) {
				h.Errorf("background error: %s", err)
			}
		},
		CompactionEnd: func(info pebble.CompactionInfo) {
			if pebble.IsCorruptionError(info.Err) {
				fmt.Fprintf(os.Stderr, "weft: data folder %s: %v\n", h.dir, damagedTables(info.Err))
				os.Exit(1)
			}
		},
	}
}

func (h exitLogger) check(err error) error {
	if err != nil {
		h.Fatalf("%v", err)
	}
	return nil
}

// exitingFS keeps failed writes from Pebble, and makes its files private.
type exitingFS struct {
	vfs.FS
	exitLogger
}

func (h exitingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := h.FS.Create(name, category)
	restrict(name)
	return exitingFile{file, h.exitLogger}, h.check(err)
}

func (h exitingFS) MkdirAll(dir string, _ os.FileMode) error { return h.FS.MkdirAll(dir, folderMode) }

func (h exitingFS) Lock(name string) (io.Closer, error) {
	defer restrict(name)
	return h.FS.Lock(name)
}

type exitingFile struct {
	vfs.File
	exitLogger
}

func (h exitingFile) Write(data []byte) (int, error) {
	n, err := h.File.Write(data)
	return n, h.check(err)
}

func (h exitingFile) Sync() error     { return h.check(h.File.Sync()) }
func (h exitingFile) SyncData() error { return h.check(h.File.SyncData()) }
