// Package lsm keeps sorted maps in a source's part of the bucket, as log-structured merge trees of Pebble's sstables. A
// process fetches only the blocks that it reads, and writes to temporary files until it saves. Saved tables never
// change, so readers need no lock. Of weft, it imports only store.
package lsm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weftcrawl/weft/shared/store"
)

// grace is how long an unused table is kept for readers that began earlier.
const grace = 24 * time.Hour

// ErrUnreadable means that a saved table is lost or damaged.
var ErrUnreadable = fmt.Errorf("%w: the catalog cannot be read", store.ErrDamaged)

func unreadable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnreadable, err)
}

// DB is the maps of one source, as they were saved at one time. It is not safe for concurrent use.
// After an error every map reads as empty, so a caller checks Err before it trusts what it has read.
type DB struct {
	ctx    context.Context
	store  *store.Store
	record *store.CatalogRecord
	trees  []*tree
	err    error
}

// Open returns the maps that a record names.
func Open(ctx context.Context, s *store.Store, record *store.CatalogRecord) *DB {
	return &DB{ctx: ctx, store: s, record: record}
}

func (db *DB) fail(err error) { db.err = cmp.Or(db.err, err) }

// Err returns the first error.
func (db *DB) Err() error {
	db.fail(db.ctx.Err())
	return db.err
}

// Flush lets reads see all writes so far. A map that has been written must not be in the middle of a scan.
func (db *DB) Flush() {
	for _, t := range db.trees {
		t.flush()
	}
}

// Verify reads every map from end to end.
func (db *DB) Verify() error {
	for _, t := range db.trees {
		for range t.from("") {
			continue
		}
	}
	return db.Err()
}

// Scope returns a function that drops the scratch maps which have been made since, for a DB that stays open for long.
func (db *DB) Scope() (drop func()) {
	before := slices.Clone(db.trees)
	return func() {
		for _, t := range slices.Clone(db.trees) {
			if t.name == "" && !slices.Contains(before, t) {
				Map[bool]{t}.Drop()
			}
		}
	}
}

// Close frees the temporary files.
func (db *DB) Close() {
	for _, t := range db.trees {
		t.close()
	}
}

// Save stores the named maps, all or none. It returns store.ErrConflict if another process has saved
// since Open. The maps stay readable even if they cannot be stored.
func (db *DB) Save() error {
	db.Flush()
	now, files := time.Now(), map[string][]store.CatalogFile{}
	var uploads errgroup.Group
	uploads.SetLimit(4)
	for _, t := range db.trees {
		if t.name == "" || len(t.tables) == 0 {
			continue
		}
		if t.tables[0].Name == "" {
			t.compact()
		}
		for _, table := range t.tables {
			if table.Name == "" && db.Err() == nil {
				table.Name = fmt.Sprintf("%d-%s", now.Unix(), rand.Text())
				uploads.Go(table.upload)
			}
			files[t.name] = append(files[t.name], table.CatalogFile)
		}
	}
	if err := errors.Join(uploads.Wait(), db.Err()); err != nil {
		return err
	}
	db.record.Replace(files, now)
	maps.DeleteFunc(db.record.Retired, func(_ string, since time.Time) bool { return now.Sub(since) > grace })
	var tx store.Tx
	tx.PutCatalog(db.record)
	if err := db.store.Commit(db.ctx, &tx); err != nil {
		return err
	}
	// If this fails, the next save deletes the objects.
	_ = db.store.DeleteCatalogObjects(db.ctx, db.record.Source, func(object string) bool {
		name, _, _ := strings.Cut(object, ".")
		stamp, _, _ := strings.Cut(name, "-")
		made, _ := strconv.ParseInt(stamp, 10, 64) // Save names every object
		return !db.record.Keeps(name) && now.Sub(time.Unix(made, 0)) > grace
	})
	return nil
}
