package linkextract

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/model"
)

// findings is the distinct links of one step of linkextract.
type findings struct {
	links []model.Link
	index map[string]finding

	refused []model.RefusedLink
	counts  model.Counts
	// unparsed is the answers that go on as a segment of their own.
	unparsed []model.Page
}

type finding struct{ at, times int }

// newFindings has room for the links of the pages, or for many of them: most are repeats.
func newFindings(pages []model.Page) findings {
	n := 0
	for i := range pages {
		n += len(pages[i].Links)
	}
	n = min(n, 2048)
	return findings{links: make([]model.Link, 0, n), index: make(map[string]finding, n)}
}

// linkKey tells an asset from a page at the same URL, since other rules judge it.
func linkKey(link model.Link) string {
	if link.Asset {
		return "asset " + link.URL
	}
	return link.URL
}

// add keeps the best way to each URL, as a seed or else the shortest, with all that any link says about it.
func (f *findings) add(link model.Link) {
	if f.index == nil {
		f.index = map[string]finding{}
	}
	key := linkKey(link)
	entry, known := f.index[key]
	if !known {
		entry.at, f.links = len(f.links), append(f.links, link)
	} else if kept := &f.links[entry.at]; !link.Plain() || link.Hint != 0 || link.Depth < kept.Depth {
		if !kept.Seed && (link.Seed || link.Depth < kept.Depth) {
			*kept, link = link, *kept
		}
		kept.Listing, kept.Part, kept.After = kept.Listing || link.Listing, cmp.Or(kept.Part, link.Part), cmp.Or(kept.After, link.After)
		if kept.Hint = cmp.Or(kept.Hint, link.Hint); link.Modified.After(kept.Modified) {
			kept.Modified = link.Modified
		}
	}
	entry.times++
	f.index[key] = entry
}

func (f *findings) times(link model.Link) int { return f.index[linkKey(link)].times }

func (f *findings) refuse(link model.RefusedLink, times int) {
	f.refused = append(f.refused, link)
	model.Tally(&f.counts.Refused, link.Rule, times)
}

// refuseUnseen refuses those of the links that the source has not taken in.
func (j *job) refuseUnseen(ctx context.Context, found *findings, links []model.RefusedLink) error {
	list := make([]string, len(links))
	for i, link := range links {
		list[i] = link.URL
	}
	records, err := j.store.Seen(ctx, j.step.Segment.Run.Source, list...)
	if err != nil {
		return err
	}
	for i, link := range links {
		if !records[i].Known(j.plan.Run.Started) {
			found.refuse(link, found.times(link.Link))
		}
	}
	return nil
}

// storeRefused stores the refused links that this process has not stored before in the run.
func (j *job) storeRefused(ctx context.Context, links []model.RefusedLink) error {
	var keys []string
	fresh := map[string]bool{}
	links = slices.DeleteFunc(links, func(link model.RefusedLink) bool {
		key := link.Rule + " " + link.URL
		if link.Rule == admit.MaxDepth {
			key = strconv.Itoa(link.Depth) + key
		}
		if fresh[key] || j.plan.met.has(key) {
			return true
		}
		fresh[key], keys = true, append(keys, key)
		return false
	})
	if err := j.store.PutRefused(ctx, j.step.Segment, links); err != nil {
		return err
	}
	j.plan.met.add(keys)
	return nil
}
