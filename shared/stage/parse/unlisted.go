package parse

import (
	"context"

	"github.com/weftcrawl/weft/shared/extract/sitemap"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/outage"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/urls"
)

// maxVanished is the most pages that are checked because their whole sitemap has gone. A larger sitemap that turns
// empty, answers 404 or leaves its index has more likely broken or been renamed than lost all its pages.
const maxVanished = 100

// compareSitemap finds the pages that have left the sitemap at a URL since its last edition. body is nil unless the URL
// has given a sitemap or a feed.
func (j *job) compareSitemap(ctx context.Context, page *model.Page, number int, body []byte) error {
	if !j.plan.Sitemaps && !page.Link.Seed {
		return nil
	}
	var last model.Edition
	if j.records != nil {
		last = j.records[number-1].Edition
	}
	page.NewEdition = body != nil
	if last.Digest == "" || last.Digest == page.Result.Digest {
		return nil
	}
	now := &sitemap.Sitemap{}
	if body != nil {
		now = readSitemap(body, page.Link.URL)
	}
	switch {
	case now == nil || now.Feed:
		return nil
	case now.Cut || now.Unfinished:
		page.NewEdition = false
		return nil
	}
	before, err := j.lastingEntries(ctx, page.Link.URL, last)
	if err != nil {
		return err
	}
	left, stayed, children := sortOut(before, now.Entries)
	orphans, few, err := j.pagesOf(ctx, children)
	if err != nil {
		return err
	}
	page.NewEdition = len(now.Entries) > 0 || (few && len(left) <= maxVanished)
	if page.NewEdition {
		left = append(left, orphans...)
		// A sitemap at depth 0 comes from a seed, so the run may look at no other page of its site.
		witnesses := min(outage.Witnesses(len(left), page.Link.Depth == 0), len(stayed))
		page.Check = model.Map(append(left, stayed[:witnesses]...), j.plan.withoutParams)
	}
	return nil
}

func (p *plan) withoutParams(url string) string { return urls.Without(url, p.Params) }

// sortOut splits earlier entries into the pages that have left, the pages that have stayed, and the sitemaps that
// have left.
func sortOut(before, now []sitemap.Entry) (left, stayed, children []string) {
	listed := make(map[string]bool, len(now))
	for _, e := range now {
		listed[e.URL] = true
	}
	for _, e := range before {
		switch {
		case !e.Index && !listed[e.URL]:
			left = append(left, e.URL)
		case !e.Index:
			stayed = append(stayed, e.URL)
		case !listed[e.URL]:
			children = append(children, e.URL)
		}
	}
	return left, stayed, children
}

// pagesOf returns the pages that some sitemaps listed last, or false if there are more than maxVanished.
func (j *job) pagesOf(ctx context.Context, sitemaps []string) (pages []string, few bool, err error) {
	if len(sitemaps) > maxVanished {
		return nil, false, nil
	}
	records, err := j.env.Store.Seen(ctx, j.plan.ID.Source, model.Map(sitemaps, j.plan.withoutParams)...)
	if err != nil {
		return nil, false, err
	}
	for _, seen := range records {
		entries, err := j.lastingEntries(ctx, seen.URL, seen.Edition)
		left, _, _ := sortOut(entries, nil)
		if err != nil || len(pages)+len(left) > maxVanished {
			return nil, false, err
		}
		pages = append(pages, left...)
	}
	return pages, true, nil
}

// lastingEntries returns the entries of a stored edition, without those of feeds and of news, which leave as they age.
func (j *job) lastingEntries(ctx context.Context, url string, e model.Edition) (entries []sitemap.Entry, err error) {
	if e.Digest == "" {
		return nil, nil
	}
	j.earlier++
	response, err := j.responses.In(ctx, e.Rows, e.Digest)
	if response == nil {
		return nil, err
	}
	if err := j.roomToParse(ctx, stage.ParserInput(url, *response)); err != nil {
		return nil, err
	}
	if stored := readSitemap(response.Body, url); stored != nil && !stored.Feed {
		for _, entry := range stored.Entries {
			if !entry.News {
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

// readSitemap returns nil for a body that is no sitemap or feed.
func readSitemap(body []byte, url string) *sitemap.Sitemap {
	parsed, _ := sitemap.Parse(body, url) // such a body has nothing to compare
	return parsed
}
