package model

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Row is a line of a rows file: one final fetch result. Rows are never changed; what is current is
// derived on reading.
type Row struct {
	Format int `json:"format"`
	RunID
	Link
	Result
	// WARC locates the response's record. Stored is set if that holds the body, and is not a revisit record. Plain
	// locates the response as it was before rendering.
	WARC   Extent `json:"warc,omitzero"`
	Stored bool   `json:"stored,omitzero"`
	Plain  Extent `json:"plain,omitzero"`
	// Request locates the record of the request, if one was kept.
	Request Extent `json:"request,omitzero"`
	// Pruned is set on a row whose Content has been pruned. It keeps its ContentHash.
	Pruned bool `json:"pruned,omitzero"`
	// ContentHash and RowHash come from Content.Hashes, and Fingerprint is for finding near-duplicates. Format 1 has
	// no RowHash, and a ContentHash of the text alone.
	ContentHash string `json:"gist,omitzero"`
	RowHash     string `json:"whole,omitzero"`
	Fingerprint []byte `json:"print,omitempty"`
	Identity
	// Extraction is that of Content, and Unedited is the Page's.
	Extraction
	Unedited bool `json:"unedited,omitzero"`
	// Content is a Content as JSON. Only the first row with a digest has it, the first of each later extraction, and
	// one that an event names. It comes last in the line, so that a reader that needs only the result can stop before it.
	Content json.RawMessage `json:"content,omitzero"`
}

// Extents returns the locations of the row's WARC records. That of a missing record is zero.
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

// Extent is the location of a record in an object of the bucket.
type Extent struct {
	Object string `json:"object"`
	Offset int64  `json:"offset"`
	Length int64  `json:"length"`
}
