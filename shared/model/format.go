package model

import "time"

// Format is the version of everything that weft stores. A newer one is refused.
const Format = 2

// Versioned is embedded in every table record. A write succeeds only if the stored record still
// has the version that was read; 0 stands for a record that does not exist yet.
type Versioned struct {
	Version int64 `json:"-"`
}

// Stamp gives the store access to the version.
func (v *Versioned) Stamp() *int64 { return &v.Version }

// Exists reports whether the record has been stored.
func (v *Versioned) Exists() bool { return v.Version > 0 }

// Indexed is embedded in the records that change often while the due index lists them.
type Indexed struct {
	// IndexedAt is the time under which the index lists the record. It may be earlier than the record is due.
	IndexedAt time.Time `json:"-"`
}

// IndexTime gives the store access to IndexedAt.
func (i *Indexed) IndexTime() *time.Time { return &i.IndexedAt }
