package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftcrawl/weft/shared/model"
)

// owner is the one process that has a folder's Pebble open.
type owner struct {
	tables *tables
	bucket *bucket
	// readOnly is set if the process may not write the folder. There can be several read-only owners at once.
	readOnly bool
	// serves is Options.Serves, and server is set once there is one.
	serves bool
	server atomic.Pointer[Server]
	// closers are called in reverse order.
	closers []func() error
}

// acquire makes this process the folder's owner, or returns ErrInUse.
func acquire(dir string, o Options) (*owner, error) {
	own, lock := &owner{readOnly: !writable(dir), serves: o.Serves}, lockAlone
	if own.readOnly && o.Crawls {
		return nil, ErrReadOnly
	} else if own.readOnly {
		lock = lockShared
	}
	held, err := lock(filepath.Join(dir, lockFile))
	if err != nil {
		return nil, err
	}
	own.closers = []func() error{held.Close}
	if err := own.open(dir, o); err != nil {
		return nil, errors.Join(err, own.Close())
	}
	return own, nil
}

func lockAlone(path string) (io.Closer, error) {
	lock, err := vfs.Default.Lock(path)
	if _, unopened := errors.AsType[*fs.PathError](err); err != nil && !unopened {
		return nil, ErrInUse
	}
	return lock, err
}

func pebbleOptions(dir string) *pebble.Options {
	logger := exitLogger{pebble.DefaultLogger, dir}
	options := &pebble.Options{
		// The newest format of the Pebble release that first wrote Format 1. Raising it is a migration.
		FormatMajorVersion: pebble.FormatValueSeparation,
		// Pebble takes two or three memtables out of the cache, which must still hold the filters and indexes.
		CacheSize:    28 << 20,
		MemTableSize: 4 << 20,
		// Keys are hashes, so each compaction rewrites the whole next level. These make them fewer and smaller.
		L0CompactionThreshold: 16,
		L0StopWritesThreshold: 64,
		LBaseMaxBytes:         32 << 20,
		MaxOpenFiles:          500,
		Logger:                logger,
		FS:                    exitingFS{vfs.Default, logger},
		Cleaner:               deletingCleaner{},
		EventListener:         logger.events(),
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	return options
}

func (own *owner) open(dir string, o Options) error {
	options := pebbleOptions(dir)
	var s *socket
	switch {
	case o.Volatile:
		options.FS, options.DisableWAL = vfs.NewMem(), true
	case own.readOnly:
		options.FS, options.ReadOnly = unlockedFS{vfs.Default}, true
	default:
		// The socket comes first, so that others wait in its backlog however long Pebble takes to open.
		s = own.announce(dir, o)
	}
	if !o.Volatile {
		if err := checkTablesExist(dir); err != nil {
			return err
		}
		if err := checkRoom(dir, roomToStart); err != nil && o.Crawls {
			return err
		}
	}
	db, err := pebble.Open(filepath.Join(dir, tablesDir), options)
	if err != nil {
		return unopenedTables(err)
	}
	own.tables, own.bucket = &tables{db: db, durable: !o.Volatile, cache: cache{}}, newBucket(db, files{dir, !o.Volatile})
	own.closers = append(own.closers, db.Close, own.bucket.packs.Close)
	if o.Volatile {
		return nil
	}
	if err := own.bucket.recover(own.tables, own.readOnly); err != nil || own.readOnly {
		return err
	}
	if err := raiseFormat(dir); err != nil {
		return err
	}
	makePrivate(dir)
	if s != nil {
		own.closers = append(own.closers, s.serve(own))
	}
	return nil
}

// announce opens the socket and writes the ownerInfo. The owner works without either, so failures are ignored and the
// socket may be nil.
func (own *owner) announce(dir string, o Options) *socket {
	path, stale := filepath.Join(dir, ownerFile), readOwnerInfo(dir)
	_ = os.Remove(path)
	removeStaleSocket(stale.socketPath(dir))

	n := ownerInfo{Process: os.Getpid(), Command: "weft", Crawls: o.Crawls, Serves: o.Serves, Format: model.Format}
	// Later arguments can hold secrets.
	if len(os.Args) > 1 && !slices.ContainsFunc([]rune(os.Args[1]), func(r rune) bool { return r < 'a' || r > 'z' }) {
		n.Command += " " + os.Args[1]
	}
	s := listen(dir)
	if s != nil {
		n.Socket = s.name
	}
	text, _ := json.Marshal(n)
	_ = os.WriteFile(path, text, fileMode)
	own.closers = append(own.closers, func() error {
		_ = os.Remove(path)
		if s != nil {
			s.close()
		}
		return nil
	})
	return s
}

// Close implements io.Closer.
func (own *owner) Close() (err error) {
	for _, closer := range slices.Backward(own.closers) {
		err = errors.Join(err, closer())
	}
	own.closers = nil
	return err
}

// ownerInfo is the content of ownerFile. It is valid only while the lock is held.
type ownerInfo struct {
	Process int    `json:"process"`
	Command string `json:"command"`
	Crawls  bool   `json:"crawls"`
	Serves  bool   `json:"serves,omitzero"`
	Format  int    `json:"format"`
	// Socket is an absolute path, or one within the folder.
	Socket string `json:"socket"`
}

// readOwnerInfo returns the zero value if the owner has not written the file yet, or could not.
func readOwnerInfo(dir string) (n ownerInfo) {
	if text, err := os.ReadFile(filepath.Join(dir, ownerFile)); err != nil || json.Unmarshal(text, &n) != nil {
		return ownerInfo{}
	}
	return n
}

func (n ownerInfo) describe() string {
	switch {
	case n.Process == 0:
		return ""
	case n.Crawls:
		return fmt.Sprintf(" to crawl (%s, process %d)", n.Command, n.Process)
	}
	return fmt.Sprintf(" (%s, process %d)", n.Command, n.Process)
}

func (n ownerInfo) socketPath(dir string) string {
	if n.Socket == "" || filepath.IsAbs(n.Socket) {
		return n.Socket
	}
	return filepath.Join(realPath(dir), n.Socket)
}
