package model

import "time"

// DueList is one of the lists in which a source's URLs wait for a later run, so that a run finds
// its work without reading all of them. Its values are stored.
type DueList string

// The lists.
const (
	DuePending DueList = "pending" // URLs that have no answer from their site yet
	DueStale   DueList = "stale"   // all others, by when a recrawl wants them
	DueRecheck DueList = "recheck" // 410s that may be temporary, which are in one of the others too
)

// DueLists returns the lists that hold the URLs of a kind of run.
func (k Kind) DueLists() []DueList {
	switch k {
	case Crawl:
		return []DueList{DuePending}
	case Recheck:
		return []DueList{DueRecheck}
	}
	return []DueList{DuePending, DueStale, DueRecheck}
}

// DueURL is an entry of a list. It is a hint: the URL's record decides.
type DueURL struct {
	URL string `json:"u"`
	// At is the Unix time from which a run wants the URL, or 0 if every run does.
	At int64 `json:"t,omitzero"`
}

// DueBy reports whether a run that starts at the given time may want the URL.
func (d DueURL) DueBy(t time.Time) bool { return d.At <= t.Unix() }

// Due returns the URL's entry in a list, and whether it belongs there. It lists every URL that
// Claimable accepts without a link.
func (s *Seen) Due(list DueList) (DueURL, bool) {
	due := DueURL{URL: s.URL, At: max(s.FreshUntil.Unix(), 0)}
	if list == DueRecheck {
		return due, s.History.Recheck()
	}
	if s.unanswered() || s.everyRecrawl() {
		due.At = 0
	}
	return due, s.unanswered() == (list == DuePending)
}
