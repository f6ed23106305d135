package fresh

import "math"

// A probe is the looking into a 410 that may be temporary. Its values are stored.
type probe uint8

const (
	noProbe   probe = iota
	oneLook         // the host's pages die young, but stay dead
	fullProbe       // until the page is back or probeDays have passed
)

const (
	firstLook = 15.0 / (24 * 60) // days
	probeDays = 1
	youngDays = 2
	// sampleShare of the 410s are probed even on a host whose pages stay dead, so
	// that a change in its habits is noticed.
	sampleShare = 0.05
)

// nextProbe decides whether the answer just recorded may be a temporary 410.
func (h History) nextProbe(justDied bool, jitter float64, host HostStats) probe {
	switch {
	case !h.lastWas(Gone), days(h.Last-h.Died) >= probeDays:
		return noProbe
	case h.Probe == fullProbe, !host.staysDead(), justDied && jitter < sampleShare:
		return fullProbe
	case justDied && host.diesYoung():
		return oneLook
	}
	return noProbe
}

// deadWait is the days to wait for a dead page. It follows the time spent dead
// and not the number of looks, so that recrawls started by hand do not use a
// probe up.
func (h History) deadWait() float64 {
	dead := days(h.Last - h.Died)
	switch {
	case h.Recheck():
		return firstLook + 2*dead
	case h.lastWas(Gone):
		return max(7, 2*dead)
	}
	return max(1, 2*dead)
}

// failed takes in a failure, and returns the days to wait: an hour, doubling.
func (h *History) failed(now int64) float64 {
	if days(now-h.Died) >= probeDays {
		h.Probe = noProbe
	}
	h.Failures = min(h.Failures, 98) + 1
	return math.Exp2(float64(h.Failures-1)) / 24
}
