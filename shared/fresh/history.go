package fresh

import "time"

// Result is what one fetch said about a page.
type Result int

// The results. All but Failed are definite answers.
const (
	Same    Result = iota // also the first answer, and a 304
	Changed               // the main content or the fields differ
	Missing               // 404
	Gone                  // 410
	Failed                // a failure or a block, which says nothing about the page
)

const (
	letters     = "scmg" // of the definite answers, by Result
	keptAnswers = 8
)

// History is one URL's past. Its JSON is stored in every URL's record, so the
// keys are short and must keep their meaning. Times are Unix seconds. The zero
// value is a URL never fetched.
type History struct {
	// Results holds the latest definite answers, oldest first: s for Same, c for
	// Changed, m for Missing and g for Gone.
	Results string `json:"a,omitzero"`
	// First and Last are the times of the first and the latest definite answer.
	First int64 `json:"f,omitzero"`
	Last  int64 `json:"l,omitzero"`
	// Changes counts the changes seen up to Last, fading with each of halfLives.
	Changes [3]float32 `json:"c,omitzero"`
	// Died is the time of the first of the present run of 404s and 410s.
	Died int64 `json:"d,omitzero"`
	// Probe says how the present 410 is being looked into.
	Probe probe `json:"p,omitzero"`
	// Failures counts those since the latest definite answer.
	Failures uint8 `json:"x,omitzero"`
}

// Recheck reports whether the last answer was a 410 that is being treated as
// temporary, so that the page is wanted again as soon as it is stale.
func (h History) Recheck() bool { return h.Probe != noProbe }

// Dead reports whether the last definite answer was a 404 or a 410.
func (h History) Dead() bool { return h.lastWas(Missing) || h.lastWas(Gone) }

// Young reports whether the page had its first answer within 48 hours before the given time.
func (h History) Young(at time.Time) bool { return days(at.Unix()-h.First) <= youngDays }

// Rate estimates the page's changes a day. It is 0 until one is seen.
func (h History) Rate() float64 {
	return float64(h.Changes[0]) / (watched(days(h.Last-h.First), halfLives()[0]) + 1)
}

func (h History) lastWas(r Result) bool {
	return h.Results != "" && h.Results[len(h.Results)-1] == letters[r]
}

// record takes in a definite answer, and returns what it says about the host.
func (h *History) record(now int64, r Result) HostStats {
	evidence := HostStats{At: now}
	alive := r == Same || r == Changed
	switch {
	case h.Results == "":
		h.First, h.Last, evidence.Found = now, now, 1
	case alive && h.lastWas(Gone):
		evidence.Returned = 1
	case alive && !h.Dead(): // neither dying nor coming back is an edit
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
	h.fade(days(now-h.Last), evidence.Changes > 0)
	kept := h.Results[max(0, len(h.Results)-keptAnswers+1):]
	h.Results, h.Last, h.Failures = kept+letters[r:r+1], now, 0
	return evidence
}

func days(seconds int64) float64 { return float64(seconds) / (24 * 60 * 60) }
