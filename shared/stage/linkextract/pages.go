package linkextract

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// takePages takes in the links, redirects and sitemaps of a segment's parsed pages.
func takePages(ctx context.Context, j *job) error {
	pages, err := j.step.Staged(ctx, store.Parsed)
	if err != nil {
		return err
	}
	var unparsed []model.Page
	if len(pages) > 0 && pages[len(pages)-1].More {
		results, err := j.env.Store.StagedPages(ctx, j.step.Segment, store.Results)
		if err != nil {
			return err
		}
		unparsed = results[len(pages):]
	}
	screened, err := j.screen(ctx, pages)
	if err != nil {
		return err
	}
	found, scope, err := j.findLinks(ctx, screened.passed)
	if err != nil {
		return err
	}
	found.unparsed = slices.Concat(unparsed, screened.failed)
	found.counts.Add(screened.counts)
	return j.takeIn(ctx, found, scope, nil, store.Results, store.Parsed)
}

// findLinks deals with the pages' blocks and detours, and returns their links with the scope keys that they add.
func (j *job) findLinks(ctx context.Context, pages []model.Page) (_ *findings, scope []string, _ error) {
	if err := (*claimer)(j).handleBlocks(ctx, pages); err != nil {
		return nil, nil, err
	}
	if err := checkUnlisted(ctx, j, pages); err != nil {
		return nil, nil, err
	}
	if err := followDetours(ctx, j, pages); err != nil {
		return nil, nil, err
	}
	found := newFindings(pages)
	for _, page := range pages {
		from, result := page.Link, page.Result
		if j.plan.Run.Kind == model.Reparse {
			// The page's links were handled when it was fetched. New rules can only add next pages.
			page.Links = slices.DeleteFunc(page.Links, func(l model.Link) bool { return l.Part == 0 && l.After == "" })
			page.Refused = nil
		}
		if from.Seed && result.Definite() && !result.Unasked {
			scope = append(scope, seedResultScope(from, result)...)
		}
		if result.Outcome == model.Redirect {
			found.add(redirectLink(page))
		}
		robotsURL := frontier.RobotsURL(urls.Origin(from.URL))
		for _, raw := range page.Sitemaps {
			if url, err := urls.Location(robotsURL, raw); err == nil {
				found.add(model.Link{
					URL: urls.Without(url, j.plan.Params), Via: robotsURL, Depth: from.Depth + 1, Listing: true,
				})
			}
		}
		for _, link := range page.Links {
			link.Via = from.URL
			found.add(link)
		}
		for _, link := range page.Refused {
			link.Via = from.URL
			found.refuse(link, 1)
		}
	}
	return &found, scope, (*claimer)(j).claimLifted(ctx, pages)
}

// seedResultScope returns the scope keys that a seed's result adds: where it has moved, and the folder that it is in,
// unless it has turned out to be a folder itself. A temporary redirect may be a detour, so only its last target counts.
func seedResultScope(seed model.Link, result model.Result) []string {
	var keys []string
	switch {
	case result.Outcome != model.Redirect:
		keys = urls.SeedKeys(seed.URL)
	case !result.Temporary():
		keys = urls.SeedKeys(result.RedirectTo)
	case seed.Hops > 0:
		return nil
	}
	if result.Outcome == model.Redirect && urls.SameOrPlusSlash(seed.URL, result.RedirectTo) {
		return keys
	}
	return append(keys, urls.FolderKey(seed.URL))
}
