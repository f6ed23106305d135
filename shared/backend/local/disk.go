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
	// reserve is the free space that a crawl leaves for Pebble's compactions and for other commands.
	reserve = 16 << 20
	// roomToStart lets a crawl make progress. Visits that failed at once on every start would raise their URLs' crash
	// counts.
	roomToStart = 2 * reserve
)

// checkRoom returns ErrDiskFull if less than need is free. It accepts a file system that does not report its size.
func checkRoom(dir string, need int) error {
	if usage, err := vfs.Default.GetDiskUsage(dir); err == nil && usage.TotalBytes > 0 && usage.AvailBytes < uint64(need) {
		return fmt.Errorf("%w: %d MiB are free, and a crawl needs at least %d; make room",
			ErrDiskFull, usage.AvailBytes>>20, max(need, roomToStart)>>20)
	}
	return nil
}

// spaceGuard wraps a crawl's ports, and refuses writes that would use the reserve.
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

// exitLogger ends the process with a plain message on a fatal error. After a failed write, Pebble would panic or retry
// for ever. Exiting is as safe as a crash, which loses nothing.
type exitLogger struct {
	pebble.Logger
	dir string
}

// Infof drops Pebble's notes on its routine work.
func (exitLogger) Infof(string, ...any) {}

func (h exitLogger) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "weft: data folder %s: %s\nIf the disk is full, make room. Then run the same command again.\n",
		h.dir, fmt.Sprintf(format, args...))
	os.Exit(1)
}

// events leaves corruption to be reported by the read that finds it. If a compaction finds it, the process exits, since
// Pebble would retry for ever.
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

// exitingFS exits on a failed write before Pebble sees it, and makes Pebble's files private.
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
