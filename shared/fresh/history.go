package fresh

import "time"

// Result is what one fetch said about a page.
type Result int

// All results but Failed are definite: they say what state the page is in.
const (
	Same    Result = iota // also the first result, and a 304
	Changed               // the main content or the fields differ
	Missing               // 404
	Gone                  // 410
	Failed                // a failure or a block, which says nothing about the page
)

const (
	letters     = "scmg" // of the definite results, by Result
	keptResults = 8
)

// History is one URL's past. Its JSON is stored in every URL's record, so the
// keys are short and must keep their meaning. Times are Unix seconds. The zero
// value is a URL never fetched.
type History struct {
	// Results holds the latest definite results, oldest first: s for Same, c for
	// Changed, m for Missing and g for Gone.
	Results string `json:"a,omitzero"`
	// First and Last are the times of the first and the latest definite result.
	First int64 `json:"f,omitzero"`
	Last  int64 `json:"l,omitzero"`
	// Changes counts the changes seen up to Last. Each count decays with one of halfLives.
	Changes [3]float32 `json:"c,omitzero"`
	// Died is the time of the first of the latest consecutive 404s and 410s.
	Died int64 `json:"d,omitzero"`
	// Probe says how the present 410 is being rechecked.
	Probe probe `json:"p,omitzero"`
	// Failures counts the failed fetches since the latest definite result.
	Failures uint8 `json:"x,omitzero"`
}

// Recheck reports whether the last result was a 410 that is being treated as
// temporary, so that the page is wanted again as soon as it is stale.
func (h History) Recheck() bool { return h.Probe != noProbe }

// Dead reports whether the last definite result was a 404 or a 410.
func (h History) Dead() bool { return h.lastWas(Missing) || h.lastWas(Gone) }

// Young reports whether the page had its first result within 48 hours before the given time.
func (h History) Young(at time.Time) bool { return days(at.Unix()-h.First) <= youngDays }

// Rate estimates the page's changes a day. It is 0 until one is seen.
func (h History) Rate() float64 {
	return float64(h.Changes[0]) / (observedDays(days(h.Last-h.First), halfLives()[0]) + 1)
}

func (h History) lastWas(r Result) bool {
	return h.Results != "" && h.Results[len(h.Results)-1] == letters[r]
}

// record adds a definite result, and returns its contribution to the host statistics.
func (h *History) record(now int64, r Result) HostStats {
	evidence := HostStats{At: now}
	alive := r == Same || r == Changed
	switch {
	case h.Results == "":
		h.First, h.Last, evidence.Found = now, now, 1
	case alive && h.lastWas(Gone):
		evidence.Returned = 1
	case alive && !h.Dead(): // Going missing and coming back do not count as changes.
		evidence.Days = days(now - h.Last)
		if r == Changed {
			evidence.Changes = 1
		}
	case r == Gone && h.Dead() && days(h.Last-h.Died) < probeDays && days(now-h.Died) >= probeDays:
		evidence.Lasted = 1
	}
	switch {
	case alive:
		h.Died = 0
	case !h.Dead():
		h.Died = now
		if r == Gone && days(now-h.First) <= youngDays {
			evidence.DiedYoung = 1
		}
	}
	h.decay(days(now-h.Last), evidence.Changes > 0)
	kept := h.Results[max(0, len(h.Results)-keptResults+1):]
	h.Results, h.Last, h.Failures = kept+letters[r:r+1], now, 0
	return evidence
}

func days(seconds int64) float64 { return float64(seconds) / (24 * 60 * 60) }
