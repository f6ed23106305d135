package model

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
)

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

// Hashes returns two hashes for fresh.SameHash. contentHash covers what counts as an edit: the title, the main
// content with its links and pictures, and the fields. For a page with records it covers only the records and the
// fields. rowHash covers the whole content.
func (c Content) Hashes(fetched time.Time) (contentHash, rowHash string) {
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
