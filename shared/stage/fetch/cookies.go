package fetch

import (
	"context"

	"github.com/weftcrawl/weft/shared/httpclient"
)

// loadCookies reads the cookies of the visit's host, with those that the hosts of its site share.
func (v *visit) loadCookies(ctx context.Context) error {
	cookies, err := v.env.Store.Cookies(ctx, v.plan.ID.Source, v.host.Name, httpclient.CookieSite(v.host.Name))
	v.jar = httpclient.LoadJar(cookies)
	v.crashedWithCookies = len(cookies) > 0 && v.host.PoisonSearch.Deaths > 0
	return err
}

// saveCookies writes those that have changed. It comes before the commit, so the visits that the commit leads to have
// them.
func (v *visit) saveCookies(ctx context.Context) error {
	source := v.plan.ID.Source
	if cookies, changed := v.jar.Own(); changed {
		if err := v.env.Store.SaveCookies(ctx, source, v.host.Name, cookies, v.env.Now()); err != nil {
			return err
		}
	}
	if !v.jar.Shares() {
		return nil
	}
	return v.env.Retry(ctx, func(int) error {
		return v.env.Store.UpdateSiteCookies(ctx, source, httpclient.CookieSite(v.host.Name), v.jar.ShareInto, v.env.Now())
	})
}
