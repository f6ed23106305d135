// Package local is the backend for one machine: the store's ports on Pebble and a data folder, and a runner that drives
// the stages with goroutines and timers. One process at a time is the folder's owner. Others are clients, and call the
// owner over a Unix socket. It may import any package of shared but backend and backend/aws.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// Errors of Open, and of a crawl's writes.
var (
	ErrNoData   = errors.New("no crawl is stored there")
	ErrInUse    = errors.New("another weft process is using it")
	ErrDiskFull = errors.New("the disk is full")
	ErrReadOnly = errors.New("it is read-only, or belongs to another user")
	ErrTables   = errors.New("its tables cannot be used")
)

const (
	formatFile     = "FORMAT"
	generationFile = "GENERATION"
	lockFile       = "LOCK"
	ownerFile      = "HOLDER"
	socketDir      = "socket"
	tablesDir      = "tables"

	// lockTimeout is how long a process waits for an owner that it can neither call nor replace.
	lockTimeout = 5 * time.Second
	lockRetry   = 25 * time.Millisecond
)

// Options say how to open a data folder.
type Options struct {
	// Create makes the folder if there is none.
	Create bool
	// Crawls is set by a process that runs the stages, which must be the folder's owner. If a server is, the process
	// becomes its Guest instead.
	Crawls bool
	// Serves is set beside Crawls by a process that will run a Server.
	Serves bool
	// Volatile keeps the tables in memory and syncs nothing, for weft get and for tests. Such a folder is not shared.
	Volatile bool
}

// Folder is an open data folder. One process owns it at a time, and the others work through that one.
type Folder struct {
	Tables store.Tables
	Bucket store.Bucket

	closer io.Closer
}

// Open opens a data folder. Without Options.Crawls it works whichever process owns the folder, now or later. A folder
// that the process may not write is opened read-only, and each write returns ErrReadOnly.
func Open(dir string, o Options) (*Folder, error) {
	f, err := open(dir, o)
	if err != nil {
		return nil, fmt.Errorf("data folder %s: %w", dir, err)
	}
	return f, nil
}

func open(dir string, o Options) (*Folder, error) {
	if err := checkFormat(dir, o.Create); err != nil {
		return nil, err
	}
	if !o.Crawls && !o.Volatile {
		return openClient(dir)
	}
	h, err := acquireToCrawl(dir, o)
	if errors.Is(err, ErrInUse) && !o.Serves && readOwnerInfo(dir).Serves {
		return openClient(dir)
	} else if err != nil {
		return nil, err
	}
	if o.Volatile {
		return &Folder{Tables: h.tables, Bucket: h.bucket, closer: h}, nil
	}
	guarded := spaceGuard{h.tables, h.bucket, dir}
	return &Folder{Tables: guarded, Bucket: guarded, closer: h}, nil
}

func openClient(dir string) (*Folder, error) {
	c := &client{dir: dir}
	return &Folder{Tables: c, Bucket: c, closer: c}, c.connect(context.Background(), nil)
}

// acquireToCrawl waits for the current owner to finish, unless that is another crawl.
func acquireToCrawl(dir string, o Options) (*owner, error) {
	var last ownerInfo
	for deadline := time.Now().Add(lockTimeout); ; time.Sleep(lockRetry) {
		h, err := acquire(dir, o)
		if !errors.Is(err, ErrInUse) {
			return h, err
		}
		// Just after a new owner takes the lock, the file may still describe a killed one, so read it twice.
		n := readOwnerInfo(dir)
		if (n.Crawls && n == last) || time.Now().After(deadline) {
			return nil, fmt.Errorf("%w%s; wait until it ends, or give this one another folder with --data",
				ErrInUse, n.describe())
		}
		last = n
	}
}

// checkFormat refuses a newer format. The version is in a plain file, so that it can be read whatever else a newer weft
// has changed.
func checkFormat(dir string, create bool) error {
	path := filepath.Join(dir, formatFile)
	text, err := os.ReadFile(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case len(text) > 0:
		version, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			return fmt.Errorf("%s holds no format version", path)
		}
		return store.CheckFormat(version)
	case !create:
		return fmt.Errorf("%w; run weft crawl first, or name the folder with --data", ErrNoData)
	}
	// weft deletes unknown files under staged/ and index/, so it must not take over a user's folders of those names.
	for _, name := range []string{tablesDir, store.StagedPrefix, store.IndexPrefix} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("it holds %s, but no %s file, so it is not weft's; name another with --data",
				name, formatFile)
		}
	}
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return err
	}
	return writeFormat(dir)
}

// raiseFormat keeps an older weft out of a folder that this one may write to.
func raiseFormat(dir string) error {
	text, err := os.ReadFile(filepath.Join(dir, formatFile))
	if err != nil || string(text) == fmt.Sprintln(model.Format) {
		return err
	}
	// A newer weft may have owned the folder since it was first checked.
	if err := checkFormat(dir, false); err != nil {
		return err
	}
	return writeFormat(dir)
}

// writeFormat writes in place, so that a crash leaves one version or the other.
func writeFormat(dir string) error {
	file, err := os.OpenFile(filepath.Join(dir, formatFile), os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	n, err := fmt.Fprintln(file, model.Format)
	if err == nil {
		err = file.Truncate(int64(n))
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// Crawling reports whether this process or the folder's owner may be running the stages.
func (f *Folder) Crawling() bool {
	c, isClient := f.closer.(*client)
	return !isClient || c.crawling()
}

// Close releases the folder. If this process was the owner, one of its clients takes over.
func (f *Folder) Close() error { return f.closer.Close() }
