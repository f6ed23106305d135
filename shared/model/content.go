package model

import (
	"cmp"
	"encoding/json"
	"maps"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
)

// Content is what parse derives from a body.
type Content struct {
	Title       string         `json:"title"`
	Lang        string         `json:"lang"`
	Text        string         `json:"text"`
	Markdown    string         `json:"markdown"`
	Fields      map[string]any `json:"fields,omitempty"`
	Canonical   string         `json:"canonical,omitzero"`
	Published   string         `json:"published,omitzero"`
	Modified    string         `json:"modified,omitzero"`
	Author      string         `json:"author,omitzero"`
	Description string         `json:"description,omitzero"`
	PageType    string         `json:"page_type,omitzero"`
	Records     []Record       `json:"records,omitempty"`
	// URLFields names the fields, of the page or of its records, that hold its own address. URLs with the same body
	// share one Content, so a reader calls At.
	URLFields []string `json:"url_fields,omitempty"`
}

// At returns the content as the page at a URL has it.
func (c Content) At(url string) Content {
	if len(c.URLFields) == 0 {
		return c
	}
	c.Fields = Record{Fields: c.Fields}.At(url, c.URLFields).Fields
	c.Records = Map(c.Records, func(r Record) Record { return r.At(url, c.URLFields) })
	c.URLFields = nil
	return c
}

// PageTypeListing is the PageType of a page that lists other pages.
const PageTypeListing = "listing"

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
	// A row without these has the hash that it had before they existed, so an index does not get it again.
	if c.Author+c.Description+c.PageType != "" {
		h.Add(c.Author, c.Description, c.PageType)
	}
	return contentHash, h.Sum()
}

// Extraction says what derived a page's content: the hash of the source's content rules, and extract.Version. Two
// contents show whether a site has edited the page only if their extractions are the same.
type Extraction struct {
	Rules     string `json:"rules,omitzero"`
	Extractor int    `json:"extractor,omitzero"`
}

// Record is one of the items that content.each found.
type Record struct {
	Key    string         `json:"key,omitzero"`
	Fields map[string]any `json:"fields"`
}

// At returns the record with a URL in the named fields, and as its key if one of them gave that.
func (r Record) At(url string, urlFields []string) Record {
	r.Fields = maps.Clone(r.Fields)
	for _, name := range urlFields {
		if was, has := r.Fields[name]; has {
			r.Fields[name] = url
			if was == r.Key {
				r.Key = url
			}
		}
	}
	return r
}
