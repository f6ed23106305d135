package model

// Page is one try at a URL, as it passes through the stages. It is stored with gob, which records field names, so its
// fields and those of their types must not be renamed.
type Page struct {
	Link       Link
	Result     Result
	Validators Validators
	// Record is the WARC record of the response. If the page was rendered, it is that of the DOM, and Plain is that
	// of the response. Only fetch stages them. A page that is parsed again has Stored instead.
	Record, Plain []byte
	Stored        Extent
	// Request is the WARC record of the request, if requests are kept.
	Request []byte
	// Robots marks a response to a request for robots.txt, redirects included. It gets a row, which locates its WARC
	// records, but does not count as a try at a URL.
	Robots bool
	// Loaded marks data that a rendered page's script has fetched. It gets a row in the same way.
	Loaded bool
	// Sitemaps are those that the origin's robots.txt names. One page of each visit carries them.
	Sitemaps []string
	// MayFallBack is set if the URL may be tried again through fallback_proxy, should it turn out to be blocked.
	MayFallBack bool

	// Parse sets the fields from here on. Content is a Content as JSON, and Fingerprint is for finding
	// near-duplicates.
	Content, Fingerprint []byte
	Identity             Identity
	Yield                Yield
	Links                []Link
	Refused              []RefusedLink
	Extraction           Extraction
	// Unedited is set if the content hash differs from the URL's last one although the site has not edited the page.
	// On a soft 404 it is set if the URL's last response was one too, and was taken for content.
	Unedited bool
	// NewEdition is set if the result replaces the URL's Edition. Check lists the pages that have left the sitemap since
	// the last, and a few that have not, as witnesses against an outage.
	NewEdition bool
	Check      []string
	// Challenged is set if parse found the body to be a block page. Again is set if the URL is to be tried once more,
	// through fallback_proxy.
	Challenged, Again bool
	// More is set on the last page that parse handled, if it left the segment's other pages for a new segment.
	More   bool
	Outage OutageSigns
	Marks  Marks
}

// WrongGuess reports whether a parsed page is a guess that found no sitemap. It gets no row, and is not counted.
func (p *Page) WrongGuess() bool { return p.Link.Guess && p.Result.Rule != RuleListing }
