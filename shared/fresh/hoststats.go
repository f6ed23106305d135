package fresh

import "math"

// HostStats sums the histories of one host's pages, for one source. Its counts halve every 90 days. They decay
// with time and not with volume, because after a burst of 410s the outcomes arrive in order: first every page
// that came back, and then every page that did not. The zero value holds no evidence.
type HostStats struct {
	// At is the Unix time of the newest evidence.
	At int64 `json:"at,omitzero"`
	// Changes is the number of changes seen on live pages, and Days the time for which they were observed.
	Changes float64 `json:"changes,omitzero"`
	Days    float64 `json:"days,omitzero"`
	// Found counts first results, and DiedYoung the 410s within 48 hours of one.
	Found     float64 `json:"found,omitzero"`
	DiedYoung float64 `json:"young,omitzero"`
	// MissedYoung counts the 404s within 48 hours of a first result, less the pages that came back from a 404.
	MissedYoung float64 `json:"missed,omitzero"`
	// Returned counts the pages that came back from a 410, and Lasted the 410s that lasted over a day.
	Returned float64 `json:"returned,omitzero"`
	Lasted   float64 `json:"lasted,omitzero"`
}

const statsHalfLife = 90 // days

// Add merges evidence from Observe, or a sum of it. The result does not depend on order or batching.
func (h *HostStats) Add(delta HostStats) {
	older := *h
	if delta.At < older.At {
		older = delta
	} else {
		*h = delta
	}
	kept := math.Exp2(-days(h.At-older.At) / statsHalfLife)
	h.Changes += kept * older.Changes
	h.Days += kept * older.Days
	h.Found += kept * older.Found
	h.DiedYoung += kept * older.DiedYoung
	h.MissedYoung += kept * older.MissedYoung
	h.Returned += kept * older.Returned
	h.Lasted += kept * older.Lasted
}

// rate is the changes a day to expect of a new page.
func (h HostStats) rate() float64 {
	return (h.Changes + 1) / (h.Days + 30)
}

// staysDead reports whether fewer than one 410 in 20 is expected to be temporary. That takes about 20
// observations, so a host's first burst of 410s is always probed.
func (h HostStats) staysDead() bool {
	return (h.Returned+1)/(h.Returned+h.Lasted+2) < 0.05
}

func (h HostStats) diesYoung() bool {
	return h.DiedYoung > h.Found/2
}

// UsuallyDieYoung reports whether most of the host's pages die within 48 hours of being found, counting more
// pages that have just done so. Those alone are not enough, since an outage can follow the first crawl.
func (h HostStats) UsuallyDieYoung(more int) bool {
	died := h.DiedYoung + max(h.MissedYoung, 0)
	return died > h.Found/4 && died+float64(more) > h.Found/2
}
