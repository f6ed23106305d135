package linkextract

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// claimPlainly is claimSome at half the price, and it holds each host's record for only one transaction. It writes an
// intent into the segment, then the records one by one, and then the batches in a transaction that clears the intent.
func (c *claimer) claimPlainly(ctx context.Context, claims []*model.Seen, found map[string]model.Link) (int, error) {
	intent := model.Intent{ID: stage.Hash(c.env.NewID())}
	for _, seen := range claims {
		intent.Claims = append(intent.Claims,
			model.IntendedClaim{Link: found[seen.URL], Version: seen.Version, Rank: seen.Rank, Promoted: seen.Promoted})
	}
	err := c.step.Write(ctx, func(tx *store.Tx, _ int) (err error) {
		c.step.Segment.Intent, err = store.PackIntent(intent)
		tx.PutSegment(c.step.Segment)
		return err
	})
	if err != nil {
		return 0, err
	}
	lost, err := c.carryOut(ctx, intent, claims)
	if err != nil {
		return 0, err
	}
	// A record may have changed for another reason than a claim.
	return len(claims), c.claim(ctx, model.Map(lost, func(url string) model.Link { return found[url] }))
}

// resumeIntent completes the claims that another copy of the step has begun. It also writes those that the copy has
// not come to, since that may still be running, and must not claim a URL once the intent is cleared.
func (c *claimer) resumeIntent(ctx context.Context) error {
	if c.step.Segment.Intent == nil {
		return nil
	}
	intent, err := c.env.Store.Intent(c.step.Segment)
	if err != nil {
		return err
	}
	list := model.Map(intent.Claims, func(claim model.IntendedClaim) string { return claim.URL })
	records, err := c.env.Store.Seen(ctx, c.plan.ID.Source, list...)
	if err != nil {
		return err
	}
	for i, claim := range intent.Claims {
		if records[i].Version == claim.Version {
			records[i].Claim(claim.Link, c.plan.Run)
			records[i].Rank = claim.Rank
		}
	}
	_, err = c.carryOut(ctx, intent, records)
	return err
}

// carryOut writes the records that still have their intended versions, and adds the URLs that the intent has won to
// their batches. It returns the other URLs.
func (c *claimer) carryOut(ctx context.Context, intent model.Intent, records []*model.Seen) (lost []string, err error) {
	var tx store.Tx
	var sent []*model.Seen
	for i, seen := range records {
		if seen.Version == intent.Claims[i].Version {
			seen.Intent, sent = intent.ID, append(sent, seen)
		}
	}
	c.putRecords(&tx, sent)
	if _, err := c.env.Store.CommitEach(ctx, &tx); err != nil {
		return nil, err
	}
	// A put that has failed leaves its version as it was. It may have lost to another copy of the step, or to itself.
	var failed []string
	for i, seen := range records {
		if seen.Version == intent.Claims[i].Version {
			failed = append(failed, seen.URL)
		}
	}
	stored, err := c.env.Store.Seen(ctx, c.plan.ID.Source, failed...)
	if err != nil {
		return nil, err
	}
	var won []*model.Seen
	for i, seen := range records {
		if seen.Version == intent.Claims[i].Version {
			seen, stored = stored[0], stored[1:]
		}
		if seen.Intent == intent.ID {
			seen.Promoted, won = intent.Claims[i].Promoted, append(won, seen)
		} else {
			lost = append(lost, seen.URL)
		}
	}
	slices.SortStableFunc(won, c.compareClaims)
	return lost, c.enqueueWon(ctx, intent, won)
}

// enqueueWon adds sorted claims to their batches. Each transaction leaves the intent with those that are yet to come.
func (c *claimer) enqueueWon(ctx context.Context, intent model.Intent, won []*model.Seen) error {
	for c.step.Segment.Intent != nil {
		var n int
		var woken []*frontier.Host
		err := c.step.Write(ctx, func(tx *store.Tx, attempt int) (err error) {
			// After conflicts, go host by host, so that one busy host does not hold up the rest.
			n = c.fit(won, fitRule{oneHost: attempt > 1})
			if c.step.Segment.Intent, err = store.PackIntent(narrowed(intent, won[n:])); err != nil {
				return err
			}
			woken, err = c.addClaims(ctx, tx, won[:n])
			return err
		})
		if err != nil {
			return err
		}
		c.env.Send(ctx, frontier.Tickets(woken...)...)
		won = won[n:]
	}
	return nil
}

// narrowed returns the intent with only the claims of the given URLs.
func narrowed(intent model.Intent, to []*model.Seen) model.Intent {
	keep := make(map[string]bool, len(to))
	for _, seen := range to {
		keep[seen.URL] = true
	}
	intent.Claims = slices.DeleteFunc(slices.Clone(intent.Claims), func(c model.IntendedClaim) bool { return !keep[c.URL] })
	return intent
}
