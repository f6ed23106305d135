package linkextract

import (
	"context"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

func takePages(ctx context.Context, j *job) error {
	pages, err := j.step.Staged(ctx, store.Parsed)
	if err != nil {
		return err
	}
	if err := (*claimer)(j).heedBlocks(ctx, pages); err != nil {
		return err
	}
	found := newFindings(pages)
	if found.unparsed, err = unparsed(ctx, j, pages); err != nil {
		return err
	}
	var scope []string
	for _, page := range pages {
		from, a := page.Link, page.Result
		if j.plan.Run.Kind == model.Reparse {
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
				found.add(model.Link{URL: urls.Without(url, j.plan.Params), Via: robotsURL, Depth: from.Depth + 1, Listing: true})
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
		if keys = urls.SeedKeys(a.RedirectTo); urls.SameOrPlusSlash(seed, a.RedirectTo) {
			return keys
		}
	}
	return append(keys, urls.FolderKey(seed))
}

func takeSeeds(ctx context.Context, j *job) error {
	part := j.step.Segment.Cursor.Part
	list, err := j.store.StagedSeeds(ctx, j.step.Segment, part)
	if err != nil {
		return err
	}
	for i, url := range list {
		list[i] = urls.Without(url, j.plan.Params)
	}
	if err := j.store.HideKeys(ctx, j.plan.ID.Source, list); err != nil {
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

// unparsed returns the answers that parse has left for another segment.
func unparsed(ctx context.Context, j *job, parsed []model.Page) ([]model.Page, error) {
	if len(parsed) == 0 || !parsed[len(parsed)-1].More {
		return nil, nil
	}
	results, err := j.store.StagedPages(ctx, j.step.Segment, store.Results)
	if err != nil {
		return nil, err
	}
	return results[len(parsed):], nil
}

// takeStored opens the next part of a reparse as a segment of its own.
func takeStored(ctx context.Context, j *job) error {
	part := store.StoredPart(j.step.Segment, j.step.Segment.Cursor.Part)
	pages, err := j.store.StagedPages(ctx, part, store.Results)
	if err != nil {
		return err
	}
	part.Memory = j.env.ParseMemory(pages)
	part.HandTo(model.Parse, j.env.Now(), j.env.Tuning)
	err = j.step.Finish(ctx, model.Counts{Claimed: len(pages)}, j.nextPart(), func(tx *store.Tx, _ *model.Run) { tx.PutSegment(part) })
	if err == nil {
		j.env.Send(ctx, part.Message())
	}
	return err
}

// nextPart returns the cursor of the segment's next staged part, or nil after the last.
func (j *job) nextPart() *model.Cursor {
	if n := j.step.Segment.Cursor.Part + 1; n < j.step.Segment.Parts {
		return &model.Cursor{Part: n}
	}
	return nil
}
