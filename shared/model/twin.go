package model

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/weftcrawl/weft/shared/urls"
)

// Identity is which page a body claims to be. A row keeps it beside the content, so that readers need not decode that.
type Identity struct {
	Canonical string `json:"canonical,omitzero"`
	// Twin is a hash of the text, or empty if there is none. Bodies with the same Twin and the same canonical URL are
	// twins, and one page in the export. A page without a canonical link is its own canonical URL.
	Twin string `json:"twin,omitzero"`
}

// Identity returns the identity of the content at a URL. Twins also have the same fields and records.
func (c Content) Identity(url string) Identity {
	id := Identity{Canonical: c.Canonical}
	if c.Text == "" && len(c.Records) == 0 {
		return id
	}
	// Some sites name their home page on every page, so that link is too little to join pages with different titles.
	var title string
	if urls.PathQuery(cmp.Or(c.Canonical, url)) == "/" {
		title = c.Title
	}
	data, _ := json.Marshal([]any{title, c.Fields, c.Records}) // they come from parsed JSON and text
	id.Twin = strconv.FormatUint(xxh3.HashStringSeed(c.Text, xxh3.Hash(data)), 36)
	return id
}
