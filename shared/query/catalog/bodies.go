package catalog

import (
	"bytes"
	"cmp"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// Ref is the place of a row. A purge can move the row to an earlier line of its file.
type Ref struct {
	File string `cbor:"f"`
	Line int    `cbor:"l"`
	URL  string `cbor:"u"`
}

// Key sorts rows in the order in which they are stored.
func (r Ref) Key() string { return ended(r.File) + number(r.Line) }

// Part is the content of one body, as far as the catalog knows it.
type Part struct {
	Ref
	// ContentHash and Whole are the content's hashes, for fresh.SameHash.
	ContentHash string `cbor:"g"`
	RowHash     string `cbor:"w"`
	Items       []item `cbor:"i,omitempty"`
}

type content struct {
	Part
	FetchedAt   time.Time `cbor:"t"`
	Fingerprint []byte    `cbor:"p"`
}

// body is what the URLs with one digest share.
type body struct {
	// Content is nil until the row that holds it has come.
	Content *content `cbor:"c"`
	// Original is the URL under which the body is exported.
	Original string `cbor:"o"`
}

func newContent(at Ref, row model.Row) (*content, error) {
	c := &content{Part{Ref: at, ContentHash: row.ContentHash, RowHash: cmp.Or(row.RowHash, row.ContentHash)}, row.FetchedAt, row.Fingerprint}
	// Most rows need no decoding: they have their hashes, and no records.
	if row.Pruned || (row.RowHash != "" && !bytes.Contains(row.Content, []byte(`"records":[`))) {
		return c, nil
	}
	decoded, err := row.DecodeContent()
	if err != nil {
		return nil, err
	}
	if row.RowHash == "" {
		c.ContentHash, c.RowHash = decoded.Hashes(row.FetchedAt)
	}
	c.Items = newItems(decoded.Records)
	return c, nil
}

// settleBodies gives each body its content and its original. If either changes, so do the pages of all its URLs.
func (s *step) settleBodies() {
	for digest := range s.digests.All() {
		old := s.bodies.Get(digest)
		now := body{Content: old.Content}
		arrived := s.contents.Get(digest)
		if arrived != nil {
			if now.Content = arrived; arrived.File == "" {
				now.Content = nil
			}
		}
		for _, url := range s.holders.Scan(ended(digest)) {
			if now.Original = cmp.Or(now.Original, url); arrived == nil && now.Original == old.Original {
				break
			}
			s.urls.Set(url, &now)
		}
		s.bodies.Set(digest, now)
	}
}
