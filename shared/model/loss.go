package model

import (
	"time"
)

// LossKind says what a good page has turned into. Its values are stored.
type LossKind string

// The kinds of loss. A 410 is none, since a site says that on purpose.
const (
	LossMissing  LossKind = "missing"
	LossRedirect LossKind = "redirect"
	LossText     LossKind = "text"
	LossSignIn   LossKind = "sign_in"
	LossType     LossKind = "type"
	LossEmpty    LossKind = "empty"
)

// Loss is an answer that would take a good page's content away. It may be real, or part of an outage.
type Loss struct {
	Kind LossKind `json:"kind"`
	// Group is the redirect's target or the hash of the new text, and Was stands for the old text.
	Group string `json:"group,omitzero"`
	Was   string `json:"was,omitzero"`
	// Young is set on the 404 of a page that was found a short while ago.
	Young bool `json:"young,omitzero"`
	// Since is when the page was put on hold, if it is. Again is set if that was for the same loss.
	Since time.Time `json:"-"`
	Again bool      `json:"again,omitzero"`
}

// OutageSigns is what a page carries through the stages, to tell an edit from a site's bad day.
type OutageSigns struct {
	Text TextSummary
	// Loss is set on a page that parse has set aside until its host has a verdict, and Hold if that holds it back.
	Loss Loss
	Hold Hold
}

// TextSummary is the little that a URL's record keeps of its text. A page with records has only a Size.
type TextSummary struct {
	// Hash leaves out what an error page says about the request, such as its ID. NamesURL is set if
	// that included the page's own path.
	Hash     string `json:"h,omitzero"`
	NamesURL bool   `json:"-"`
	Size     int    `json:"n,omitzero"`
	// Sketch is a neardup.Sketch.
	Sketch string `json:"s,omitzero"`
	// SignIn is set if the page is a sign-in form.
	SignIn bool `json:"in,omitzero"`
}

// Good reports whether the URL has content to lose.
func (s *Seen) Good() bool { return s.Last.Outcome == OK && s.Kept.ContentHash != "" }

// Hold marks a page whose stored content stays current, although its host has stopped giving it.
type Hold struct {
	Since time.Time `json:"since"`
	// Group is that of the loss, and Cause describes the outage.
	Group string `json:"group,omitzero"`
	Cause string `json:"cause"`
}
