package model

import "time"

// LossKind says what a page that had content now gives instead. Its values are stored.
type LossKind string

// The kinds of loss. A 410 is never a loss, because a site sends it on purpose.
const (
	LossMissing  LossKind = "missing"
	LossRedirect LossKind = "redirect"
	LossText     LossKind = "text"
	LossSignIn   LossKind = "sign_in"
	LossType     LossKind = "type"
	LossEmpty    LossKind = "empty"
)

// Loss describes a fetch result that would remove a page's stored content. It may be a real change, or part of an
// outage.
type Loss struct {
	Kind LossKind `json:"kind"`
	// Group is the redirect's target or the hash of the new text. Was is a hash of the old text.
	Group string `json:"group,omitzero"`
	Was   string `json:"was,omitzero"`
	// Young is set on a 404 within 48 hours of the page's first fetch.
	Young bool `json:"young,omitzero"`
	// Since is when the page was put on hold, if it is on hold. Again is set if that hold has the same Group.
	Since time.Time `json:"-"`
	Again bool      `json:"again,omitzero"`
}

// OutageSigns is what a page carries through the stages for outage detection.
type OutageSigns struct {
	Text TextSummary
	// Loss is set on a page that parse has set aside until its host has a verdict. Hold is set if the verdict is an
	// outage.
	Loss Loss
	Hold Hold
}

// TextSummary is what a URL's record keeps of its text, to compare with the next fetch. A page with records has no
// Hash and no Sketch.
type TextSummary struct {
	// Hash ignores the parts of an error page that vary with the request, such as a request ID. NamesURL is set if
	// the page's own path was one of them.
	Hash     string `json:"h,omitzero"`
	NamesURL bool   `json:"-"`
	Size     int    `json:"n,omitzero"`
	// Sketch is a neardup.Sketch.
	Sketch string `json:"s,omitzero"`
	// SignIn is set if the page is a sign-in form.
	SignIn bool `json:"in,omitzero"`
}

// Good reports whether the URL has stored content, which a loss would remove.
func (s *Seen) Good() bool { return s.Last.Outcome == OK && s.Kept.ContentHash != "" }

// Hold marks a page whose stored content stays current while its host is in an outage.
type Hold struct {
	Since time.Time `json:"since"`
	// Group is that of the loss, and Cause describes the outage.
	Group string `json:"group,omitzero"`
	Cause string `json:"cause"`
}
