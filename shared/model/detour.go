package model

import (
	"net/http"
	"strings"
)

// maxReturns is how often a run asks again for a page that sends it on one detour after another.
const maxReturns = 3

// Detour is what a run knows of a URL's redirects that may be no more than a way to fetch a cookie.
type Detour struct {
	// Aside is the redirect that waits among the losses, if one does.
	Aside Result `json:"aside,omitzero"`
	// Returns counts the times that the URL was queued again. Target is where it had redirected before the last of
	// them, and Loop is set if that had led back to the URL.
	Returns int    `json:"returns,omitzero"`
	Target  string `json:"target,omitzero"`
	Loop    bool   `json:"loop,omitzero"`
}

// Repeats reports whether a redirect is the one that the URL gave before. The query is ignored, as it may hold a token.
func (d Detour) Repeats(target string) bool {
	before, _, _ := strings.Cut(d.Target, "?")
	now, _, _ := strings.Cut(target, "?")
	return before == now
}

// Temporary reports whether the result is a redirect that the next request may not get.
func (r Result) Temporary() bool {
	return r.RedirectTo != "" && r.Status != http.StatusMovedPermanently && r.Status != http.StatusPermanentRedirect
}

// Redirected returns the redirect that the URL has given in a run, or the zero value.
func (s *Seen) Redirected(run int) Result {
	switch {
	case s.Run != run:
		return Result{}
	case s.Waiting:
		return s.Detour.Aside
	case s.Latest().Outcome != Redirect:
		return Result{}
	}
	return s.Last
}

// Return marks a URL that has redirected in the run as waiting again, and reports whether it did. It does not if that
// would only repeat the last try.
func (s *Seen) Return(run int, loop bool) bool {
	target, last := s.Redirected(run).RedirectTo, s.Detour
	if target == "" || last.Returns >= maxReturns || (last.Repeats(target) && (last.Loop || !loop)) {
		return false
	}
	s.Waiting, s.Detour = true, Detour{Returns: last.Returns + 1, Target: target, Loop: loop}
	return true
}
