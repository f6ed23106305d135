package model

import "time"

// DueList is one of the lists in which a source's URLs wait for a later run, so that a run finds
// its work without reading all of them. Its values are stored.
type DueList string

// The lists.
const (
	DuePending DueList = "pending" // URLs that have no response from their site yet
	DueStale   DueList = "stale"   // all others, ordered by when a recrawl should fetch them
	DueRecheck DueList = "recheck" // 410s that may be temporary; each is also in one of the other lists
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

// DueURL is an entry of a due list. It may be out of date, so the URL's record decides whether it is claimed.
type DueURL struct {
	URL string `json:"u"`
	// At is the Unix time from which the URL is due, or 0 if it is due in every run.
	At int64 `json:"t,omitzero"`
}

// DueBy reports whether the URL is due in a run that starts at the given time.
func (d DueURL) DueBy(t time.Time) bool { return d.At <= t.Unix() }

// Due returns the URL's entry in a list, and whether it belongs there. It lists every URL that
// Claimable accepts without a link.
func (s *Seen) Due(list DueList) (DueURL, bool) {
	due := DueURL{URL: s.URL, At: max(s.FreshUntil.Unix(), 0)}
	if list == DueRecheck {
		return due, s.History.Recheck() && !s.Probe
	}
	if s.needsFetch() || s.everyRecrawl() {
		due.At = 0
	}
	return due, s.needsFetch() == (list == DuePending)
}
