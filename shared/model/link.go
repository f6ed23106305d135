package model

import "time"

// Link is a canonical URL, with how the crawl reached it.
type Link struct {
	URL   string `json:"url"`
	Via   string `json:"via,omitzero"`
	Depth int    `json:"depth,omitzero"`
	// Hops counts the redirects, sitemap indexes and assets followed since the last page. These add no depth.
	Hops int `json:"hops,omitzero"`
	// Seed marks a seed or the target of a seed's redirect. Such a URL widens the scope.
	Seed bool `json:"seed,omitzero"`
	// Listing marks a sitemap or a feed, which is read for its links.
	Listing bool `json:"listing,omitzero"`
	// Guess marks a listing that no site has named, until it turns out to exist.
	Guess bool `json:"guess,omitzero"`
	// Attachment is pdf or office if a page in scope links to the URL, and the URL looks like such a document.
	Attachment string `json:"attachment,omitzero"`
	// Aside marks a listing or an attachment outside the scope. If it turns out to be a page, that is not kept.
	Aside bool `json:"aside,omitzero"`
	// Asset marks a file that is kept only so that its page replays.
	Asset bool `json:"asset,omitzero"`
	// Stored marks a link that stands for a page whose content the source holds. It is never written.
	Stored bool `json:"-"`
	// Errand marks a redirect's target that is asked only for a cookie and a way back. It is never stored as content.
	Errand bool `json:"errand,omitzero"`
	// Probe marks a URL that is not crawled, and that check_links asks for only to see whether it leads anywhere.
	Probe bool `json:"probe,omitzero"`
	// Listed marks a link that only a sitemap or a feed has.
	Listed bool `json:"listed,omitzero"`
	// Part is the number of next_page links between an article's first page and this one.
	Part int `json:"part,omitzero"`
	// Turns is the number of rel=next or prev links in a row that led here, from one page of a list to another.
	Turns int `json:"turns,omitzero"`
	// After is set on a numbered page, to the content hash of the previous page.
	After string `json:"after,omitzero"`

	// Check asks for a known page although it is not due, because its sitemap has changed. It is never stored.
	Check bool `json:"-"`

	// Hint and Modified are a sitemap's priority and date for the URL.
	Hint     float64   `json:"hint,omitzero"`
	Modified time.Time `json:"modified,omitzero"`
	// Links is how many pages were seen to link to the URL when it was claimed, if more than one.
	Links int `json:"links,omitzero"`

	Doubt Doubt `json:"doubt,omitzero"`
}

// Plain reports whether the link is an ordinary one: no seed, listing, errand, next page or check, and without a date.
func (l Link) Plain() bool {
	return !l.Seed && !l.Listing && !l.Errand && l.Part == 0 && l.After == "" && l.Modified.IsZero() && !l.Check
}

// OnlyAsDocument reports whether the URL lies outside the scope, and was taken in because it looks like a document.
func (l Link) OnlyAsDocument() bool { return l.Aside && l.Attachment != "" && !l.Listing }

// RefusedLink is a link that a rule refused. It is kept in the bucket, so that `weft why` can explain it, and so that
// a run with wider settings can follow it without fetching the linking page again.
type RefusedLink struct {
	Link
	Rule   string `json:"rule"`
	Detail string `json:"detail,omitzero"`
}

// RuleNofollow refuses a link that its page asks crawlers not to follow.
const RuleNofollow = "nofollow"
