package stage

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// blocksPerWrite leaves room for a batch with each URL.
const blocksPerWrite = 40

// heedBlocks slows the hosts whose pages parse has found to be blocks, and puts back the URLs that
// are to be tried through fallback_proxy.
func (j *job) heedBlocks(ctx context.Context, pages []model.Page) error {
	if j.plan.run.Kind == model.Reparse {
		return nil
	}
	pages = slices.DeleteFunc(slices.Clone(pages), func(p model.Page) bool { return !p.Challenged && !p.Again })
	for len(pages) > 0 {
		// A visit's pages stand together.
		host, n := urls.Host(pages[0].Link.URL), 1
		for n < min(len(pages), blocksPerWrite) && urls.Host(pages[n].Link.URL) == host {
			n++
		}
		if err := j.heedHost(ctx, host, pages[:n]); err != nil {
			return err
		}
		pages = pages[n:]
	}
	return nil
}

func (j *job) heedHost(ctx context.Context, name string, pages []model.Page) error {
	var woken []*frontier.Host
	err := j.write(ctx, func(tx *store.Tx, _ int) error {
		records, err := j.seen(ctx, pages)
		if err != nil {
			return err
		}
		hosts, err := j.store.Hosts(ctx, name)
		if err != nil {
			return err
		}
		work := hosts[0].WorkFor(j.plan.id)
		var again []*model.Seen
		for i, seen := range records {
			if pages[i].Challenged {
				work.Blocks++
			}
			if pages[i].Again && seen.Run == j.plan.id.Number && seen.Waiting && !seen.Again {
				seen.Again, work.Fallback, again = true, true, append(again, seen)
			}
		}
		j.sortClaims(again)
		woken = j.enqueue(tx, hosts[0], again)
		tx.PutSegment(j.segment)
		return nil
	})
	if err == nil {
		j.send(ctx, tickets(woken...)...)
	}
	return err
}
