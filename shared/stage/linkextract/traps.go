package linkextract

import (
	"context"
	"maps"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/trap"
	"github.com/weftcrawl/weft/shared/urls"
)

// refuseTraps learns from the step's pages, and returns the links that no trap refuses.
func (j *job) refuseTraps(ctx context.Context, found *findings, links []model.Link) ([]model.Link, error) {
	// With include, every link that has come this far is one that the user asked for.
	if len(j.plan.Include) > 0 || j.plan.Run.Kind == model.Reparse {
		for i := range links {
			links[i].Doubt = model.Doubt{}
		}
		return links, nil
	}
	l := newLesson(found, links)
	hosts := slices.Collect(maps.Keys(l.pages))
	for _, link := range links {
		if link.Doubt != (model.Doubt{}) {
			hosts = append(hosts, urls.Host(link.URL))
		}
	}
	slices.Sort(hosts)
	if err := l.read(ctx, j, slices.Compact(hosts)); err != nil {
		return nil, err
	}
	if len(found.pages) > 0 {
		l.doubt(found, links)
	}
	found.lesson = l

	var passed, cut []model.Link
	for _, link := range links {
		switch {
		case link.Doubt.From != "" && j.plan.handled.has(handledKey(link)):
		case l.cuts(link) == "":
			passed = append(passed, link)
		default:
			cut = append(cut, link)
		}
	}
	records, err := j.env.Store.Seen(ctx, j.plan.ID.Source, model.Map(cut, func(l model.Link) string { return l.URL })...)
	if err != nil {
		return nil, err
	}
	for i, link := range cut {
		switch seen := records[i]; {
		case !seen.Known(j.plan.Run.Started):
			pattern := l.cuts(link)
			found.refuse(model.RefusedLink{Link: link, Rule: model.RuleTrap, Detail: trap.Detail(pattern)}, found.times(link))
			found.counts.CountTrap(pattern, found.times(link))
		case !seen.Trapped():
			// A stored page is kept fresh, and a pending URL gets its outcome from fetch.
			passed = append(passed, link)
		}
	}
	return passed, nil
}

// handledKey tells a link on a barren page from others to its URL, which must still be dealt with.
func handledKey(link model.Link) string {
	if link.Doubt.From != "" {
		return "doubted " + link.URL
	}
	return linkKey(link)
}

// liftDoubts notes in the records of waiting URLs that a page with something new links to them too. Their batches
// stay as they are, so a trap may still keep them out once. It reports whether a record had changed meanwhile.
func (c *claimer) liftDoubts(ctx context.Context, records []*model.Seen, links []model.Link) (stale bool, err error) {
	var tx store.Tx
	for i, seen := range records {
		if c.step.Awaits(seen) && seen.Last.Outcome == "" && seen.Doubt.From != "" && links[i].Doubt.From == "" {
			seen.Doubt = links[i].Doubt
			tx.PutSeen(c.plan.ID.Source, seen)
		}
	}
	applied, err := c.env.Store.CommitEach(ctx, &tx)
	return slices.Contains(applied, false), err
}

// claimLifted claims again the URLs that a trap has kept out although their doubts were lifted.
func (c *claimer) claimLifted(ctx context.Context, pages []model.Page) error {
	var trapped []model.Page
	for _, page := range pages {
		if page.Result.Rule == model.RuleTrap && page.Link.Doubt.From != "" {
			trapped = append(trapped, page)
		}
	}
	records, err := c.step.Seen(ctx, trapped)
	if err != nil {
		return err
	}
	var links []model.Link
	for _, seen := range records {
		if seen.Trapped() && seen.Doubt.From == "" {
			links = append(links, seen.Link)
		}
	}
	return c.claim(ctx, links)
}
