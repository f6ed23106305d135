package outage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
)

// MaxHold is how long a page's loss is held back before it is taken for real.
const MaxHold = 3 * 24 * time.Hour

// A host is in an outage if it has lost manyLosses of its good pages and half of those that the run
// looked at, or all that the run looked at, from fewLosses up.
const (
	manyLosses = 10
	fewLosses  = 3
)

// Report is what one segment has found of one host's good pages.
type Report struct {
	model.Versioned
	// Looked is the number that gave a definite answer, and Returned how many of those were on hold and are back.
	Looked   int          `json:"looked,omitzero"`
	Returned int          `json:"returned,omitzero"`
	Losses   []model.Loss `json:"losses,omitempty"`
}

// Verdict says whether a host's losses in a run are an outage.
type Verdict struct {
	model.Versioned
	// Cause is empty if they are not.
	Cause string `json:"cause,omitzero"`
	// Groups holds the redirect target and the text that most pages have turned to, if enough have.
	Groups map[model.LossKind]string `json:"groups,omitempty"`
	// DieYoung is set if 404s are the host's ordinary business.
	DieYoung bool `json:"die_young,omitzero"`
}

// NewVerdict weighs all of a run's reports on a host, added up.
func NewVerdict(host string, r Report, hostStats fresh.HostStats) Verdict {
	v := Verdict{Groups: largestGroups(r.Losses)}
	young := 0
	for _, loss := range r.Losses {
		if loss.Young {
			young++
		}
	}
	v.DieYoung = len(r.Losses) < r.Looked && hostStats.UsuallyDieYoung(young)

	lost, again, kinds := 0, 0, map[model.LossKind]int{}
	for _, loss := range r.Losses {
		if !v.explains(loss) {
			continue
		}
		lost++
		kinds[loss.Kind]++
		if loss.Again {
			again++
		}
	}
	begins := (lost >= manyLosses && 2*lost >= r.Looked) || (lost >= fewLosses && lost == r.Looked)
	goesOn := again > 0 && again >= r.Returned
	if begins || goesOn {
		kind := commonest(kinds)
		v.Cause = fmt.Sprintf("%d of %s looked at on %s %s", kinds[kind], model.Plural(r.Looked, "good page"), host, describe(kind, v.Groups[kind]))
	}
	return v
}

// largestGroups counts pages that had the same text once, since an edit changes all of them alike.
func largestGroups(losses []model.Loss) map[model.LossKind]string {
	sizes := map[model.LossKind]map[string]int{model.LossRedirect: {}, model.LossText: {}}
	counted := map[[2]string]bool{}
	for _, loss := range losses {
		pair := [2]string{loss.Group, loss.Was}
		if loss.Kind == model.LossRedirect || (loss.Kind == model.LossText && !counted[pair]) {
			counted[pair] = true
			sizes[loss.Kind][loss.Group]++
		}
	}
	groups := map[model.LossKind]string{}
	for kind, bySize := range sizes {
		if group := commonest(bySize); bySize[group] >= fewLosses {
			groups[kind] = group
		}
	}
	return groups
}

// commonest returns the key with the highest count, and of equal ones the first.
func commonest[K cmp.Ordered](counts map[K]int) (best K) {
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		if counts[key] > counts[best] {
			best = key
		}
	}
	return best
}

// explains reports whether a loss would be part of the host's outage. A redirect or a new text that
// the page shares with no others is a move or an edit.
func (v Verdict) explains(loss model.Loss) bool {
	switch loss.Kind {
	case model.LossMissing:
		return !v.DieYoung
	case model.LossRedirect, model.LossText:
		return loss.Again || v.Groups[loss.Kind] == loss.Group
	}
	return true
}

// Apply turns a page that was set aside into what the verdict makes of it: its own answer, a block,
// or an answer that is held back.
func (v Verdict) Apply(page *model.Page) {
	loss, a := page.Outage.Loss, &page.Result
	since := cmp.Or(loss.Since, a.FetchedAt)
	switch inOutage := v.Cause != "" && v.explains(loss); {
	case inOutage && a.FetchedAt.Sub(since) >= MaxHold:
		return
	case inOutage:
		a.Outcome, a.Rule, a.Reason = model.Failed, model.RuleHeld, "held back, as "+v.Cause
		page.Outage.Hold = model.Hold{Since: since, Group: loss.Group, Cause: v.Cause}
	case loss.Kind == model.LossSignIn:
		a.Outcome, a.Rule, a.Reason = model.Blocked, model.RuleSignIn, "the page now asks to sign in"
	default:
		return
	}
	a.RedirectTo, page.Links = "", nil
}
