package frontier

import (
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// Domain is the record that keeps all sources and all functions within per_domain. A visit books a turn before it
// begins, and starts requests only during that turn. A turn expires by itself, so neither a commit nor the sweep has
// to release it.
type Domain struct {
	model.Versioned
	Name  string `json:"name"`
	Turns []Turn `json:"turns,omitzero"`
	// Line is the end of the queue of waiting hosts: the time at which the next one to join it will ask again.
	Line time.Time `json:"line,omitzero"`
}

// Turn is the time for which a host uses one of its domain's slots. Until is one delay after its last request may
// start.
type Turn struct {
	Host  string    `json:"host"`
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// Places returns the number of slots, or turns at a time, of the host's domain. It is 0 if the host needs no turn:
// one of per_domain is left for the domain's own name, with or without www, so that most sites need no record.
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
	// Waited is set if the host has already waited for a turn.
	Waited bool
}

// Book gives the host a turn and returns its start. If no slot is free in time, it queues the host and returns when
// to ask again, which is after Latest. Those times are spread at the rate at which slots become free, so the cost of
// asking again does not grow with the number of waiting hosts.
func (d *Domain) Book(b Booking, now time.Time) (at time.Time, booked bool) {
	at = b.Earliest
	d.Turns = slices.DeleteFunc(d.Turns, func(t Turn) bool { return !t.Until.After(now) })
	slices.SortStableFunc(d.Turns, func(x, y Turn) int { return x.Until.Compare(y.Until) })
	others := slices.Clone(d.Turns)
	own := slices.IndexFunc(others, func(t Turn) bool { return t.Host == b.Host })
	if own >= 0 {
		at, others = model.Later(at, others[own].From), slices.Delete(others, own, own+1)
	}
	// While hosts wait, one slot is reserved for them. Otherwise the others would keep every slot until they had no
	// URLs left.
	places := b.Places
	if !b.Waited && d.Line.After(b.Latest) {
		places--
	}
	excess := len(others) - places
	if excess >= 0 && places > 0 {
		at = model.Later(at, others[excess].Until)
	}
	if places == 0 || at.After(b.Latest) {
		at = model.Later(model.Later(at, d.Line), b.Latest.Add(time.Millisecond))
		d.Line = at.Add(b.Length / time.Duration(b.Places))
		return at, false
	}
	if len(others) >= b.Places {
		others = slices.Delete(others, excess, excess+1) // the new turn takes over this one's slot
	}
	d.Turns = slices.Concat(others, []Turn{{Host: b.Host, From: at, Until: at.Add(b.Length)}})
	return at, true
}
