// Package fresh decides which URLs come first and when each is worth fetching
// again. It is pure, and imports nothing of weft, because package model embeds
// its types in stored records.
package fresh

import (
	"cmp"
	"math"
	"time"
)

// DefaultScale is the Scale of a Policy that sets none.
const DefaultScale = 12 * time.Hour

// Policy turns a URL's fetch results into the time until which it is fresh.
type Policy struct {
	// MinAge and MaxAge bound every wait, except that a temporary 410 ignores MinAge.
	MinAge, MaxAge time.Duration
	// Scale trades fetches for freshness: an ordinary page that changes every n
	// days waits Scale times the square root of n. Zero means DefaultScale.
	Scale time.Duration
}

// Page is what Observe needs to know of a URL besides its past.
type Page struct {
	// Importance comes from the function of that name.
	Importance float64
	// Type is html, text, pdf, json, image, video, sitemap, asset or redirect.
	Type string
	// Jitter is drawn evenly from 0 to 1 by the caller.
	Jitter float64
}

// Observe adds the result of a fetch to h. It returns the time until which the
// page is fresh, and evidence for the host's HostStats.Add.
func (p Policy) Observe(
	h *History, at time.Time, r Result, page Page, host HostStats,
) (freshUntil time.Time, evidence HostStats) {
	now := at.Unix()
	if h.Results != "" {
		now = max(now, h.Last) // The clocks of two functions may differ.
	}
	spread := 0.9 + 0.2*clamp(page.Jitter, 0, 1)
	justDied := false
	var wait float64 // days
	switch r {
	case Same, Changed:
		evidence = h.record(now, r)
		h.Probe = noProbe
		scale := cmp.Or(p.Scale, DefaultScale).Hours() / 24 * page.scaleFactor()
		wait = beforeWeekend(at, h.liveWait(scale, host)*spread)
	case Missing, Gone:
		justDied = !h.Dead()
		evidence = h.record(now, r)
		h.Probe = h.nextProbe(justDied, page.Jitter, host)
		wait = h.deadWait() * spread
	default:
		wait = h.recordFailure(now) * spread
	}
	nanos := wait * float64(24*time.Hour)
	switch {
	case nanos >= float64(p.MaxAge):
		if !justDied {
			h.Probe = noProbe // Otherwise a short MaxAge would cause many more rechecks.
		}
		return at.Add(p.MaxAge), evidence
	case h.Recheck():
		return at.Add(time.Duration(nanos)), evidence
	}
	return at.Add(max(time.Duration(nanos), p.MinAge)), evidence
}

// scaleFactor is the factor on Scale for a page's importance and type.
func (page Page) scaleFactor() float64 {
	factor := math.Exp2(-clamp(page.Importance, -8, 8) / 4)
	switch page.Type {
	case "sitemap":
		return factor / 2
	case "pdf", "office", "redirect":
		return factor * 2
	case "image", "video", "asset":
		return factor * 4
	}
	return factor
}
