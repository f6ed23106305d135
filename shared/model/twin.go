package model

import (
	"encoding/json"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/weftcrawl/weft/shared/urls"
)

// Identity is which page a body claims to be. A row keeps it beside the content, so that readers need not decode that.
type Identity struct {
	Canonical string `json:"canonical,omitzero"`
	// Twin is the same for twins: bodies with the same text and canonical link, which are one page in the export. It
	// is empty for a body that lacks either.
	Twin string `json:"twin,omitzero"`
}

// Identity returns the content's identity. Twins also have the same fields and records.
func (c Content) Identity() Identity {
	id := Identity{Canonical: c.Canonical}
	if c.Canonical == "" || (c.Text == "" && len(c.Records) == 0) {
		return id
	}
	// Some sites name their home page on every page, so that link is too little to join pages with different titles.
	var title string
	if urls.PathQuery(c.Canonical) == "/" {
		title = c.Title
	}
	data, _ := json.Marshal([]any{c.Canonical, title, c.Fields, c.Records}) // they come from parsed JSON and text
	id.Twin = fmt.Sprintf("%x", xxh3.HashString128Seed(c.Text, xxh3.Hash(data)).Bytes())
	return id
}
