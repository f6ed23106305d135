package linkextract

import (
	"context"
	"maps"
	"slices"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// maxClaimBytes bounds the entries of one transaction, so that its intent and its log each fit in an item.
const maxClaimBytes = 256 << 10

// fitRule says whether a transaction also writes the URLs' records, and whether it is for one host only.
type fitRule struct{ records, oneHost bool }

// fit returns how many of the sorted claims one transaction can hold.
func (c *claimer) fit(claims []*model.Seen, rule fitRule) int {
	items, size := 1, 0 // the segment
	var batch struct{ urls, size int }
	for i, seen := range claims {
		newHost := i == 0 || urls.Host(seen.URL) != urls.Host(claims[i-1].URL)
		if newHost {
			items++
		}
		if newHost && c.plan.Run.Incremental {
			items++
		}
		full := batch.urls == frontier.MaxBatchURLs || batch.size >= frontier.MaxBatchBytes
		if newHost || full || c.compareBatches(seen, claims[i-1]) != 0 {
			items, batch.urls, batch.size = items+1, 0, 0
		}
		if rule.records {
			items++
		}
		if items > store.MaxTransactItems || size >= maxClaimBytes || (rule.oneHost && newHost && i > 0) {
			return i
		}
		entry := frontier.NewEntry(seen, c.plan.Run, c.plan.RulesHash).Size()
		size, batch.urls, batch.size = size+entry, batch.urls+1, batch.size+entry
	}
	return len(claims)
}

func (c *claimer) putRecords(tx *store.Tx, claims []*model.Seen) {
	for _, seen := range claims {
		tx.PutSeen(c.plan.ID.Source, seen)
	}
}

// addClaims adds the batches and the hosts of sorted claims to a transaction, with the segment. It returns the hosts
// that they wake.
func (c *claimer) addClaims(ctx context.Context, tx *store.Tx, claims []*model.Seen) (woken []*frontier.Host, err error) {
	byHost := map[string][]*model.Seen{}
	for _, seen := range claims {
		name := urls.Host(seen.URL)
		byHost[name] = append(byHost[name], seen)
	}
	hosts, err := c.env.Store.Hosts(ctx, slices.Sorted(maps.Keys(byHost))...)
	if err != nil {
		return nil, err
	}
	for _, h := range hosts {
		if c.plan.Run.Incremental {
			// A URL that a trap has kept out earlier in this run, or that it has probed, is in the log already.
			first := slices.DeleteFunc(slices.Clone(byHost[h.Name]), func(seen *model.Seen) bool {
				return seen.Promoted ||
					(seen.Setback.Rule == model.RuleTrap && seen.Setback.FetchedAt.After(c.plan.Run.Started))
			})
			tx.LogClaims(c.plan.ID, h, model.Map(first, func(seen *model.Seen) string { return seen.URL }))
		}
		woken = append(woken, c.enqueue(tx, h, byHost[h.Name])...)
	}
	for _, seen := range claims {
		switch {
		case seen.Probe:
			c.step.Segment.Counts.Probes.Claimed++
		case !seen.Guess: // dedup counts a guess that proves right
			c.step.Segment.Counts.Claimed++
		}
	}
	c.step.Segment.Due = c.env.Now().Add(c.env.Tuning.ResendAfter(c.step.Segment.Resends))
	tx.PutSegment(c.step.Segment)
	return woken, nil
}

// enqueue writes the batches of a host's sorted claims, and the host. It returns the host if that wakes it.
func (c *claimer) enqueue(tx *store.Tx, h *frontier.Host, claims []*model.Seen) (woken []*frontier.Host) {
	p := c.plan
	var lanes [frontier.RetryLane][]frontier.Entry
	work := h.WorkFor(p.ID)
	for _, seen := range claims {
		if seen.Probe {
			work.Probes++
		}
		lane := frontier.LaneOf(seen, p.Run.AsOf)
		if seen.Listed && lane < frontier.AssetLane {
			work.Listed[lane]++
		}
		lanes[lane] = append(lanes[lane], frontier.NewEntry(seen, p.Run, p.RulesHash))
	}
	for lane, entries := range lanes {
		work.Ready[lane] += len(entries)
		if len(entries) == 1 && entries[0].Guess && len(claims) > 1 && work.Guess == nil {
			work.Guess = &entries[0]
			continue
		}
		for _, batch := range h.Batches(p.ID, frontier.Lane(lane), entries) {
			tx.PutBatch(batch)
		}
	}
	work.Delay = p.Delay
	c.step.Segment.Counts.Assets += len(lanes[frontier.AssetLane])
	if h.State == frontier.Idle || h.State == frontier.Parked {
		h.Schedule(c.env.Now(), c.env.Policy)
		woken = append(woken, h)
	}
	tx.PutHost(h)
	return woken
}
