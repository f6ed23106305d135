package linkextract

import (
	"context"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// redirectLink returns the link to a redirect's target, which stands in the place of the URL that redirected.
func redirectLink(page model.Page) model.Link {
	to := page.Link
	to.URL, to.Via, to.Hops = page.Result.RedirectTo, page.Link.URL, page.Link.Hops+1
	to.Aside, to.Errand, to.Listed, to.Modified = false, false, false, time.Time{}
	if to.Attachment == "" && !page.Link.Aside && !page.Link.Asset && !page.Link.Probe {
		to.Attachment = urls.DocumentType(to.URL)
	}
	return to
}

// claimErrands claims the hops of likely detours that the run would not ask for otherwise: those outside the scope,
// those that an earlier run has seen, and those behind a redirect that was set aside.
func (d *detours) claimErrands(ctx context.Context, redirects []model.Page) error {
	for _, page := range redirects {
		link := redirectLink(page)
		if !page.Result.Temporary() && !page.Link.Errand || urls.DomainKey(link.URL) != urls.DomainKey(link.Via) {
			continue
		}
		wanted, err := d.isErrand(ctx, page, link)
		if err != nil {
			return err
		}
		if wanted {
			d.errands[link.URL] = link
		}
	}
	var errands []model.Link
	for _, url := range slices.Sorted(maps.Keys(d.errands)) {
		link := d.errands[url]
		link.Errand, link.Seed = true, false
		errands = append(errands, link)
	}
	return (*claimer)(d.job).claimAdmitted(ctx, errands)
}

func (d *detours) isErrand(ctx context.Context, page model.Page, link model.Link) (bool, error) {
	if target := d.records[link.URL]; target.Known(d.plan.Run.Started) {
		return target.Run < d.plan.ID.Number && target.Last.Outcome == model.Redirect, nil
	}
	if !page.Link.Errand && !page.Result.SetCookie && !namesPage(link.URL, link.Via) {
		return false, nil
	}
	if page.Result.Outcome == model.Pending {
		return true, nil
	}
	refusals, err := d.plan.rules.Judge(ctx, []model.Link{link}, d.env.Now())
	return err == nil && (refusals[0].Rule == admit.Scope || refusals[0].Rule == model.RuleInclude), err
}

// namesPage reports whether a redirect's query holds the way back to the page, as in "/welcome?back=story".
func namesPage(target, page string) bool {
	_, query, _ := strings.Cut(target, "?")
	unescaped, _ := url.QueryUnescape(query) // a malformed query gives ""
	name, _, _ := strings.Cut(urls.PathQuery(page), "?")
	return strings.Contains(query+" "+unescaped, path.Base(name))
}
