package crawl

import (
	"mime"
	"time"

	"weft/shared/fresh"
	"weft/shared/neardup"
	"weft/shared/urls"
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

func (k LossKind) describe(group string) string {
	switch k {
	case LossMissing:
		return "answer 404"
	case LossRedirect:
		if group == "" {
			return "redirect elsewhere"
		}
		return "redirect to " + group
	case LossText:
		return "give one and the same text"
	case LossSignIn:
		return "ask to sign in"
	case LossType:
		return "give another content type"
	}
	return "are empty"
}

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
func (s *Seen) Good() bool { return s.Last.Outcome == OK && s.Kept.Gist != "" }

// LossIn returns the loss that a parsed answer would be to a good page, or the zero value.
func (s *Seen) LossIn(page *Page) Loss {
	a, text := page.Answer, page.Outage.Text
	loss := Loss{Kind: s.lossKind(page), Since: s.Hold.Since}
	switch loss.Kind {
	case "":
		return Loss{}
	case LossMissing:
		loss.Young = s.History.Young(a.FetchedAt)
	case LossRedirect:
		target := withoutReturnPath(s.URL, a.RedirectTo)
		loss.Group = target[:min(len(target), 300)]
	case LossText:
		loss.Group, loss.Was = text.Hash, s.Kept.Gist
		// Pages that differ only in their paths were alike before too, if they come from one template.
		if text.NamesURL && s.Kept.Text.Hash != "" {
			loss.Was = s.Kept.Text.Hash
		}
	}
	loss.Again = s.Held() && s.Hold.Group == loss.Group
	return loss
}

func (s *Seen) lossKind(page *Page) LossKind {
	a, now, was := page.Answer, page.Outage.Text, s.Kept.Text
	otherType := page.Yield.Type != "" && page.Yield.Type != s.Kept.Type
	switch {
	case a.Outcome == Missing:
		return LossMissing
	case a.Outcome == Redirect && (urls.SamePlace(s.URL, a.RedirectTo) || samePath(s.URL, a.RedirectTo)):
		return ""
	case a.Outcome == Redirect && isLoginURL(a.RedirectTo) && !isLoginURL(s.URL):
		return LossSignIn
	case a.Outcome == Redirect:
		return LossRedirect
	case a.Digest == s.Last.Digest:
		return ""
	case a.Outcome == Skipped && (otherType || (a.Rule == RuleTypes && mediaType(a) != mediaType(s.Last))):
		return LossType
	case a.Outcome != OK || a.Digest == "" || fresh.SameHash(page.Yield.Gist, s.Kept.Gist):
		return ""
	case now.SignIn && !was.SignIn && !isLoginURL(s.URL):
		return LossSignIn
	case now.Size == 0 && page.Yield.Rows == 0 && (was.Size > 0 || s.Kept.Rows > 0):
		return LossEmpty
	case otherType:
		return LossType
	case now.Hash != "" && (now.Size < was.Size || !neardup.Resemble(now.Sketch, was.Sketch)):
		return LossText
	}
	return ""
}

func mediaType(a Answer) string {
	media, _, _ := mime.ParseMediaType(a.ContentType) // a bad header gives ""
	return media
}
