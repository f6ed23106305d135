package model

// RuleProbe is the rule of a probe's result. With the outcome skipped, it says that the link leads somewhere, unless
// the result is Unasked.
const RuleProbe = "check_links"

// Probes counts a run's probes, which are none of its pages, errors or pending URLs.
type Probes struct {
	Claimed   int `json:"claimed,omitzero"`
	Redirects int `json:"redirects,omitzero"`
	Alive     int `json:"alive,omitzero"`
	Broken    int `json:"broken,omitzero"`
	// Unknown counts those that could not be asked, or whose site refused to answer.
	Unknown int `json:"unknown,omitzero"`
}

// Count adds a probe's final result.
func (p *Probes) Count(r Result) {
	switch {
	case r.Withdrawn():
	case r.Outcome == Redirect:
		p.Redirects++
	case r.Outcome.Dead(), r.Outcome == Failed:
		p.Broken++
	case r.Outcome == Skipped && !r.Unasked:
		p.Alive++
	default:
		p.Unknown++
	}
}

// Settled is the number of probes with a final result.
func (p Probes) Settled() int { return p.Redirects + p.Alive + p.Broken + p.Unknown }

func (p Probes) plus(o Probes) Probes {
	return Probes{
		p.Claimed + o.Claimed, p.Redirects + o.Redirects, p.Alive + o.Alive, p.Broken + o.Broken, p.Unknown + o.Unknown,
	}
}
