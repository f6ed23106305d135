package fresh

import "math"

// A probe says how often a 410 that may be temporary is fetched again. Its values are stored.
type probe uint8

const (
	noProbe    probe = iota
	oneRecheck       // the host's pages die soon after they appear, and do not come back
	fullProbe        // until the page is back or probeDays have passed
)

const (
	firstRecheck = 15.0 / (24 * 60) // days
	probeDays    = 1
	youngDays    = 2
	// sampleShare of the 410s are probed even on a host whose 410s are permanent, to notice if that changes.
	sampleShare = 0.05
)

// nextProbe decides whether the result just recorded may be a temporary 410.
func (h History) nextProbe(justDied bool, jitter float64, host HostStats) probe {
	switch {
	case !h.lastWas(Gone), days(h.Last-h.Died) >= probeDays:
		return noProbe
	case h.Probe == fullProbe, !host.staysDead(), justDied && jitter < sampleShare:
		return fullProbe
	case justDied && host.diesYoung():
		return oneRecheck
	}
	return noProbe
}

// deadWait is the days to wait for a dead page. It depends on the time spent dead and not on the number of
// fetches, so that manual recrawls do not end a probe early.
func (h History) deadWait() float64 {
	dead := days(h.Last - h.Died)
	switch {
	case h.Recheck():
		return firstRecheck + 2*dead
	case h.lastWas(Gone):
		return max(7, 2*dead)
	}
	return max(1, 2*dead)
}

// recordFailure counts a failure, and returns the days to wait: an hour, doubling with each failure in a row.
func (h *History) recordFailure(now int64) float64 {
	if days(now-h.Died) >= probeDays {
		h.Probe = noProbe
	}
	h.Failures = min(h.Failures, 98) + 1
	return math.Exp2(float64(h.Failures-1)) / 24
}
