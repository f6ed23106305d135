package dedup

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// guessAgainAfter is how long a site is taken to have no sitemap at the usual place.
const guessAgainAfter = 30 * 24 * time.Hour

// recordOutcomes writes each URL's outcome and fresh_until, and updates the host statistics.
func (j *job) recordOutcomes(ctx context.Context, pages []model.Page, kept []model.Kept, records []*model.Seen) error {
	source := j.step.Segment.Run.Source
	var hosts []string
	// The first fetch of a home page says nothing about a host's new pages, so it is not worth a record.
	beyondHome := map[string]bool{}
	todo := make([]int, len(pages))
	for i, page := range pages {
		host := urls.Host(page.Link.URL)
		todo[i], hosts = i, append(hosts, host)
		beyondHome[host] = beyondHome[host] || urls.PathQuery(page.Link.URL) != "/" || records[i].Last.Outcome != ""
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	hostStats, err := j.env.Store.HostStats(ctx, source, hosts)
	if err != nil {
		return err
	}
	before := make(map[string]fresh.HostStats, len(hosts))
	for host, h := range hostStats {
		before[host] = h.HostStats
	}

	err = j.env.Retry(ctx, func(attempt int) (err error) {
		if attempt > 0 {
			if records, err = j.step.Seen(ctx, pages); err != nil {
				return err
			}
		}
		var tx store.Tx
		var written []int
		for _, i := range todo {
			if j.record(records[i], &pages[i], kept[i], &hostStats[urls.Host(pages[i].Link.URL)].HostStats) {
				tx.PutSeen(source, records[i])
				written = append(written, i)
			}
		}
		todo, err = commitEach(ctx, j, &tx, written)
		return err
	})
	if err != nil {
		return err
	}
	// Host statistics are estimates, so an update that meets a conflict is dropped.
	var tx store.Tx
	for _, host := range hosts {
		if h := hostStats[host]; h.HostStats != before[host] && (h.Exists() || beyondHome[host]) {
			tx.PutHostStats(source, hostStats[host])
		}
	}
	_, err = j.env.Store.CommitEach(ctx, &tx)
	return err
}

// record puts a result into its URL's record, and reports whether that changed. Segments can overtake each other, so
// nothing replaces the run's final result.
func (j *job) record(seen *model.Seen, fetched *model.Page, kept model.Kept, host *fresh.HostStats) bool {
	p, result := j.plan, fetched.Result
	switch {
	case result.Rule == model.RuleCrash:
		if !result.FetchedAt.After(seen.Last.FetchedAt) {
			return false
		}
		seen.Settle(result, kept)
		return true
	case p.Run.Kind == model.Reparse:
		// A response that could not be parsed before is the URL's setback.
		mended := seen.Last.Outcome == "" && seen.Setback.FetchedAt.Equal(result.FetchedAt)
		if !result.Definite() || (!mended && !seen.Last.FetchedAt.Equal(result.FetchedAt)) {
			return false
		}
		if mended {
			seen.Setback = model.Result{}
		}
		// A reparse neither renders a page nor fetches its assets, so the next fetch must not end with a 304.
		if seen.Kept.Rules != kept.Rules && (p.Renders() || p.Assets) {
			seen.Kept.Validators = model.Validators{}
		}
		seen.Last, seen.Kept.Yield, seen.Kept.Text, seen.Kept.Extraction = result, kept.Yield, kept.Text, kept.Extraction
		return true
	case result.Withdrawn() && seen.Exists() && seen.Run < p.ID.Number:
		seen.Settle(result, kept)
		seen.Run, seen.FreshUntil, seen.History = p.ID.Number, time.Time{}, fresh.History{}
		return true
	case !j.step.Awaits(seen), fetched.Link.Guess != seen.Guess, fetched.Link.Probe != seen.Probe:
		return false
	case fetched.WrongGuess():
		seen.Waiting, seen.FreshUntil = false, j.env.Now().Add(guessAgainAfter).UTC()
		if j.env.Expires {
			seen.Expires = seen.FreshUntil
		}
		return true
	case result.Rule == model.RuleTrap && seen.Setback.FetchedAt.Equal(result.FetchedAt):
		return false // the step is a repeat, and the URL has been claimed again since
	case seen.Detour.Returns > 0 && result.FetchedAt.Equal(seen.Last.FetchedAt):
		return false // a repeated step brings the redirect from before the detour
	case result.Outcome == model.Pending:
		changed := seen.Trouble != result.Reason || result.RedirectTo != ""
		seen.Trouble = result.Reason
		if result.RedirectTo != "" {
			seen.Detour.Aside = result
		}
		return changed
	}
	seen.Guess = false
	if seen.Probe {
		host = &fresh.HostStats{} // a probe neither shows nor follows how often the host's pages change
	}
	if fetched.NewEdition {
		seen.Edition = model.Edition{Rows: store.RowsKey(j.step.Segment), Digest: result.Digest}
	}
	if fetched.Unedited {
		seen.Kept.ContentHash = kept.ContentHash
	}
	host.Add(earlyDeath(seen, result))
	change := seen.Settle(result, kept)
	if result.Rule == model.RuleHeld || result.Rule == model.RuleSignIn {
		seen.Hold = fetched.Outage.Hold
	}
	if j.env.Expires && (result.Definite() || seen.Expires.IsZero()) {
		seen.Expires = result.FetchedAt.Add(p.Retention)
	}
	if result.Unasked {
		return true
	}
	page := fresh.Page{
		Importance: seen.Importance(p.Priority, result.FetchedAt), Type: cmp.Or(seen.Kept.Type, "html"),
		Jitter: j.env.Jitter(),
	}
	if result.Outcome == model.Redirect {
		page.Type = "redirect"
	}
	policy := fresh.Policy{MinAge: p.MinAge, MaxAge: p.MaxAge}
	until, evidence := policy.Observe(&seen.History, result.FetchedAt, change, page, *host)
	host.Add(evidence)
	// A page must be fetched before its stored copy expires. Once that is overdue, only a failure's backoff delays
	// it.
	renew := p.Run.RenewAt(seen.Kept.Stored)
	if !seen.Kept.Stored.IsZero() && renew.Before(until) && (result.Definite() || renew.After(result.FetchedAt)) {
		until = renew
	}
	seen.FreshUntil = until.UTC()
	return true
}

// earlyDeath returns what a result says about whether the host's new pages soon turn to 404. A page that was on hold
// counts as missing from the start of the hold.
func earlyDeath(seen *model.Seen, result model.Result) fresh.HostStats {
	switch {
	case result.Outcome == model.Missing && seen.Good() && seen.History.Young(cmp.Or(seen.Hold.Since, result.FetchedAt)):
		return fresh.HostStats{At: result.FetchedAt.Unix(), MissedYoung: 1}
	case result.Outcome == model.OK && seen.Last.Outcome == model.Missing:
		return fresh.HostStats{At: result.FetchedAt.Unix(), MissedYoung: -1}
	}
	return fresh.HostStats{}
}
