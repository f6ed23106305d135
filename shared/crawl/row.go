package crawl

import "encoding/json"

// Row is a line of a rows file: one final answer. Rows are never changed; what is current is
// derived on reading.
type Row struct {
	Format int `json:"format"`
	RunID
	Link
	Answer
	// WARC is the answer's record, and Stored is set if that holds the body and is no revisit. Plain is
	// the record of the answer before it was rendered.
	WARC   Extent `json:"warc,omitzero"`
	Stored bool   `json:"stored,omitzero"`
	Plain  Extent `json:"plain,omitzero"`
	// Request is the record of the request, if one was kept.
	Request Extent `json:"request,omitzero"`
	// Pruned is set on a row whose Content has been pruned. It keeps its Gist.
	Pruned bool `json:"pruned,omitzero"`
	// Gist and Print stand beside Content: the hash of what counts as a change, and the fingerprint
	// for near-duplicates.
	Gist  string `json:"gist,omitzero"`
	Print []byte `json:"print,omitempty"`
	// Content is a Content, on the first row with its digest, and again when the rules change. It comes last in the
	// line, so that a reader of answers alone can stop before it.
	Content json.RawMessage `json:"content,omitzero"`
}

// Extents returns the places of all the row's WARC records. One that it does not have is zero.
func (r *Row) Extents() []*Extent { return []*Extent{&r.Request, &r.Plain, &r.WARC} }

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

// Record is one of the items that content.each found.
type Record struct {
	Key    string         `json:"key,omitzero"`
	Fields map[string]any `json:"fields"`
}
