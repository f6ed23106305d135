package linkextract

import (
	"cmp"
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// claimsPerRead bounds the records that are held at once.
const claimsPerRead = 2000

// claimer is the part of a job that writes URLs into their hosts' batches.
type claimer job

// claim marks as waiting the links' URLs that the run may fetch, and adds them to their hosts' batches.
func (c *claimer) claim(ctx context.Context, links []model.Link) error {
	pages := map[string]bool{}
	for _, link := range links {
		pages[link.URL] = pages[link.URL] || !link.Asset
	}
	links = slices.DeleteFunc(links, func(l model.Link) bool { return l.Asset && pages[l.URL] })
	slices.SortStableFunc(links, func(a, b model.Link) int { return cmp.Compare(urls.Host(a.URL), urls.Host(b.URL)) })
	for batch := range slices.Chunk(links, claimsPerRead) {
		claims, err := c.claimable(ctx, batch)
		if err != nil {
			return err
		}
		found := make(map[string]model.Link, len(batch))
		for _, link := range batch {
			found[link.URL] = link
		}
		for len(claims) > 0 {
			write, some := c.claimSome, claims[:c.fit(claims, fitRule{})]
			// A link can take over a probe's claim, and relies on that being in its batch and in the log already.
			probes := slices.ContainsFunc(some, func(seen *model.Seen) bool { return seen.Probe })
			if len(some) >= c.env.Tuning.PlainClaims && !probes {
				write = c.claimPlainly
			}
			n, err := write(ctx, some, found)
			if err != nil {
				return err
			}
			claims = claims[n:]
		}
		// A link that is not plain passes rules that refuse other links to its URL, and those must still be counted.
		var done []string
		for _, link := range batch {
			if link.Plain() {
				done = append(done, handledKey(link))
			}
		}
		c.plan.handled.add(done)
	}
	return nil
}

// claimAdmitted claims the links that the rules admit, and keeps no account of the others.
func (c *claimer) claimAdmitted(ctx context.Context, links []model.Link) error {
	refusals, err := c.plan.rules.Judge(ctx, links, c.env.Now())
	if err != nil {
		return err
	}
	var admitted []model.Link
	for i, link := range links {
		if refusals[i].Rule == "" {
			admitted = append(admitted, link)
		}
	}
	return c.claim(ctx, admitted)
}

// claimable reads the links' records, and returns those that the run may claim, marked as claimed but not written.
func (c *claimer) claimable(ctx context.Context, links []model.Link) ([]*model.Seen, error) {
	list := model.Map(links, func(l model.Link) string { return l.URL })
	records, err := c.env.Store.Seen(ctx, c.step.Segment.Run.Source, list...)
	if err != nil {
		return nil, err
	}
	stale, err := c.liftDoubts(ctx, records, links)
	if err != nil {
		return nil, err
	}
	if stale {
		return c.claimable(ctx, links)
	}
	ranks, err := c.plan.ranks.get(ctx, c.env.Store, c.plan.ID)
	if err != nil {
		return nil, err
	}
	var claims []*model.Seen
	var scope []string
	for i, seen := range records {
		switch {
		case seen.Claimable(c.plan.Run, links[i]):
			seen.Claim(links[i], c.plan.Run)
			seen.Rank = ranks.Of(seen.URL, seen.Links)
			claims = append(claims, seen)
		case links[i].Seed && !seen.Seed:
			// The URL was claimed as an ordinary link, so no seed's result will come to widen the scope.
			scope = append(scope, seedResultScope(links[i], seen.Last)...)
		}
	}
	slices.SortStableFunc(claims, c.compareClaims)
	return claims, c.plan.rules.Extend(ctx, scope)
}

// compareClaims orders claims as they wait.
func (c *claimer) compareClaims(a, b *model.Seen) int {
	return cmp.Or(c.compareBatches(a, b), cmp.Compare(b.Rank, a.Rank))
}

// compareBatches orders claims by the batches that they make.
func (c *claimer) compareBatches(a, b *model.Seen) int {
	asOf := c.plan.Run.AsOf
	return cmp.Or(cmp.Compare(urls.Host(a.URL), urls.Host(b.URL)),
		cmp.Compare(frontier.LaneOf(a, asOf), frontier.LaneOf(b, asOf)),
		cmp.Compare(frontier.PlaceOf(a), frontier.PlaceOf(b)))
}

// claimSome writes the first claims, as many as fit in one transaction with their batches, their
// hosts and the segment. It returns how many it has dealt with.
func (c *claimer) claimSome(ctx context.Context, claims []*model.Seen, found map[string]model.Link) (n int, err error) {
	var woken []*frontier.Host
	err = c.step.Write(ctx, func(tx *store.Tx, attempt int) (err error) {
		// After conflicts, go host by host, so that one busy host does not hold up the rest.
		n = c.fit(claims, fitRule{records: true, oneHost: attempt > 1})
		some := claims[:n]
		if attempt > 0 {
			links := model.Map(some, func(seen *model.Seen) model.Link { return found[seen.URL] })
			if some, err = c.claimable(ctx, links); err != nil {
				return err
			}
		}
		c.putRecords(tx, some)
		woken, err = c.addClaims(ctx, tx, some)
		return err
	})
	if err == nil {
		c.env.Send(ctx, frontier.Tickets(woken...)...)
	}
	return n, err
}
