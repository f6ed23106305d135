package extract

import "github.com/weftcrawl/weft/shared/extract/sitemap"

// parseSitemap reads sitemaps and feeds.
func parseSitemap(in Input, opt Options) (*Document, error) {
	s, err := sitemap.Parse(in.Body, in.URL)
	if err != nil {
		return nil, err
	}
	doc := &Document{Title: s.Title, Listing: true}
	nofollow := headerDirectives(in.Header, opt.Agent).nofollow
	if s.Cut {
		doc.Warnings = map[string]int{SitemapCut: 1}
	}
	for _, e := range s.Entries {
		switch {
		case nofollow:
			doc.Nofollow = append(doc.Nofollow, e.URL)
		case e.Index:
			doc.Links = append(doc.Links, Link{e.URL, Sitemap, e.Modified, e.Priority})
		default:
			doc.Links = append(doc.Links, Link{e.URL, Entry, e.Modified, e.Priority})
		}
	}
	return doc, nil
}
