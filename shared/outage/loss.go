// Package outage tells a site's outage from real edits and deletions. It finds the losses, which are fetch results
// that would remove a page's stored content, and gives each host a verdict from how many it has. It does no I/O, and
// imports only model and the rule packages.
package outage

import (
	"mime"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/neardup"
	"github.com/weftcrawl/weft/shared/urls"
)

// LossIn compares a parsed page with its URL's record, which must be Good. It returns the zero value if the page is
// no loss.
func LossIn(s *model.Seen, page *model.Page) model.Loss {
	r, text := page.Result, page.Outage.Text
	loss := model.Loss{Kind: lossKind(s, page), Since: s.Hold.Since}
	switch loss.Kind {
	case "":
		return model.Loss{}
	case model.LossMissing:
		loss.Young = s.History.Young(r.FetchedAt)
	case model.LossRedirect:
		target := withoutReturnPath(s.URL, r.RedirectTo)
		loss.Group = target[:min(len(target), 300)]
	case model.LossText:
		loss.Group, loss.Was = text.Hash, s.Kept.ContentHash
		// If the text names the page's path, the old text is also compared without the path. Otherwise an edit to a
		// template would look like many different pages turning into one.
		if text.NamesURL && s.Kept.Text.Hash != "" {
			loss.Was = s.Kept.Text.Hash
		}
	}
	loss.Again = s.Held() && s.Hold.Group == loss.Group
	return loss
}

func lossKind(s *model.Seen, page *model.Page) model.LossKind {
	r, now, was := page.Result, page.Outage.Text, s.Kept.Text
	otherType := page.Yield.Type != "" && page.Yield.Type != s.Kept.Type
	switch {
	case r.Outcome == model.Missing && page.Unedited:
		return ""
	case r.Outcome == model.Missing:
		return model.LossMissing
	case r.Outcome == model.Redirect && (urls.SameOrPlusSlash(s.URL, r.RedirectTo) || samePath(s.URL, r.RedirectTo)):
		return ""
	case r.Outcome == model.Redirect && loginURL.MatchString(r.RedirectTo) && !loginURL.MatchString(s.URL):
		return model.LossSignIn
	case r.Outcome == model.Redirect:
		return model.LossRedirect
	case r.Digest == s.Last.Digest:
		return ""
	case r.Outcome == model.Skipped && otherType,
		r.Outcome == model.Skipped && r.Rule == model.RuleTypes && mediaType(r) != mediaType(s.Last):
		return model.LossType
	case r.Outcome != model.OK || r.Digest == "" || fresh.SameHash(page.Yield.ContentHash, s.Kept.ContentHash):
		return ""
	case now.SignIn && !was.SignIn && !loginURL.MatchString(s.URL):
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

func mediaType(r model.Result) string {
	media, _, _ := mime.ParseMediaType(r.ContentType) // a bad header gives ""
	return media
}
