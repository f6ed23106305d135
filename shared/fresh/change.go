package fresh

import (
	"math"
	"time"
)

// halfLives gives the half-life in days of each count of History.Changes: a year for the page's usual rate, and
// a month and a week for bursts. Stored counts depend on them.
func halfLives() [3]float64 { return [3]float64{365, 30, 7} }

// observedDays is the length in days of a span that ends now, with each moment discounted by its age.
func observedDays(span, halfLife float64) float64 {
	return -math.Expm1(-span*math.Ln2/halfLife) * halfLife / math.Ln2
}

// decay ages the counts of changes by the days since the last definite result. A change may have come at any
// time in that span, so it is given the span's mean weight.
func (h *History) decay(span float64, changed bool) {
	for i, halfLife := range halfLives() {
		count := float64(h.Changes[i]) * math.Exp2(-span/halfLife)
		switch {
		case changed && span > 0:
			count += observedDays(span, halfLife) / span
		case changed:
			count++
		case count < 0.001: // keeps the JSON short
			count = 0
		}
		h.Changes[i] = float32(count)
	}
}

// rates estimates the page's changes a day, in the long run and at present. The prior for each half-life is the
// estimate for the next longer one, or the host's rate for the longest. A prior weighs as much as one change.
func (h History) rates(host HostStats) (usual, present float64) {
	present = host.rate()
	for i, halfLife := range halfLives() {
		present = (float64(h.Changes[i]) + 1) / (observedDays(days(h.Last-h.First), halfLife) + 1/present)
		if i == 0 {
			usual = present
		}
	}
	return usual, present
}

// liveWait is the days to wait for a live page. Fetching in proportion to the square root of the change rate
// minimises staleness, as long as changes are rarer than fetches. A page that changes about once in each wait is
// stale again right after a fetch, so its wait is made up to four times as long.
func (h History) liveWait(scale float64, host HostStats) float64 {
	usual, present := h.rates(host)
	perWait := scale * math.Sqrt(usual)
	return scale / math.Sqrt(present) * min(1+4*math.Pow(perWait, 4), 4)
}

// beforeWeekend moves a fetch that is due between Saturday and noon on Monday, UTC, forward into Saturday. Few
// pages are edited in those hours, so it finds the same changes sooner. No wait is cut to under three days.
func beforeWeekend(at time.Time, wait float64) float64 {
	const (
		saturday = 2   // days from the Unix epoch to the first Saturday
		weekend  = 2.5 // days
		shortest = 3
	)
	into := math.Mod(days(at.Unix())+wait-saturday, 7)
	if into < 0 || into >= weekend || wait <= shortest {
		return wait
	}
	return max(wait-into+into/weekend, shortest)
}
