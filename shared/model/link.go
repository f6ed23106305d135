package model

import "time"

// Link is a canonical URL with the way by which it was reached.
type Link struct {
	URL   string `json:"url"`
	Via   string `json:"via,omitzero"`
	Depth int    `json:"depth,omitzero"`
	// Hops counts the redirects, sitemap indexes and assets since the last page, which add no depth.
	Hops int `json:"hops,omitzero"`
	// Seed marks a seed, and where a seed redirects: such a URL adds to the scope.
	Seed bool `json:"seed,omitzero"`
	// Listing marks a sitemap or a feed, which is read for its links.
	Listing bool `json:"listing,omitzero"`
	// Aside marks a listing outside the scope: whatever it turns out to hold is not content.
	Aside bool `json:"aside,omitzero"`
	// Asset marks a file that is kept only so that its page replays.
	Asset bool `json:"asset,omitzero"`
	// Part is n on the page that n next_page links lead to.
	Part int `json:"part,omitzero"`
	// After is set on a numbered page, to the gist of the page before it.
	After string `json:"after,omitzero"`

	// Hint and Modified are a sitemap's priority and date for the URL.
	Hint     float64   `json:"hint,omitzero"`
	Modified time.Time `json:"modified,omitzero"`
	// Links is how many pages were seen to link to the URL when it was taken in, if more than one.
	Links int `json:"links,omitzero"`
}

// Plain reports whether the link says no more than that its URL exists.
func (l Link) Plain() bool {
	return !l.Seed && !l.Listing && l.Part == 0 && l.After == "" && l.Modified.IsZero()
}

// RefusedLink is a link that a rule kept out. These are kept in the bucket, so that `weft why` can
// show how it was reached and a run with wider settings can take it in without fetching its page again.
type RefusedLink struct {
	Link
	Rule   string `json:"rule"`
	Detail string `json:"detail,omitzero"`
}

// RuleNofollow refuses a link that its page asks crawlers not to follow.
const RuleNofollow = "nofollow"
