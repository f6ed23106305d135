// Package frontier decides which URL is fetched when. It has a host's state machine, the batches in which its URLs
// wait, and the rules of politeness. Its records are stored as JSON. It does no I/O, and imports only model and the
// rule packages.
package frontier

import (
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// HostState says what a host waits for.
type HostState string

// The states of a host.
const (
	Idle     HostState = ""         // new URLs
	Queued   HostState = "queued"   // its ticket
	Parked   HostState = "parked"   // WakeAt
	Visiting HostState = "visiting" // the visit's commit, or the end of its lease
)

// Host is the record that keeps all sources and all functions polite to one host name.
type Host struct {
	model.Versioned
	model.Indexed
	Name  string    `json:"name"`
	State HostState `json:"state,omitzero"`
	// WakeAt is when the sweep must look at a host that is not idle.
	WakeAt     time.Time  `json:"wake_at,omitzero"`
	Lease      Lease      `json:"lease,omitzero"`
	Politeness Politeness `json:"spacing,omitzero"`
	// InLineUntil is set while the host waits for a turn in its domain.
	InLineUntil time.Time `json:"in_line_until,omitzero"`
	// Work has an entry for each source's latest run here.
	Work []*Work `json:"work,omitzero"`
	// Denied holds the path prefixes that no source may fetch.
	Denied       []string     `json:"denied,omitempty"`
	PoisonSearch PoisonSearch `json:"inquest,omitzero"`
}

// Lease is a visit's exclusive hold on a host, with the pages that it reserved.
type Lease struct {
	ID       string      `json:"id"`
	Run      model.RunID `json:"run"`
	Shard    int         `json:"shard,omitzero"`
	Reserved int         `json:"reserved,omitzero"`
	// Suspect is the visit's only URL, if it is fetched in isolation as part of a PoisonSearch.
	Suspect string `json:"suspect,omitzero"`
}

// Policy is what scheduling a host depends on.
type Policy struct {
	model.Tuning
	// Only reports whether this process crawls a source. If it is nil, the process crawls them all.
	Only func(source string) bool
}

// Serves reports whether this process crawls a source.
func (p Policy) Serves(source string) bool { return p.Only == nil || p.Only(source) }

// Denies returns the entry of the deny list that covers a URL of the host, if any does.
func (h *Host) Denies(pathQuery string) (string, bool) {
	for _, prefix := range h.Denied {
		if strings.HasPrefix(pathQuery, prefix) {
			return h.Name + prefix, true
		}
	}
	return "", false
}

// Next returns the work that a visit can begin now. If there is none, it returns the time at
// which there will be, or the zero time.
func (h *Host) Next(now time.Time, p Policy) (*Work, time.Time) {
	var wake time.Time
	for _, w := range h.byPass() {
		due, notBefore := now, model.Later(h.Politeness.NotBefore(), h.InLineUntil)
		switch {
		case w.empty():
			continue
		case !p.Serves(w.Run.Source):
			due = now.Add(otherSourceWait)
		case w.Closed != "", w.OnlyProbes() && h.Politeness.OutwaitsProbes(now, w.Delay):
			notBefore = now
		case w.ReadyURLs() == 0:
			due = w.RetryAt
		}
		due = model.Later(due, w.HoldUntil)
		if !due.After(now.Add(p.RetryWait)) && !notBefore.After(now.Add(p.Wait)) {
			return w, now
		}
		if at := model.Later(due, notBefore); wake.IsZero() || at.Before(wake) {
			wake = at
		}
	}
	return nil, wake
}

// otherSourceWait keeps a host parked while only sources that this process does not crawl have URLs there. The
// process that crawls them finds it among the parked hosts.
const otherSourceWait = 365 * 24 * time.Hour

// Schedule sets the state of a host that no visit holds, from its work.
func (h *Host) Schedule(now time.Time, p Policy) {
	w, wake := h.Next(now, p)
	h.Lease = Lease{}
	switch {
	case w != nil:
		h.State, h.WakeAt = Queued, now.Add(p.Resend)
	case !wake.IsZero():
		h.State, h.WakeAt = Parked, wake
	default:
		h.State, h.WakeAt = Idle, time.Time{}
	}
}

// Begin gives the host to a visit until the lease's end.
func (h *Host) Begin(lease Lease, until time.Time) {
	h.State, h.Lease, h.WakeAt = Visiting, lease, until
}

// Abandon ends the lease of a visit that crashed. Its last request may have ended just now, so a full delay follows.
func (h *Host) Abandon(now time.Time, p Policy) {
	h.PoisonSearch.crashed(h.Lease)
	h.Politeness.Last = now
	h.Politeness.Delay = max(h.Politeness.Delay, h.SharedDelay())
	h.Schedule(now, p)
}

// Ticket returns the message that the host's state calls for, if any.
func (h *Host) Ticket() (model.Message, bool) {
	m := model.Message{Stage: model.Fetch, Host: h.Name, Version: h.Version}
	if h.State == Parked {
		p := h.Politeness
		m.At = h.WakeAt
		m.Routine = !p.Imposed && !m.At.After(p.Last.Add(p.Delay)) && p.Delay <= max(h.SharedDelay(), maxSlowdown)
		m.Routine = m.Routine || m.At.Equal(h.InLineUntil)
	}
	return m, h.State == Queued || h.State == Parked
}

// Tickets returns the tickets of hosts. Call it after they are written, since a ticket has its host's version.
func Tickets(hosts ...*Host) []model.Message {
	var messages []model.Message
	for _, h := range hosts {
		if m, ok := h.Ticket(); ok {
			messages = append(messages, m)
		}
	}
	return messages
}
