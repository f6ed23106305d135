package extract

import "github.com/weftcrawl/weft/shared/extract/sitemap"

// parseSitemap reads sitemaps and feeds.
func parseSitemap(in Input, opt Options) (*Document, error) {
	s, err := sitemap.Parse(in.Body, in.URL)
	if err != nil {
		return nil, err
	}
	doc := &Document{Title: s.Title, Listing: true}
	if s.Cut {
		doc.Warnings = map[string]int{SitemapCut: 1}
	}
	for _, e := range s.Entries {
		kind := Entry
		if e.Index {
			kind = Sitemap
		}
		doc.Links = append(doc.Links, Link{URL: e.URL, Kind: kind, Modified: e.Modified, Priority: e.Priority})
	}
	if s.Next != "" {
		doc.Links = append(doc.Links, Link{URL: s.Next, Kind: Sibling})
	}
	if headerDirectives(in.Header, opt.Agent).nofollow {
		doc.Links, doc.Nofollow = nil, doc.Links
	}
	return doc, nil
}
