package catalog

// noindexRank begins the rank of a URL that says noindex. It sorts last, so that it never hides a copy that may be
// indexed.
const noindexRank = "\xff"

// NoindexPages returns the number of pages that only noindex keeps out of the export.
func (c *Catalog) NoindexPages() int { return c.state.NoindexPages }

func (s *step) countNoindex(old, now Page) {
	if old.Exported() && old.Noindex {
		s.state.NoindexPages--
	}
	if now.Exported() && now.Noindex {
		s.state.NoindexPages++
	}
}

// saysNoindex returns a URL's Page.Noindex. The exports of format 1 held such pages, so the log must show them as they
// were then: in a step with rows of that format, the directive is put off until heedNoindex.
func (s *step) saysNoindex(url string, r Result) bool {
	if s.formatOne && r.Noindex() {
		s.unheeded.Set(url, true)
		return false
	}
	return r.Noindex()
}

// heedNoindex marks the pages that were put off. It comes after the last run, so an export since any run reports them
// as gone.
func (c *Catalog) heedNoindex() {
	s, found := c.newStep(), false
	for url := range c.unheeded.All() {
		s.urls.Set(url, nil)
		found = true
	}
	if found {
		s.finish()
	}
}
