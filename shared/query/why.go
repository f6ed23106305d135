package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/robots"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// The outcomes of URLs that were never taken in.
const (
	Refused model.Outcome = "refused"
	Unseen  model.Outcome = "unseen"
)

// maxChain bounds the chain of links that is followed back.
const maxChain = 1000

// Explanation is what became of a URL, and how it was reached.
type Explanation struct {
	Row
	// Rule names the rule that refuses the URL.
	Rule string `json:"rule,omitzero"`
	// Setback is a failure or a block since the answer, which it does not replace.
	Setback    string    `json:"setback,omitzero"`
	FreshUntil time.Time `json:"fresh_until,omitzero"`
	// Chain runs from a seed, or a robots.txt that names a sitemap, to the URL. It is empty if no link was seen.
	Chain []string `json:"chain"`
}

// Why tells the story of a canonical URL under the settings of the source's last run.
func (r Reader) Why(ctx context.Context, url string) (*Explanation, error) {
	s, run, now, source := r.Store, r.Run, r.Now, r.Run.ID.Source
	records, err := s.Seen(ctx, source, url)
	if err != nil {
		return nil, err
	}
	seen := records[0]
	result := seen.Last
	if result.Outcome == "" {
		result = seen.Setback
	}
	explanation := &Explanation{Row: newRow(source, url, catalog.Result{Result: result, Run: seen.Run, Depth: seen.Depth, Via: seen.Via}), Rule: result.Rule, FreshUntil: seen.FreshUntil}
	if a := seen.Setback; a.Outcome != "" && seen.Last.Outcome != "" {
		explanation.Setback = fmt.Sprintf("%s at %s: %s", a.Outcome, a.FetchedAt.UTC().Format(time.RFC3339), a.Reason)
	}
	link, linked := seen.Link, seen.Known(now)
	switch {
	case !linked:
		explanation = &Explanation{Row: Row{URL: url, Source: source, Run: run.ID.Number, Outcome: Unseen, Reason: "no link to it was seen"}}
		link = model.Link{URL: url}
		var refused *model.RefusedLink
		if refused, err = findRefused(ctx, s, source, url); refused != nil {
			link, linked = refused.Link, true
			explanation.Depth, explanation.Via = link.Depth, link.Via
			explanation.refuse(urls.Refusal{Rule: refused.Rule, Detail: refused.Detail})
		}
		if err == nil {
			err = explanation.judge(ctx, s, run, link, now)
		}
	case seen.Waiting && result.Outcome == "":
		explanation.Outcome = model.Pending
		if explanation.Reason, err = newPendingReasons(s, source).of(ctx, seen); err == nil && seen.Run < run.ID.Number {
			err = explanation.judge(ctx, s, run, link, now)
		}
	case explanation.Outcome == model.OK:
		err = r.findOriginal(ctx, explanation)
	}
	if explanation.Chain = []string{}; err == nil && linked {
		explanation.Chain, err = chain(ctx, s, source, link)
	}
	return explanation, err
}

func (st *Explanation) refuse(r urls.Refusal) {
	st.Outcome, st.Rule, st.Reason = Refused, r.Rule, r.Rule+": "+r.Detail
}

// judge names the rule that refuses a link, if any: the user's own rules first, then robots.txt,
// then the built-in filters.
func (st *Explanation) judge(ctx context.Context, s *store.Store, run *model.Run, link model.Link, now time.Time) error {
	rules, err := admit.New(s, run.ID.Source, run.Settings)
	if err != nil {
		return err
	}
	refusals, err := rules.Judge(ctx, []model.Link{link}, now)
	if err != nil {
		return err
	}
	if refusals[0].Rule != "" {
		if st.refuse(refusals[0]); admit.UsersOwn(refusals[0].Rule) {
			return nil
		}
	}
	hosts, err := s.Hosts(ctx, urls.Host(link.URL))
	if err != nil {
		return err
	}
	if prefix, denied := hosts[0].Denies(urls.PathQuery(link.URL)); denied {
		st.refuse(urls.Refusal{Rule: model.RuleDenied, Detail: prefix + " is on the deny list"})
		return nil
	}
	record, text, err := s.Robots(ctx, run.ID.Source, urls.Origin(link.URL))
	if err != nil || record.State != frontier.RobotsRead {
		return err
	}
	if allowed, rule := robots.Parse(text, run.Settings.Agent()).Check(link.URL); !allowed {
		st.refuse(urls.Refusal{Rule: "robots.txt", Detail: rule})
	}
	return nil
}

// findOriginal marks a duplicate, or a later page of an article, as export would. Only a page that
// can be either needs the catalog.
func (r Reader) findOriginal(ctx context.Context, st *Explanation) error {
	originals, err := r.Store.Originals(ctx, st.Source, st.Digest)
	if err != nil || (!originals[0].Shared && r.Run.Settings.Content.NextPage == "") {
		return err
	}
	return r.read(ctx, catalog.ToRead, func(g *reading) error {
		if e := g.Entry(st.URL); e.Page.Original != "" || e.Page.Head != "" {
			row := g.plainRow(e)
			st.Outcome, st.Reason, st.DuplicateOf = row.Outcome, row.Reason, row.DuplicateOf
		}
		return nil
	})
}

// findRefused returns the first stored link to the URL, or nil.
func findRefused(ctx context.Context, s *store.Store, source, url string) (*model.RefusedLink, error) {
	for after := ""; ; {
		links, next, err := s.Refused(ctx, source, after)
		if i := slices.IndexFunc(links, func(l model.RefusedLink) bool { return l.URL == url }); i >= 0 {
			return &links[i], nil
		}
		if after = next; err != nil || after == "" {
			return nil, err
		}
	}
}

func chain(ctx context.Context, s *store.Store, source string, link model.Link) ([]string, error) {
	list := []string{link.URL}
	for link.Via != "" && len(list) < maxChain && !slices.Contains(list, link.Via) {
		records, err := s.Seen(ctx, source, link.Via)
		if err != nil {
			return nil, err
		}
		link = records[0].Link
		list = append(list, link.URL)
	}
	slices.Reverse(list)
	return list, nil
}
