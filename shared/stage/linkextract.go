package stage

import (
	"context"
	"slices"
	"time"

	"weft/shared/admit"
	"weft/shared/crawl"
	"weft/shared/store"
	"weft/shared/urls"
)

// linkExtract takes in the segment's next links, and closes it after the last.
func (j *job) linkExtract(ctx context.Context) error {
	switch j.segment.Kind {
	case crawl.Seeds:
		return j.takeSeeds(ctx)
	case crawl.Leftovers:
		return j.takeLeftovers(ctx)
	case crawl.Refusals:
		return j.takeRefusals(ctx)
	case crawl.Stored:
		return j.takeStored(ctx)
	case crawl.Counting:
		return j.takeCensus(ctx)
	default:
		return j.takePages(ctx)
	}
}

func (j *job) takePages(ctx context.Context) error {
	pages, err := j.staged(ctx, store.Parsed)
	if err != nil {
		return err
	}
	if err := j.heedBlocks(ctx, pages); err != nil {
		return err
	}
	found := newFindings(pages)
	var scope []string
	for _, page := range pages {
		from, a := page.Link, page.Answer
		if j.plan.run.Kind == crawl.Reparse {
			// The page's own links were dealt with when it was fetched. New rules can only add sequels.
			page.Links, page.Refused = slices.DeleteFunc(page.Links, func(l crawl.Link) bool { return l.Part == 0 && l.After == "" }), nil
		}
		if from.Seed && a.Definite() && !a.Unasked {
			scope = append(scope, answeredScope(from.URL, a)...)
		}
		if a.Outcome == crawl.Redirect {
			to := from
			to.URL, to.Via, to.Hops, to.Aside, to.Modified = a.RedirectTo, from.URL, from.Hops+1, false, time.Time{}
			found.add(to)
		}
		robotsURL := crawl.RobotsURL(urls.Origin(from.URL))
		for _, raw := range page.Sitemaps {
			if url, err := urls.Location(robotsURL, raw); err == nil {
				found.add(crawl.Link{URL: urls.Without(url, j.plan.params), Via: robotsURL, Depth: from.Depth + 1, Listing: true})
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
	return j.takeIn(ctx, &found, scope, nil, store.Answers, store.Parsed)
}

// answeredScope returns the scope keys that a seed's answer adds: where it redirects, and the folder
// that it is in, unless it has turned out to be a folder itself.
func answeredScope(seed string, a crawl.Answer) []string {
	var keys []string
	if a.Outcome == crawl.Redirect {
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
	var found findings
	var scope []string
	for _, url := range list {
		url = urls.Without(url, j.plan.params)
		found.add(crawl.Link{URL: url, Seed: true})
		scope = append(append(scope, urls.SeedKeys(url)...), urls.OriginKey(url))
	}
	return j.takeIn(ctx, &found, scope, j.nextPart(), store.SeedsPart(part))
}

func (j *job) takeLeftovers(ctx context.Context) error {
	run := j.segment.Run
	ledger, err := j.store.Ledger(ctx, run)
	if err != nil {
		return err
	}
	// If the run will fetch no more, what it does not claim stays due all the same. But only a chunk
	// that is left shows that it was cut short.
	if (ledger.Run.Ending != "" || (ledger.Full() && ledger.Counts().Assets == 0)) && ledger.Visits() == 0 {
		if left, err := j.store.HasChunks(ctx, run); err != nil {
			return err
		} else if left {
			return j.finishStep(ctx, crawl.Counts{}, nil, nil)
		}
	}
	records, cursor, err := j.store.ScanSeen(ctx, run.Source, j.segment.Cursor, urlsPerStep)
	if err != nil {
		return err
	}
	var found findings
	for _, seen := range records {
		if seen.Known(j.plan.run.Started) && seen.Claimable(j.plan.run, crawl.Link{}) {
			found.add(seen.Link)
		}
	}
	next := &cursor
	if cursor.Part == store.SeenParts {
		next = nil
	}
	return j.takeIn(ctx, &found, nil, next)
}

func (j *job) takeRefusals(ctx context.Context) error {
	links, after, err := j.store.Refused(ctx, j.segment.Run.Source, j.segment.Cursor.After)
	if err != nil {
		return err
	}
	var found findings
	for _, link := range links {
		if !RefusedByPage(link.Rule) {
			found.add(link.Link)
		}
	}
	var next *crawl.Cursor
	if after != "" {
		next = &crawl.Cursor{After: after}
	}
	return j.takeIn(ctx, &found, nil, next)
}

// RefusedByPage reports whether a rule judges the linking page, so that no setting lifts it.
func RefusedByPage(rule string) bool { return rule == RuleNofollow || rule == "spam" }

// takeIn is a step of linkextract: it widens the scope, judges the links, claims the unseen ones,
// stores the refused ones and finishes the step. Only then does it let go of the step's staged objects.
func (j *job) takeIn(ctx context.Context, found *findings, scope []string, next *crawl.Cursor, staged ...store.Staged) error {
	if err := j.plan.rules.Extend(ctx, scope); err != nil {
		return err
	}
	links := slices.DeleteFunc(found.links, func(l crawl.Link) bool { return l.Plain() && j.plan.met.has(linkKey(l)) })
	refusals, err := j.plan.rules.Judge(ctx, links, j.now())
	if err != nil {
		return err
	}
	// A link that is too deep leaves nothing out if a shorter path has led to its URL.
	var admitted []crawl.Link
	var tooDeep []crawl.RefusedLink
	for i, link := range links {
		switch refused := (crawl.RefusedLink{Link: link, Rule: refusals[i].Rule, Detail: refusals[i].Detail}); refused.Rule {
		case "":
			if n := found.times(link); n > 1 {
				link.Links = max(link.Links, n)
			}
			admitted = append(admitted, link)
		case admit.MaxDepth:
			tooDeep = append(tooDeep, refused)
		default:
			found.refuse(refused, found.times(link))
		}
	}
	if err := j.refuseUnseen(ctx, found, tooDeep); err != nil {
		return err
	}
	if err := j.claim(ctx, admitted); err != nil {
		return err
	}

	kind := j.segment.Kind
	if kind == crawl.Pages || kind == crawl.Seeds {
		if err := j.storeRefused(ctx, found.refused); err != nil {
			return err
		}
	} else {
		found.counts = crawl.Counts{} // the run that first met these links counted them
	}
	if err := j.finishStep(ctx, found.counts, next, nil); err != nil {
		return err
	}
	if len(staged) > 0 {
		if err := j.store.Unstage(ctx, j.segment, staged...); err != nil {
			j.log.Warn("staged objects were not deleted", "segment", j.segment.ID, "error", err)
		}
	}
	return nil
}
