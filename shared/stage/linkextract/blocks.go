package linkextract

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// blocksPerWrite leaves room in a transaction for one batch for each URL.
const blocksPerWrite = 40

// handleBlocks slows down the hosts that have served block pages, and queues again the URLs that are to be tried
// through fallback_proxy.
func (c *claimer) handleBlocks(ctx context.Context, pages []model.Page) error {
	if c.plan.Run.Kind == model.Reparse {
		return nil
	}
	pages = slices.DeleteFunc(slices.Clone(pages), func(p model.Page) bool { return !p.Challenged && !p.Again })
	for len(pages) > 0 {
		// The pages of one visit are adjacent.
		host, n := urls.Host(pages[0].Link.URL), 1
		for n < min(len(pages), blocksPerWrite) && urls.Host(pages[n].Link.URL) == host {
			n++
		}
		if err := c.handleHostBlocks(ctx, host, pages[:n]); err != nil {
			return err
		}
		pages = pages[n:]
	}
	return nil
}

func (c *claimer) handleHostBlocks(ctx context.Context, name string, pages []model.Page) error {
	var woken []*frontier.Host
	err := c.step.Write(ctx, func(tx *store.Tx, _ int) error {
		records, err := c.step.Seen(ctx, pages)
		if err != nil {
			return err
		}
		hosts, err := c.env.Store.Hosts(ctx, name)
		if err != nil {
			return err
		}
		work := hosts[0].WorkFor(c.plan.ID)
		var again []*model.Seen
		for i, seen := range records {
			if pages[i].Challenged {
				work.Blocks++
			}
			if pages[i].Again && c.step.Awaits(seen) && !seen.Again {
				seen.Again, work.Fallback, again = true, true, append(again, seen)
			}
		}
		slices.SortStableFunc(again, c.compareBatches)
		c.putRecords(tx, again)
		woken = c.enqueue(tx, hosts[0], again)
		tx.PutSegment(c.step.Segment)
		return nil
	})
	if err == nil {
		c.env.Send(ctx, frontier.Tickets(woken...)...)
	}
	return err
}
