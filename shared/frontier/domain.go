package frontier

import (
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// Domain is the record that keeps all sources and all functions within per_domain. A visit books a
// turn before it begins, and starts requests only during that turn. A turn ends by the clock, so
// neither a commit nor the sweep has to give it back.
type Domain struct {
	model.Versioned
	Name  string `json:"name"`
	Turns []Turn `json:"turns,omitzero"`
	// Line is the time at which the next host that has to wait is told to come back.
	Line time.Time `json:"line,omitzero"`
}

// Turn is one host's hold on one of its domain's places. Until lies a delay after its last request may start.
type Turn struct {
	Host  string    `json:"host"`
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// Places returns how many turns at a time the host's domain may give out, or 0 if the host needs none.
// One place is kept for the domain's own name and its www twin, so that most sites need no record.
func Places(host string, perDomain int) int {
	if perDomain > 1 && !urls.IsSubdomain(host) {
		return 0
	}
	return max(perDomain-1, 1)
}

// Booking asks for a turn.
type Booking struct {
	Host   string
	Places int
	// The turn must begin between Earliest and Latest, and lasts for Length.
	Earliest, Latest time.Time
	Length           time.Duration
	// Waited is set if the host has been in the line.
	Waited bool
}

// Book gives the host a turn and returns its beginning. If no place is free in time, it puts the host in the
// line and returns when to come back, which is after Latest. The line spreads hosts at the rate at which places
// become free, so the cost of asking again does not grow with the number that wait.
func (d *Domain) Book(b Booking, now time.Time) (at time.Time, booked bool) {
	at = b.Earliest
	d.Turns = slices.DeleteFunc(d.Turns, func(t Turn) bool { return !t.Until.After(now) })
	slices.SortStableFunc(d.Turns, func(x, y Turn) int { return x.Until.Compare(y.Until) })
	others := slices.Clone(d.Turns)
	own := slices.IndexFunc(others, func(t Turn) bool { return t.Host == b.Host })
	if own >= 0 {
		at, others = latest(at, others[own].From), slices.Delete(others, own, own+1)
	}
	// Hosts that come straight from a turn would otherwise keep every place until they have no URLs left.
	places := b.Places
	if !b.Waited && d.Line.After(b.Latest) {
		places--
	}
	excess := len(others) - places
	if excess >= 0 && places > 0 {
		at = latest(at, others[excess].Until)
	}
	if places == 0 || at.After(b.Latest) {
		at = latest(latest(at, d.Line), b.Latest.Add(time.Millisecond))
		d.Line = at.Add(b.Length / time.Duration(b.Places))
		return at, false
	}
	if len(others) >= b.Places {
		others = slices.Delete(others, excess, excess+1) // the new turn follows this one in its place
	}
	d.Turns = slices.Concat(others, []Turn{{Host: b.Host, From: at, Until: at.Add(b.Length)}})
	return at, true
}
