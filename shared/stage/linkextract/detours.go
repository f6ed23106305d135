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

// maxDetour is the most hops of a chain of redirects that are looked at, in either direction.
const maxDetour = 12

// detours finds the pages that redirected only to have a cookie fetched, and queues them again. Each hop is a URL of
// its own, so the hops of one chain come in different segments, in any order. A step logs its redirects before it
// reads the others, so whichever hop comes last sees the whole chain.
type detours struct {
	*job
	// records caches what has been read of the source's URLs.
	records map[string]*model.Seen
	// returning has the URLs to ask for again, each with whether its redirect led back to it.
	returning map[string]bool
	// errands has the links to claim although the run would not ask for them otherwise, by URL.
	errands map[string]model.Link
}

// followDetours deals with the redirects among a segment's pages, those that were set aside as losses included.
func followDetours(ctx context.Context, j *job, pages []model.Page) error {
	var redirects []model.Page
	var ends []string
	var log store.Tx
	for _, page := range pages {
		if from, to := page.Link.URL, page.Result.RedirectTo; to != "" && !page.Link.Asset && !page.Link.Guess {
			redirects, ends = append(redirects, page), append(ends, from, to)
			if page.Result.Temporary() || page.Link.Hops > 0 {
				log.LogRedirect(j.plan.ID, from, to)
			}
		}
	}
	if len(redirects) == 0 {
		return nil
	}
	if _, err := j.env.Store.CommitEach(ctx, &log); err != nil {
		return err
	}
	d := &detours{
		job: j, records: map[string]*model.Seen{}, returning: map[string]bool{}, errands: map[string]model.Link{},
	}
	if err := d.read(ctx, ends...); err != nil {
		return err
	}
	for _, page := range redirects {
		if err := d.lookAhead(ctx, page.Link.URL); err != nil {
			return err
		}
		if page.Result.SetCookie {
			if err := d.lookBack(ctx, page.Link.URL); err != nil {
				return err
			}
		}
	}
	if err := d.claimErrands(ctx, redirects); err != nil {
		return err
	}
	return d.queueReturns(ctx)
}

func (d *detours) read(ctx context.Context, list ...string) error {
	list = slices.DeleteFunc(slices.Clone(list), func(url string) bool { return url == "" || d.records[url] != nil })
	slices.Sort(list)
	list = slices.Compact(list)
	records, err := d.env.Store.Seen(ctx, d.plan.ID.Source, list...)
	for i, seen := range records {
		d.records[list[i]] = seen
	}
	return err
}

// redirect returns the redirect that a URL has given in this run. Its record must have been read.
func (d *detours) redirect(url string) model.Result {
	return d.records[url].Redirected(d.plan.ID.Number)
}

// lookAhead follows the redirects from a URL, for one that has set a cookie or leads back.
func (d *detours) lookAhead(ctx context.Context, start string) error {
	chain, cookie := []string{start}, false
	next := d.redirect(start).RedirectTo
	for next != "" && len(chain) < maxDetour && !slices.Contains(chain, next) {
		if err := d.read(ctx, next); err != nil {
			return err
		}
		hop := d.redirect(next)
		chain, cookie, next = append(chain, next), cookie || hop.SetCookie, hop.RedirectTo
	}
	if next == start {
		// The pages of a loop are the URLs by which the crawl entered it. A hop that sets a cookie for such a page is
		// none, although another page's detour may have reached it first.
		hasPage := slices.ContainsFunc(chain, func(url string) bool { return d.records[url].Hops == 0 })
		for _, url := range chain {
			link, servesPage := d.records[url].Link, hasPage && d.redirect(url).SetCookie
			if link.Hops == 0 || (!slices.Contains(chain, link.Via) && !servesPage) {
				d.returning[url] = true
			}
		}
	} else if cookie {
		return d.consider(ctx, start)
	}
	return nil
}

// lookBack finds the pages whose redirects have led to a URL that set a cookie.
func (d *detours) lookBack(ctx context.Context, end string) error {
	met, level := map[string]bool{end: true}, []string{end}
	for range maxDetour {
		var before []string
		for _, url := range level {
			referrers, err := d.env.Store.Referrers(ctx, d.plan.ID.Source, url)
			if err != nil {
				return err
			}
			for _, from := range referrers {
				if !met[from] {
					met[from], before = true, append(before, from)
				}
			}
		}
		if err := d.read(ctx, before...); err != nil {
			return err
		}
		for _, url := range before {
			if err := d.consider(ctx, url); err != nil {
				return err
			}
		}
		// Only a URL that a redirect led to can be the middle of a detour.
		level = slices.DeleteFunc(before, func(url string) bool { return d.records[url].Hops == 0 })
	}
	return nil
}

// consider takes a URL whose redirect has led to a cookie. It returns to it unless the redirect is permanent, or the
// URL is only a hop of another page's detour.
func (d *detours) consider(ctx context.Context, url string) error {
	if seen := d.records[url]; seen.Run < d.plan.ID.Number && seen.Last.Temporary() {
		d.errands[url] = seen.Link // its run ended before the detour did
	}
	if _, chosen := d.returning[url]; chosen || !d.redirect(url).Temporary() {
		return nil
	}
	if link := d.records[url].Link; link.Hops > 0 && link.Via != "" {
		if err := d.read(ctx, link.Via); err != nil {
			return err
		}
		if d.records[link.Via].Detour.Returns > 0 || d.redirect(link.Via).Temporary() {
			return nil
		}
	}
	d.returning[url] = false
	return nil
}

// queueReturns puts the chosen URLs back into their hosts' batches.
func (d *detours) queueReturns(ctx context.Context) error {
	byHost := map[string][]string{}
	for _, url := range slices.Sorted(maps.Keys(d.returning)) {
		byHost[urls.Host(url)] = append(byHost[urls.Host(url)], url)
	}
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		for some := range slices.Chunk(byHost[host], blocksPerWrite) {
			if err := d.queueAtHost(ctx, host, some); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *detours) queueAtHost(ctx context.Context, name string, list []string) error {
	c := (*claimer)(d.job)
	var woken []*frontier.Host
	err := d.step.Write(ctx, func(tx *store.Tx, _ int) error {
		records, err := d.env.Store.Seen(ctx, d.plan.ID.Source, list...)
		if err != nil {
			return err
		}
		hosts, err := d.env.Store.Hosts(ctx, name)
		if err != nil {
			return err
		}
		var again []*model.Seen
		var counts model.Counts
		for _, seen := range records {
			settled := !seen.Waiting
			if !seen.Return(d.plan.ID.Number, d.returning[seen.URL]) {
				continue
			}
			again = append(again, seen)
			if settled && seen.Probe {
				counts.Probes.Redirects--
			} else if settled {
				model.Tally(&counts.Outcomes, model.Redirect, -1)
			}
		}
		slices.SortStableFunc(again, c.compareBatches)
		c.putRecords(tx, again)
		woken = c.enqueue(tx, hosts[0], again)
		counts.Add(d.step.Segment.Counts)
		d.step.Segment.Counts = counts
		tx.PutSegment(d.step.Segment)
		return nil
	})
	if err == nil {
		d.env.Send(ctx, frontier.Tickets(woken...)...)
	}
	return err
}
