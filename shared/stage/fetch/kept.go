package fetch

import (
	"maps"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
)

// minPoll is the least time between two reads for a kept host. The time grows with the wait, since each read is billed.
const minPoll = 100 * time.Millisecond

// keptHost is a host between two visits of a shift.
type keptHost struct {
	since, nextRead time.Time
	// links is the open segment whose links the host waits for, if it has no other URLs.
	links *model.Segment
	// seeded is set if the last visit fetched a seed, and chained if it lived on the links of the one before. Either
	// makes new links likely, so the shift lingers for them even if no visit goes on.
	seeded, chained bool
	// leaving is set if the host is to be released, and not visited again.
	leaving bool
}

// keeps decides whether an ended visit's host, which has been scheduled, stays with the shift. It returns nil if not.
func (s *shift) keeps(v *visit, h *frontier.Host, segment *model.Segment) *keptHost {
	if s.env.Tuning.Linger == 0 || len(v.pages) == 0 || v.err != nil {
		return nil
	}
	k := &keptHost{}
	if h.State == frontier.Idle {
		isSeed := func(p model.Page) bool { return p.Link.Seed && p.Result.Outcome == model.OK }
		crawls := v.plan.Run.Kind == model.Crawl && !v.plan.OnlySeeds && v.plan.MaxDepth > 0
		k.links, k.chained, k.seeded = segment, v.chained, crawls && slices.ContainsFunc(v.pages, isSeed)
	}
	if s.goesOn() || k.seeded || k.chained {
		return k
	}
	return nil
}

// nextRead fires when a kept host is due for a read. With none, it never does.
func (s *shift) nextRead() <-chan time.Time {
	var first time.Time
	for _, k := range s.kept {
		if first.IsZero() || k.nextRead.Before(first) {
			first = k.nextRead
		}
	}
	if first.IsZero() {
		return nil
	}
	return time.After(first.Sub(s.env.Now()))
}

// resume begins visits to the kept hosts that have work, and releases those that the shift has no more use for.
//
// A seed's links are fetched even if no other visit goes on, which spares a small site its second ticket. A chain is
// released then, but with its links, so that it has a ticket when the next batch is made.
func (s *shift) resume() []*visit {
	now, goesOn := s.env.Now(), s.goesOn()
	var due, done []string
	open := map[*model.Segment]bool{}
	for _, name := range slices.Sorted(maps.Keys(s.kept)) {
		k := s.kept[name]
		lingers := k.links != nil && (k.seeded || k.chained) && now.Sub(k.since) < s.env.Tuning.Linger
		if !goesOn && !lingers {
			done, k.leaving = append(done, name), true
		} else if k.nextRead.Sub(now) < minPoll/2 {
			k.nextRead = now.Add(max(now.Sub(k.since)/8, minPoll))
			if !s.stillOpen(k.links, open) {
				due, k.links = append(due, name), nil
			}
		}
	}
	// After an error the hosts are read again later, and an error that lasts is reported when they are released.
	if hosts, err := s.env.Store.Hosts(s.writes, due...); err == nil {
		for _, h := range hosts {
			work, _ := h.Next(now, s.env.Policy)
			if work == nil && goesOn && h.Lease == s.keep {
				continue
			}
			k := s.kept[h.Name]
			inTime := model.Later(now, h.Politeness.NotBefore()).Before(s.until) && s.requests.Err() == nil
			done, k.leaving = append(done, h.Name), !inTime || (!goesOn && !k.seeded)
		}
	}
	visits := s.begin(done).visits
	for _, name := range done {
		delete(s.kept, name)
	}
	return visits
}

// stillOpen reports whether a segment, which may be nil, is known to be open. It reads each segment once.
func (s *shift) stillOpen(g *model.Segment, open map[*model.Segment]bool) bool {
	if _, read := open[g]; !read && g != nil {
		now, err := s.env.Store.Segment(s.writes, g.Run, g.ID)
		open[g] = err == nil && now.Exists()
	}
	return open[g]
}
