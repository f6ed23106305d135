package model

// Page is one try at a URL, as a segment stages it in the bucket.
type Page struct {
	Link       Link
	Result     Result
	Validators Validators
	// Record is the WARC record of the answer or, if it was rendered, of its DOM; Plain is then the
	// answer's. Only fetch stages them. A page that is parsed again has Stored instead.
	Record, Plain []byte
	Stored        Extent
	// Request is the record of the request, if it is kept.
	Request []byte
	// Robots marks an answer on the way to a robots.txt. It gets a row for its records, and is no try at a URL.
	Robots bool
	// Sitemaps are those that the origin's robots.txt names. One page of each visit carries them.
	Sitemaps []string
	// MayFallBack is set if a block is worth another try through fallback_proxy.
	MayFallBack bool

	// The rest comes from parse. Content is a Content as JSON, and Fingerprint its fingerprint.
	Content, Fingerprint []byte
	Yield                Yield
	Links                []Link
	Refused              []RefusedLink
	// Challenged is set if the page turned out to be a block, and Again if it is to be tried once more.
	Challenged, Again bool
	// More is set on the last page that parse has taken of a segment, if others follow it.
	More bool
	// Outage is what dedup needs to tell an edit from a site's bad day.
	Outage OutageSigns
}
