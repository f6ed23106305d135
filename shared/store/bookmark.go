package store

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
)

// Bookmark is the place in a source's catalog from which its next stream must go on. It exists from the start of a
// stream until one has passed on the end of a run.
type Bookmark struct {
	model.Versioned
	// Run and Step are the first stamp whose changes the reader may lack. Step 0 means what an export since Run gives.
	Run  int `json:"run"`
	Step int `json:"step,omitzero"`
	// Unlogged is set while the reader may have rows that the saved catalog's log does not know.
	Unlogged bool `json:"unlogged,omitzero"`
}

// Since returns a run since which an export gives all that follows the bookmark.
func (b Bookmark) Since() int {
	if b.Step > 0 {
		return b.Run - 1
	}
	return b.Run
}

func bookmarkKey(source string) Key { return Key{Frontier, catalogKey(source).Part, "stream"} }

// Bookmark reads a source's bookmark.
func (s *Store) Bookmark(ctx context.Context, source string) (*Bookmark, error) {
	return loadOne(ctx, s, &Bookmark{}, func(*Bookmark) Key { return bookmarkKey(source) })
}

// SetBookmark writes a source's bookmark, or deletes it if b is nil.
func (s *Store) SetBookmark(ctx context.Context, source string, b *Bookmark) error {
	var tx Tx
	if b == nil {
		tx.delete(bookmarkKey(source), Any)
	} else {
		tx.overwrite(bookmarkKey(source), b)
	}
	return s.Commit(ctx, &tx)
}
