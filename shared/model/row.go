package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
)

// Row is a line of a rows file: one final answer. Rows are never changed; what is current is
// derived on reading.
type Row struct {
	Format int `json:"format"`
	RunID
	Link
	Result
	// WARC is the answer's record, and Stored is set if that holds the body and is no revisit. Plain is
	// the record of the answer before it was rendered.
	WARC   Extent `json:"warc,omitzero"`
	Stored bool   `json:"stored,omitzero"`
	Plain  Extent `json:"plain,omitzero"`
	// Request is the record of the request, if one was kept.
	Request Extent `json:"request,omitzero"`
	// Pruned is set on a row whose Content has been pruned. It keeps its ContentHash.
	Pruned bool `json:"pruned,omitzero"`
	// ContentHash and Whole are the hashes of Content, and Fingerprint its fingerprint for near-duplicates. Format 1
	// has no Whole, and a ContentHash of the text alone.
	ContentHash string `json:"gist,omitzero"`
	RowHash     string `json:"whole,omitzero"`
	Fingerprint []byte `json:"print,omitempty"`
	// Content is a Content, on the first row with its digest, and again when the rules change. It comes last in the
	// line, so that a reader of answers alone can stop before it.
	Content json.RawMessage `json:"content,omitzero"`
}

// Extents returns the places of all the row's WARC records. One that it does not have is zero.
func (r *Row) Extents() []*Extent { return []*Extent{&r.Request, &r.Plain, &r.WARC} }

// DecodeContent returns the row's Content, with its numbers as they were written.
func (r *Row) DecodeContent() (content *Content, err error) {
	decoder := json.NewDecoder(bytes.NewReader(r.Content))
	decoder.UseNumber()
	if err := decoder.Decode(&content); err != nil {
		return nil, fmt.Errorf("read the content of %s: %w", r.URL, err)
	}
	return content, nil
}

// Extent is the place of a record in an object of the bucket.
type Extent struct {
	Object string `json:"object"`
	Offset int64  `json:"offset"`
	Length int64  `json:"length"`
}

// Content is what parse derives from a body.
type Content struct {
	Title     string         `json:"title"`
	Lang      string         `json:"lang"`
	Text      string         `json:"text"`
	Markdown  string         `json:"markdown"`
	Fields    map[string]any `json:"fields,omitempty"`
	Canonical string         `json:"canonical,omitzero"`
	Published string         `json:"published,omitzero"`
	Modified  string         `json:"modified,omitzero"`
	Records   []Record       `json:"records,omitempty"`
}

// Hashes returns two hashes for fresh.SameHash. The gist covers what counts as an edit: the title,
// the main content with its links and pictures, and the fields, or of a page with records only those
// and its fields. The other covers the whole content.
func (c Content) Hashes(fetched time.Time) (contentHash, whole string) {
	h := fresh.NewHasher(fetched)
	if len(c.Records)+len(c.Fields) > 0 {
		data, _ := json.Marshal([]any{c.Records, c.Fields}) // they come from parsed JSON and text
		h.Add(string(data))
	}
	if len(c.Records) > 0 {
		contentHash = h.Sum()
	}
	h.Add(c.Title, c.Text, c.Markdown)
	contentHash = cmp.Or(contentHash, h.Sum())
	h.Add(c.Lang, c.Canonical, c.Published, c.Modified)
	return contentHash, h.Sum()
}

// Record is one of the items that content.each found.
type Record struct {
	Key    string         `json:"key,omitzero"`
	Fields map[string]any `json:"fields"`
}
