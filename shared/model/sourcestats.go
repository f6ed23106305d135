package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/urls"
)

// How much a census lists.
const (
	listedHosts    = 20
	listedProblems = 30
)

// SourceStats is the state of a whole source, counted from its URLs' records as a run's last step.
type SourceStats struct {
	// Of is the run's progress when the count began. If that has moved since, it is taken again.
	Of int `json:"of"`
	Totals
	// Incremental is set if it read only the URLs that its run claimed. Listed is set if the due lists
	// agree with it, so that the next run can be incremental.
	Incremental bool `json:"incremental,omitzero"`
	Listed      bool `json:"listed,omitzero"`
	// Fresh is format 1's StaleAt, in steps from the run's start.
	Fresh map[int]int `json:"fresh,omitzero"`
	// RecheckAt is when a run must look at the temporary 410s again.
	RecheckAt time.Time `json:"recheck_at,omitzero"`

	// The rest is about the URLs that this run took in.
	Busiest  []HostCount `json:"busiest,omitempty"`
	Troubled []HostCount `json:"troubled,omitempty"`
	Problems []Problem   `json:"problems,omitempty"`
	// Host is the host being counted, whose URLs all come together.
	Host HostCount `json:"host,omitzero"`
}

// HostCount is what became of a run's URLs at one host.
type HostCount struct {
	Host     string    `json:"host"`
	Answered int       `json:"answered,omitzero"`
	Failed   int       `json:"failed,omitzero"`
	Blocked  int       `json:"blocked,omitzero"`
	Retrying int       `json:"retrying,omitzero"`
	Reason   string    `json:"reason,omitzero"`
	First    time.Time `json:"first,omitzero"`
	Last     time.Time `json:"last,omitzero"`
}

// Troubles is the number of URLs that failed, were blocked or still wait for a retry.
func (h HostCount) Troubles() int { return h.Failed + h.Blocked + h.Retrying }

// Problem is a URL that failed, was blocked or still waits for a retry.
type Problem struct {
	URL     string    `json:"url"`
	Outcome Outcome   `json:"outcome"`
	Reason  string    `json:"reason"`
	At      time.Time `json:"at,omitzero"`
}

// NewProblem shortens the URL, since problems are kept in records whose size is billed.
func NewProblem(url string, a Result) Problem {
	return Problem{URL: url[:min(len(url), 300)], Outcome: a.Outcome, Reason: a.Reason, At: a.FetchedAt}
}

// Count adds a URL. A host's URLs must come one after another.
func (c *SourceStats) Count(s *Seen, run *Run) {
	if c.Incremental {
		c.add(s.Counted, -1)
	}
	c.Add(s)
	c.PlanRecheck(s, run)
	if s.Run != run.ID.Number || s.Last.Withdrawn() {
		return
	}
	if host := urls.Host(s.URL); host != c.Host.Host {
		c.EndHost()
		c.Host.Host = host
	}
	h, a := &c.Host, s.Latest()
	if !s.Waiting && !a.Unasked {
		h.Answered, h.First, h.Last = h.Answered+1, earliest(h.First, a.FetchedAt), latest(h.Last, a.FetchedAt)
	}
	switch {
	case s.Waiting && s.Trouble != "":
		a = Result{Outcome: Pending, Reason: s.Trouble}
		h.Retrying++
	case s.Waiting:
		return
	case a.Outcome == Failed:
		h.Failed++
	case a.Outcome == Blocked:
		h.Blocked++
	default:
		return
	}
	// A few from each host, so that one broken host does not hide the others.
	if h.Reason = a.Reason; len(c.Problems) < listedProblems && h.Troubles() <= listedProblems/3 {
		c.Problems = append(c.Problems, NewProblem(s.URL, a))
	}
}

// PlanRecheck brings the next recheck forward to a URL's time, if its 410 may be temporary.
func (c *SourceStats) PlanRecheck(s *Seen, run *Run) {
	// One that this run should have looked at, and could not, must not start the same run again.
	if s.History.Recheck() && !s.Waiting && (s.FreshUntil.After(run.AsOf) || run.Kind == Crawl || run.Kind == Reparse) {
		// Each 410 waits a third longer, for others to share its run.
		c.RecheckAt = earliest(c.RecheckAt, s.FreshUntil.Add(s.FreshUntil.Sub(s.Last.FetchedAt)/3))
	}
}

// EndHost ranks the host that was being counted.
func (c *SourceStats) EndHost() {
	rank := func(list []HostCount, by func(HostCount) int) []HostCount {
		if by(c.Host) > 0 {
			list = append(list, c.Host)
			slices.SortStableFunc(list, func(a, b HostCount) int { return cmp.Compare(by(b), by(a)) })
		}
		return list[:min(len(list), listedHosts)]
	}
	c.Busiest = rank(c.Busiest, func(h HostCount) int { return h.Answered })
	c.Troubled = rank(c.Troubled, HostCount.Troubles)
	c.Host = HostCount{}
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
