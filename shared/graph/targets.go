package graph

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/urls"
)

const (
	// cacheBytes bounds the targets that are remembered, each of about targetBytes besides its URLs.
	cacheBytes  = 32 << 20
	targetBytes = 400
	// statusRefused is in no standard. Some large sites answer every robot with it.
	statusRefused = 999
)

// Answer is what became of a URL. Its JSON names are stable.
type Answer struct {
	Outcome model.Outcome `json:"outcome"`
	Status  int           `json:"status,omitzero"`
	Rule    string        `json:"rule,omitzero"`
	Reason  string        `json:"reason,omitzero"`
	// redirectTo and original are the URLs that a redirect and a duplicate stand for.
	redirectTo, original string
}

// Target is where a link leads.
type Target struct {
	To string `json:"to"`
	Answer
	// Final is set on a redirect, to the end of its chain.
	Final *Final `json:"final,omitzero"`
}

// Final is the URL at which a chain of redirects ends.
type Final struct {
	URL string `json:"url"`
	Answer
}

// End returns the target or, if that redirects, the end of its chain.
func (t Target) End() Final {
	if t.Final != nil {
		return *t.Final
	}
	return Final{t.To, t.Answer}
}

// Dead reports whether a visitor would find no page.
func (a Answer) Dead() bool {
	return a.Outcome.Dead() || a.Rule == admit.RedirectChain || a.Outcome == model.Failed && !a.inconclusive()
}

// Alive reports whether the site has answered with a page or a file, even one that weft does not keep or cannot parse.
func (a Answer) Alive() bool {
	return a.Status/100 == 2 && !a.Dead() && a.Outcome != model.Blocked && !a.held()
}

func (a Answer) held() bool { return a.Rule == model.RuleHeld }

// inconclusive reports whether a failure leaves open what a visitor would find: the site has sent a page, has turned
// the crawler away, or seems to be in an outage. A failure of robots.txt has its status only in the reason.
func (a Answer) inconclusive() bool {
	turnedAway := []int{http.StatusForbidden, http.StatusTooManyRequests, statusRefused}
	return a.Status/100 == 2 || a.held() || slices.Contains(turnedAway, a.Status) || strings.Contains(a.Reason, "HTTP 429")
}

// targets looks up where links lead.
type targets struct {
	*graph
	// unsettled has the URLs whose last word is not the catalog's: those never asked for, and those with a setback.
	unsettled lsm.Map[Answer]
	cache     *budget.Cache[string, Target]
}

// newTargets knows only the catalog, until addUnsettled is called.
func (g *graph) newTargets() targets {
	return targets{g, lsm.Scratch[Answer](g.DB), budget.NewCache[string, Target](cacheBytes)}
}

// addUnsettled reads the refused links, and then the URLs' records, since a later link may have been taken in.
func (t targets) addUnsettled(ctx context.Context, now time.Time) error {
	source := t.run.ID.Source
	for links, err := range t.store.AllRefused(ctx, source) {
		if err := t.Tolerate(err); err != nil {
			return err
		}
		for _, l := range links {
			t.unsettled.Set(urls.Untracked(l.URL), Answer{Outcome: query.Refused, Rule: l.Rule, Reason: l.Detail})
		}
	}
	defer t.Flush()
	return t.store.EachSeen(ctx, source, func(seen *model.Seen) error {
		switch {
		case !seen.Known(now):
		case seen.Setback.Outcome == model.Failed || seen.Setback.Outcome == model.Blocked:
			t.unsettled.Set(seen.URL, answerOf(seen.Setback))
		case seen.Waiting:
			t.unsettled.Set(seen.URL, Answer{Outcome: model.Pending, Reason: seen.Trouble})
		default:
			t.unsettled.Delete(seen.URL)
		}
		return nil
	})
}

func answerOf(r model.Result) Answer {
	if r.Outcome == model.Failed && r.Rule == model.RuleProbe {
		r.Rule = "" // the setting is not why it failed
	}
	return Answer{Outcome: r.Outcome, Status: r.ContentStatus(), Rule: r.Rule, Reason: r.Reason, redirectTo: r.RedirectTo}
}

// answer returns a URL's latest answer, under the address by which the crawl knows it.
func (t targets) answer(url string) Final {
	e, latest := t.Entry(url), t.unsettled.Get(url)
	answered := e.Result.Outcome != "" && !e.Result.Removed()
	switch plain := urls.Untracked(url); {
	case latest.Outcome == model.Failed || latest.Outcome == model.Blocked:
	case answered && e.Page.Original != "":
		latest = Answer{Outcome: model.Duplicate, Status: e.Result.Status, original: e.Page.Original}
	case answered:
		latest = answerOf(e.Result.Result)
	case latest.Outcome != "":
	case plain != url:
		return t.answer(plain)
	default:
		latest = Answer{Outcome: query.Unseen, Reason: "no crawl has taken this link in"}
	}
	return Final{url, latest}
}

// of returns the target of a link, with its redirects followed.
func (t targets) of(url string) Target {
	if target, cached := t.cache.Get(url); cached {
		return target
	}
	first := t.answer(url)
	target := Target{To: first.URL, Answer: first.Answer}
	if first.Outcome == model.Redirect {
		target.Final = new(t.follow(first))
	}
	t.cache.Put(url, target, targetBytes+len(url)+len(target.End().URL))
	return target
}

// maxRedirects is where browsers give up. Stored chains can be longer than those of one run.
const maxRedirects = 20

func (t targets) follow(at Final) Final {
	var passed []string
	for at.Outcome == model.Redirect {
		if slices.Contains(passed, at.URL) || len(passed) == maxRedirects {
			return Final{at.URL, Answer{Outcome: model.Failed, Rule: model.RuleLoop, Reason: "the redirects do not end"}}
		}
		passed, at = append(passed, at.URL), t.answer(at.redirectTo)
	}
	return at
}
