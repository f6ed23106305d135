package stage

import (
	"context"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

func (j *job) takePages(ctx context.Context) error {
	pages, err := j.staged(ctx, store.Parsed)
	if err != nil {
		return err
	}
	if err := j.heedBlocks(ctx, pages); err != nil {
		return err
	}
	found := newFindings(pages)
	if found.unparsed, err = j.unparsed(ctx, pages); err != nil {
		return err
	}
	var scope []string
	for _, page := range pages {
		from, a := page.Link, page.Result
		if j.plan.run.Kind == model.Reparse {
			// The page's own links were dealt with when it was fetched. New rules can only add sequels.
			page.Links, page.Refused = slices.DeleteFunc(page.Links, func(l model.Link) bool { return l.Part == 0 && l.After == "" }), nil
		}
		if from.Seed && a.Definite() && !a.Unasked {
			scope = append(scope, answeredScope(from.URL, a)...)
		}
		if a.Outcome == model.Redirect {
			to := from
			to.URL, to.Via, to.Hops, to.Aside, to.Modified = a.RedirectTo, from.URL, from.Hops+1, false, time.Time{}
			found.add(to)
		}
		robotsURL := frontier.RobotsURL(urls.Origin(from.URL))
		for _, raw := range page.Sitemaps {
			if url, err := urls.Location(robotsURL, raw); err == nil {
				found.add(model.Link{URL: urls.Without(url, j.plan.params), Via: robotsURL, Depth: from.Depth + 1, Listing: true})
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
	return j.takeIn(ctx, &found, scope, nil, store.Results, store.Parsed)
}

// answeredScope returns the scope keys that a seed's answer adds: where it redirects, and the folder
// that it is in, unless it has turned out to be a folder itself.
func answeredScope(seed string, a model.Result) []string {
	var keys []string
	if a.Outcome == model.Redirect {
		if keys = urls.SeedKeys(a.RedirectTo); urls.SamePlace(seed, a.RedirectTo) {
			return keys
		}
	}
	return append(keys, urls.FolderKey(seed))
}

func (j *job) takeSeeds(ctx context.Context) error {
	part := j.segment.Cursor.Part
	list, err := j.store.StagedSeeds(ctx, j.segment, part)
	if err != nil {
		return err
	}
	for i, url := range list {
		list[i] = urls.Without(url, j.plan.params)
	}
	if err := j.store.HideKeys(ctx, j.plan.id.Source, list); err != nil {
		return err
	}
	var found findings
	var scope []string
	for _, url := range list {
		found.add(model.Link{URL: url, Seed: true})
		scope = append(append(scope, urls.SeedKeys(url)...), urls.OriginKey(url))
	}
	return j.takeIn(ctx, &found, scope, j.nextPart(), store.SeedsPart(part))
}
