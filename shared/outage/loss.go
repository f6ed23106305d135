// Package outage tells a site's bad day from real edits and deletions. It finds the fetch results that
// would take a good page's content away, and judges each host by how many it has. It imports only the model and the rules.
package outage

import (
	"mime"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/neardup"
	"github.com/weftcrawl/weft/shared/urls"
)

// LossIn returns the loss that a parsed answer would be to a good page, or the zero value.
func LossIn(s *model.Seen, page *model.Page) model.Loss {
	a, text := page.Result, page.Outage.Text
	loss := model.Loss{Kind: lossKind(s, page), Since: s.Hold.Since}
	switch loss.Kind {
	case "":
		return model.Loss{}
	case model.LossMissing:
		loss.Young = s.History.Young(a.FetchedAt)
	case model.LossRedirect:
		target := withoutReturnPath(s.URL, a.RedirectTo)
		loss.Group = target[:min(len(target), 300)]
	case model.LossText:
		loss.Group, loss.Was = text.Hash, s.Kept.ContentHash
		// Pages that differ only in their paths were alike before too, if they come from one template.
		if text.NamesURL && s.Kept.Text.Hash != "" {
			loss.Was = s.Kept.Text.Hash
		}
	}
	loss.Again = s.Held() && s.Hold.Group == loss.Group
	return loss
}

func lossKind(s *model.Seen, page *model.Page) model.LossKind {
	a, now, was := page.Result, page.Outage.Text, s.Kept.Text
	otherType := page.Yield.Type != "" && page.Yield.Type != s.Kept.Type
	switch {
	case a.Outcome == model.Missing:
		return model.LossMissing
	case a.Outcome == model.Redirect && (urls.SamePlace(s.URL, a.RedirectTo) || samePath(s.URL, a.RedirectTo)):
		return ""
	case a.Outcome == model.Redirect && isLoginURL(a.RedirectTo) && !isLoginURL(s.URL):
		return model.LossSignIn
	case a.Outcome == model.Redirect:
		return model.LossRedirect
	case a.Digest == s.Last.Digest:
		return ""
	case a.Outcome == model.Skipped && (otherType || (a.Rule == model.RuleTypes && mediaType(a) != mediaType(s.Last))):
		return model.LossType
	case a.Outcome != model.OK || a.Digest == "" || fresh.SameHash(page.Yield.ContentHash, s.Kept.ContentHash):
		return ""
	case now.SignIn && !was.SignIn && !isLoginURL(s.URL):
		return model.LossSignIn
	case now.Size == 0 && page.Yield.Rows == 0 && (was.Size > 0 || s.Kept.Rows > 0):
		return model.LossEmpty
	case otherType:
		return model.LossType
	case now.Hash != "" && (now.Size < was.Size || !neardup.Resemble(now.Sketch, was.Sketch)):
		return model.LossText
	}
	return ""
}

func mediaType(a model.Result) string {
	media, _, _ := mime.ParseMediaType(a.ContentType) // a bad header gives ""
	return media
}

func describe(k model.LossKind, group string) string {
	switch k {
	case model.LossMissing:
		return "answer 404"
	case model.LossRedirect:
		if group == "" {
			return "redirect elsewhere"
		}
		return "redirect to " + group
	case model.LossText:
		return "give one and the same text"
	case model.LossSignIn:
		return "ask to sign in"
	case model.LossType:
		return "give another content type"
	}
	return "are empty"
}
