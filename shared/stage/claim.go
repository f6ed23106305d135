package stage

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

// claim takes in those of the links that the run may take.
func (j *job) claim(ctx context.Context, links []model.Link) error {
	pages := map[string]bool{}
	for _, link := range links {
		pages[link.URL] = pages[link.URL] || !link.Asset
	}
	links = slices.DeleteFunc(links, func(l model.Link) bool { return l.Asset && pages[l.URL] })
	slices.SortStableFunc(links, func(a, b model.Link) int { return cmp.Compare(urls.Host(a.URL), urls.Host(b.URL)) })
	for batch := range slices.Chunk(links, claimsPerRead) {
		claims, err := j.claimable(ctx, batch)
		if err != nil {
			return err
		}
		found := make(map[string]model.Link, len(batch))
		for _, link := range batch {
			found[link.URL] = link
		}
		for len(claims) > 0 {
			n, err := j.claimSome(ctx, claims, found)
			if err != nil {
				return err
			}
			claims = claims[n:]
		}
		// A link that is not plain passes rules that refuse other links to its URL, and those must still be counted.
		var done []string
		for _, link := range batch {
			if link.Plain() {
				done = append(done, linkKey(link))
			}
		}
		j.plan.met.add(done)
	}
	return nil
}

// claimable reads the links' records, and returns those that the run may take, changed to say that it has.
func (j *job) claimable(ctx context.Context, links []model.Link) ([]*model.Seen, error) {
	list := make([]string, len(links))
	for i, link := range links {
		list[i] = link.URL
	}
	run := j.segment.Run
	records, err := j.store.Seen(ctx, run.Source, list...)
	if err != nil {
		return nil, err
	}
	var claims []*model.Seen
	var scope []string
	for i, seen := range records {
		switch {
		case seen.Claimable(j.plan.run, links[i]):
			seen.Claim(links[i], j.plan.run)
			claims = append(claims, seen)
		case links[i].Seed && !seen.Seed:
			// It was taken in as an ordinary link, so no answer is still to come that widens the scope.
			scope = append(scope, answeredScope(seen.URL, seen.Last)...)
		}
	}
	j.sortClaims(claims)
	return claims, j.plan.rules.Extend(ctx, scope)
}

// sortClaims puts claims in the order of the batches that they make.
func (j *job) sortClaims(claims []*model.Seen) { slices.SortStableFunc(claims, j.compareBatches) }

func (j *job) compareBatches(a, b *model.Seen) int {
	asOf := j.plan.run.AsOf
	return cmp.Or(cmp.Compare(urls.Host(a.URL), urls.Host(b.URL)), cmp.Compare(frontier.LaneOf(a, asOf), frontier.LaneOf(b, asOf)), cmp.Compare(a.Depth, b.Depth))
}

// claimSome writes the first claims, as many as fit in one transaction with their batches, their
// hosts and the segment. It returns how many it has dealt with.
func (j *job) claimSome(ctx context.Context, claims []*model.Seen, found map[string]model.Link) (n int, err error) {
	var woken []*frontier.Host
	err = j.write(ctx, func(tx *store.Tx, attempt int) error {
		// After conflicts, go host by host, so that one busy host does not hold up the rest.
		n = j.fit(claims, attempt > 1)
		some := claims[:n]
		if attempt > 0 {
			links := make([]model.Link, n)
			for i, seen := range some {
				links[i] = found[seen.URL]
			}
			var err error
			if some, err = j.claimable(ctx, links); err != nil {
				return err
			}
		}
		var err error
		woken, err = j.addClaims(ctx, tx, some)
		return err
	})
	if err == nil {
		j.send(ctx, tickets(woken...)...)
	}
	return n, err
}

// fit returns how many of the claims one transaction can hold.
func (j *job) fit(claims []*model.Seen, oneHost bool) int {
	items, size := 1, 0
	for i, c := range claims {
		newHost := i == 0 || urls.Host(c.URL) != urls.Host(claims[i-1].URL)
		switch {
		case newHost && j.plan.run.Incremental:
			items += 4
		case newHost:
			items += 3
		case j.compareBatches(c, claims[i-1]) != 0:
			items += 2
		default:
			items++
		}
		if items > store.MaxTransactItems || size >= frontier.MaxBatchBytes || (oneHost && newHost && i > 0) {
			return i
		}
		size += frontier.NewEntry(c, j.plan.run, j.plan.parsing).Size()
	}
	return len(claims)
}

// addClaims adds the claims, sorted by host, to a transaction. It returns the hosts that they wake.
func (j *job) addClaims(ctx context.Context, tx *store.Tx, claims []*model.Seen) (woken []*frontier.Host, err error) {
	var names []string
	byHost := map[string][]*model.Seen{}
	for _, seen := range claims {
		name := urls.Host(seen.URL)
		if byHost[name] == nil {
			names = append(names, name)
		}
		byHost[name] = append(byHost[name], seen)
	}
	hosts, err := j.store.Hosts(ctx, names...)
	if err != nil {
		return nil, err
	}
	for _, h := range hosts {
		if j.plan.run.Incremental {
			list := make([]string, len(byHost[h.Name]))
			for i, seen := range byHost[h.Name] {
				list[i] = seen.URL
			}
			tx.LogClaims(j.plan.id, h, list)
		}
		woken = append(woken, j.enqueue(tx, h, byHost[h.Name])...)
	}
	j.segment.Counts.Claimed += len(claims)
	j.segment.Due = j.now().Add(j.tuning.ResendAfter(j.segment.Resends))
	tx.PutSegment(j.segment)
	return woken, nil
}

// enqueue writes a host's sorted claims, their batches and the host. It returns the host if that wakes it.
func (j *job) enqueue(tx *store.Tx, h *frontier.Host, claims []*model.Seen) (woken []*frontier.Host) {
	p := j.plan
	var lanes [frontier.RetryLane][]frontier.Entry
	for _, seen := range claims {
		tx.PutSeen(p.id.Source, seen)
		lane := frontier.LaneOf(seen, p.run.AsOf)
		lanes[lane] = append(lanes[lane], frontier.NewEntry(seen, p.run, p.parsing))
	}
	work := h.WorkFor(p.id)
	for lane, entries := range lanes {
		for _, c := range h.Batches(p.id, frontier.Lane(lane), entries) {
			tx.PutBatch(c)
		}
		work.Ready[lane] += len(entries)
	}
	work.Delay = p.Delay
	j.segment.Counts.Assets += len(lanes[frontier.AssetLane])
	if h.State == frontier.Idle || h.State == frontier.Parked {
		h.Schedule(j.now(), j.policy)
		woken = append(woken, h)
	}
	tx.PutHost(h)
	return woken
}
