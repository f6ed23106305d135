package store

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// CatalogRecord names the files that make up a source's catalog. The files never change, so writing
// this record replaces the whole catalog at once.
type CatalogRecord struct {
	model.Versioned
	Source string `json:"-"`
	// Files holds the files of each of the catalog's maps, the newest first.
	Files map[string][]CatalogFile `json:"files"`
	// Retired holds the files that the catalog no longer needs, and since when. Earlier readers may still use them.
	Retired map[string]time.Time `json:"retired,omitempty"`
}

// CatalogFile is a file of a catalog. Its objects have its name and a suffix.
type CatalogFile struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// Replace gives the catalog other files, and retires those that it no longer needs.
func (c *CatalogRecord) Replace(files map[string][]CatalogFile, now time.Time) {
	old := c.Files
	c.Files = files
	if c.Retired == nil {
		c.Retired = map[string]time.Time{}
	}
	for _, list := range old {
		for _, file := range list {
			if !c.Keeps(file.Name) {
				c.Retired[file.Name] = now
			}
		}
	}
}

// Keeps reports whether a file is in use or retired.
func (c *CatalogRecord) Keeps(name string) bool {
	for _, list := range c.Files {
		if slices.ContainsFunc(list, func(f CatalogFile) bool { return f.Name == name }) {
			return true
		}
	}
	_, retired := c.Retired[name]
	return retired
}

func catalogKey(source string) Key       { return Key{Frontier, "catalog/" + source, "-"} }
func catalogFolder(source string) string { return IndexPrefix + source + "/" }

// Catalog reads the record of a source's catalog.
func (s *Store) Catalog(ctx context.Context, source string) (*CatalogRecord, error) {
	return loadOne(ctx, s, &CatalogRecord{Source: source}, func(*CatalogRecord) Key { return catalogKey(source) })
}

// PutCatalog writes the record of a source's catalog.
func (t *Tx) PutCatalog(c *CatalogRecord) { t.put(catalogKey(c.Source), c, time.Time{}) }

// PutCatalogObject stores a file of a catalog.
func (s *Store) PutCatalogObject(ctx context.Context, source, object string, data []byte) error {
	return s.bucket.Put(ctx, catalogFolder(source)+object, data)
}

// ReadCatalogObject reads a part of a catalog's file.
func (s *Store) ReadCatalogObject(ctx context.Context, source, object string, offset, length int64) ([]byte, error) {
	return s.bucket.ReadAt(ctx, catalogFolder(source)+object, offset, length)
}

// DeleteCatalogObjects deletes those of a catalog's objects that drop accepts.
func (s *Store) DeleteCatalogObjects(ctx context.Context, source string, drop func(object string) bool) error {
	objects, err := s.list(ctx, catalogFolder(source))
	var keys []string
	for _, o := range objects {
		if drop(path.Base(o.Key)) {
			keys = append(keys, o.Key)
		}
	}
	return cmp.Or(err, s.DeleteObjects(ctx, keys...))
}
