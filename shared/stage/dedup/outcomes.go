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

// recordOutcomes writes each URL's outcome and fresh_until, and what they teach about its host.
func (j *job) recordOutcomes(ctx context.Context, pages []model.Page, kept []model.Kept, records []*model.Seen) error {
	source := j.step.Segment.Run.Source
	var hosts []string
	todo := make([]int, len(pages))
	for i, page := range pages {
		todo[i], hosts = i, append(hosts, urls.Host(page.Link.URL))
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	hostStats, err := j.store.HostStats(ctx, source, hosts)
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
		applied, err := j.store.CommitEach(ctx, &tx)
		if todo = unapplied(written, applied); err == nil && len(todo) > 0 {
			err = store.ErrConflict
		}
		return err
	})
	if err != nil {
		return err
	}
	// HostStats are estimates, so evidence that loses a race is not worth another try.
	var tx store.Tx
	for _, host := range hosts {
		if hostStats[host].HostStats != before[host] {
			tx.PutHostStats(source, hostStats[host])
		}
	}
	_, err = j.store.CommitEach(ctx, &tx)
	return err
}

// record notes an answer in its URL's record, and reports whether that changed. Segments can
// overtake each other, so nothing replaces the run's final answer.
func (j *job) record(seen *model.Seen, fetched *model.Page, kept model.Kept, host *fresh.HostStats) bool {
	p, a := j.plan, fetched.Result
	switch {
	case p.Run.Kind == model.Reparse:
		if !a.Definite() || !seen.Last.FetchedAt.Equal(a.FetchedAt) {
			return false
		}
		seen.Last, seen.Kept.Yield, seen.Kept.Text, seen.Kept.Rules = a, kept.Yield, kept.Text, kept.Rules
		return true
	case a.Withdrawn() && seen.Exists() && seen.Run < p.ID.Number:
		seen.Settle(a, kept)
		seen.Run, seen.FreshUntil, seen.History = p.ID.Number, time.Time{}, fresh.History{}
		return true
	case !j.step.Awaits(seen):
		return false
	case a.Outcome == model.Pending:
		changed := seen.Trouble != a.Reason
		seen.Trouble = a.Reason
		return changed
	}
	host.Add(earlyDeath(seen, a))
	result := seen.Settle(a, kept)
	if a.Rule == model.RuleHeld || a.Rule == model.RuleSignIn {
		seen.Hold = fetched.Outage.Hold
	}
	if j.env.Expires && (a.Definite() || seen.Expires.IsZero()) {
		seen.Expires = a.FetchedAt.Add(p.Retention)
	}
	if a.Unasked {
		return true
	}
	page := fresh.Page{Importance: seen.Importance(p.Priority, a.FetchedAt), Type: cmp.Or(seen.Kept.Type, "html"), Jitter: j.env.Jitter()}
	if a.Outcome == model.Redirect {
		page.Type = "redirect"
	}
	until, evidence := fresh.Policy{MinAge: p.MinAge, MaxAge: p.MaxAge}.Observe(&seen.History, a.FetchedAt, result, page, *host)
	host.Add(evidence)
	// A page must be fetched in time to be stored again. Once that time has passed, only a failure's backoff puts it off.
	renew := p.Run.RenewAt(seen.Kept.Stored)
	if !seen.Kept.Stored.IsZero() && renew.Before(until) && (a.Definite() || renew.After(a.FetchedAt)) {
		until = renew
	}
	seen.FreshUntil = until.UTC()
	return true
}

// earlyDeath returns the evidence on whether a host's pages turn to 404 while they are young. A page
// that was on hold died when that began.
func earlyDeath(seen *model.Seen, a model.Result) fresh.HostStats {
	switch {
	case a.Outcome == model.Missing && seen.Good() && seen.History.Young(cmp.Or(seen.Hold.Since, a.FetchedAt)):
		return fresh.HostStats{At: a.FetchedAt.Unix(), MissedYoung: 1}
	case a.Outcome == model.OK && seen.Last.Outcome == model.Missing:
		return fresh.HostStats{At: a.FetchedAt.Unix(), MissedYoung: -1}
	}
	return fresh.HostStats{}
}
