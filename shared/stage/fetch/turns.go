package fetch

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/urls"
)

const (
	// minTurnSlack is the least time that a visit gets between its booking and its first request.
	minTurnSlack = 25 * time.Millisecond
	// maxMissedTurns bounds the doublings of that time.
	maxMissedTurns = 8
)

// bookTurn reserves a time slot in the host's domain, if per_domain calls for one. It reports false if no slot is
// near, and the host then waits in the domain's line.
func (g *gate) bookTurn(
	ctx context.Context, counters *stage.Counters, h *frontier.Host, work *frontier.Work, now time.Time,
) (bool, error) {
	places, waited := frontier.Places(h.Name, g.perDomain), !h.InLineUntil.IsZero()
	h.InLineUntil = time.Time{}
	if places == 0 || g.delay == 0 {
		return true, nil
	}
	domain, err := counters.Domain(ctx, urls.Domain(h.Name))
	if err != nil {
		return false, err
	}
	politeness := g.politeness
	politeness.Adopt(now, g.env.Tuning.Skew)
	earliest := now.Add(max(politeness.NotBefore().Sub(now), 0))
	if work.ReadyURLs() == 0 && work.RetryAt.After(earliest) {
		earliest = work.RetryAt
	}
	span := g.turnSpan(work)
	at, booked := domain.Book(frontier.Booking{
		Host: h.Name, Places: places, Waited: waited,
		Earliest: earliest, Latest: now.Add(g.env.Tuning.Wait + g.env.Tuning.Skew),
		Length: span + g.delay + g.env.Tuning.Skew,
	}, now)
	if booked {
		g.turnFrom, g.turnUntil = at, at.Add(span)
	} else {
		h.InLineUntil = at
	}
	return booked, nil
}

// turnSpan estimates for how long the visit will start requests. A turn that is too short costs another visit,
// and one that is too long keeps other hosts waiting.
func (g *gate) turnSpan(work *frontier.Work) time.Duration {
	slack := max(g.delay/4, minTurnSlack) << g.politeness.MissedTurns
	gap := max(g.delay, g.politeness.Delay)
	if gap > g.env.Tuning.Wait {
		return slack
	}
	more := min(work.ReadyURLs(), maxVisitURLs)
	if work.Draws > 0 {
		more = max(more-1, 0) // robots.txt has been read
	}
	return slack + min(time.Duration(more)*(gap*3/2+g.politeness.Latency), g.env.Tuning.Visit)
}

// inTurn reports whether the visit's turn lets a request start at the given time.
func (g *gate) inTurn(at time.Time) bool {
	if g.turnUntil.IsZero() {
		return true
	}
	in := !at.After(g.turnUntil)
	// A machine that is too slow for its turns gets longer ones, so that the run still ends.
	switch {
	case g.asked:
	case in:
		g.politeness.MissedTurns = max(g.politeness.MissedTurns-1, 0)
	default:
		g.politeness.MissedTurns = min(g.politeness.MissedTurns+1, maxMissedTurns)
	}
	return in
}
