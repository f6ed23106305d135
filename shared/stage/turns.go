package stage

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/urls"
)

const (
	// minTurnSlack is the least time that a visit gets between its booking and its first request.
	minTurnSlack = 25 * time.Millisecond
	// maxMissedTurns bounds the doublings of that time.
	maxMissedTurns = 8
)

// bookTurn gives the visit a turn in its domain, if it needs one. If it reports false, the host has been
// put in the domain's line.
func (v *visit) bookTurn(ctx context.Context, books *books, work *frontier.Work, now time.Time) (bool, error) {
	h := v.host
	places, waited := frontier.Places(h.Name, v.plan.PerDomain), !h.InLineUntil.IsZero()
	h.InLineUntil = time.Time{}
	if places == 0 || v.delay == 0 || v.closed != "" {
		return true, nil
	}
	domain, err := books.domain(ctx, urls.Domain(h.Name))
	if err != nil {
		return false, err
	}
	politeness := v.politeness
	politeness.Adopt(now, v.tuning.Skew)
	earliest := now.Add(max(politeness.NotBefore().Sub(now), 0))
	if work.ReadyURLs() == 0 && work.RetryAt.After(earliest) {
		earliest = work.RetryAt
	}
	span := v.turnSpan(work)
	at, booked := domain.Book(frontier.Booking{
		Host: h.Name, Places: places, Waited: waited,
		Earliest: earliest, Latest: now.Add(v.tuning.Wait + v.tuning.Skew), Length: span + v.delay + v.tuning.Skew,
	}, now)
	if booked {
		v.turnFrom, v.turnUntil = at, at.Add(span)
	} else {
		h.InLineUntil = at
	}
	return booked, nil
}

// turnSpan estimates for how long the visit will start requests. A turn that is too short costs another visit,
// and one that is too long keeps other hosts waiting.
func (v *visit) turnSpan(work *frontier.Work) time.Duration {
	slack := max(v.delay/4, minTurnSlack) << v.politeness.MissedTurns
	gap := max(v.delay, v.politeness.Delay)
	if gap > v.tuning.Wait {
		return slack
	}
	more := min(work.ReadyURLs(), maxVisitURLs)
	if work.Draws > 0 {
		more = max(more-1, 0) // robots.txt has been read
	}
	return slack + min(time.Duration(more)*(gap*3/2+v.politeness.Latency), v.tuning.Visit)
}

// inTurn reports whether the visit's turn lets a request start at the given time.
func (v *visit) inTurn(at time.Time) bool {
	if v.turnUntil.IsZero() {
		return true
	}
	in := !at.After(v.turnUntil)
	// A machine that is too slow for its turns gets longer ones, so that the run still ends.
	switch {
	case v.asked:
	case in:
		v.politeness.MissedTurns = max(v.politeness.MissedTurns-1, 0)
	default:
		v.politeness.MissedTurns = min(v.politeness.MissedTurns+1, maxMissedTurns)
	}
	return in
}
