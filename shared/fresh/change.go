package fresh

import (
	"math"
	"time"
)

// halfLives gives the days in which each count of History.Changes halves: a
// year for what the page is like, and a month and a week for its bursts. Stored
// counts depend on them.
func halfLives() [3]float64 { return [3]float64{365, 30, 7} }

// watched is the weight, in days, of a span that ends now, under a half-life.
func watched(span, halfLife float64) float64 {
	return -math.Expm1(-span*math.Ln2/halfLife) * halfLife / math.Ln2
}

// fade ages the counts of changes by the days since the last definite answer. A
// change may have come at any time in them, so it has their mean weight.
func (h *History) fade(span float64, changed bool) {
	for i, halfLife := range halfLives() {
		count := float64(h.Changes[i]) * math.Exp2(-span/halfLife)
		switch {
		case changed && span > 0:
			count += watched(span, halfLife) / span
		case changed:
			count++
		case count < 0.001: // keeps the JSON short
			count = 0
		}
		h.Changes[i] = float32(count)
	}
}

// rates estimates the page's changes a day, in the long run and at present. Each
// span of time starts from the estimate of the one above it, the longest from
// the host's, and trusts that as much as one change of its own.
func (h History) rates(host HostStats) (usual, present float64) {
	present = host.rate()
	for i, halfLife := range halfLives() {
		present = (float64(h.Changes[i]) + 1) / (watched(days(h.Last-h.First), halfLife) + 1/present)
		if i == 0 {
			usual = present
		}
	}
	return usual, present
}

// liveWait is the days to wait for a live page. Fetches in proportion to the
// root of the rate leave the least staleness, as long as changes are rarer than
// fetches. A page that usually changes about once a wait is stale again at once,
// so it is chased less, though never given up.
func (h History) liveWait(scale float64, host HostStats) float64 {
	usual, present := h.rates(host)
	perWait := scale * math.Sqrt(usual)
	return scale / math.Sqrt(present) * min(1+4*math.Pow(perWait, 4), 4)
}

// beforeWeekend brings a look that would come between Saturday and noon on
// Monday, UTC, forward into Saturday. Few pages are edited in those hours, so
// it finds the same changes sooner. No wait is cut to under three days.
func beforeWeekend(at time.Time, wait float64) float64 {
	const (
		saturday = 2   // days from the Unix epoch to the first
		weekend  = 2.5 // days
		shortest = 3
	)
	into := math.Mod(days(at.Unix())+wait-saturday, 7)
	if into < 0 || into >= weekend || wait <= shortest {
		return wait
	}
	return max(wait-into+into/weekend, shortest)
}
