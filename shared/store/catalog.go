package store

import (
	"context"
	"path"
	"time"

	"weft/shared/crawl"
)

// CatalogRecord names the files that make up a source's catalog. The files never change, so writing
// this record replaces the whole catalog at once.
type CatalogRecord struct {
	crawl.Versioned
	Source string `json:"-"`
	// Files is by the names that the database gives them.
	Files map[string]CatalogFile `json:"files"`
	// Retired holds the objects that the catalog no longer needs, and since when. A reader that began earlier may.
	Retired map[string]time.Time `json:"retired,omitempty"`
}

// CatalogFile is a file of a catalog.
type CatalogFile struct {
	Object string `json:"o"`
	Size   int64  `json:"n"`
}

func catalogKey(source string) Key       { return Key{Frontier, "catalog/" + source, "-"} }
func catalogFolder(source string) string { return IndexPrefix + source + "/" }

// Catalog reads the record of a source's catalog.
func (s *Store) Catalog(ctx context.Context, source string) (*CatalogRecord, error) {
	return loadOne(ctx, s, &CatalogRecord{Source: source}, func(*CatalogRecord) Key { return catalogKey(source) })
}

// PutCatalog writes it.
func (t *Tx) PutCatalog(c *CatalogRecord) { t.put(catalogKey(c.Source), c, time.Time{}) }

// PutCatalogObject stores a file of a catalog.
func (s *Store) PutCatalogObject(ctx context.Context, source, object string, data []byte) error {
	return s.bucket.Put(ctx, catalogFolder(source)+object, data)
}

// ReadCatalogObject reads a part of one.
func (s *Store) ReadCatalogObject(ctx context.Context, source, object string, offset, length int64) ([]byte, error) {
	return s.bucket.ReadAt(ctx, catalogFolder(source)+object, offset, length)
}

// DeleteCatalogObjects deletes those of a catalog's objects that drop accepts.
func (s *Store) DeleteCatalogObjects(ctx context.Context, source string, drop func(object string) bool) error {
	var keys []string
	err := s.eachObject(ctx, catalogFolder(source), func(o Object) error {
		if drop(path.Base(o.Key)) {
			keys = append(keys, o.Key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.bucket.Delete(ctx, keys)
}
