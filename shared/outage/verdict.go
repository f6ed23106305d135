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

// MaxHold is how long a page stays on hold before its loss is accepted as real.
const MaxHold = 3 * 24 * time.Hour

// Of a host's good pages that a run fetched, an outage takes at least manyLosses and at least half, or else at least
// fewLosses and all.
const (
	manyLosses = 10
	fewLosses  = 3
)

// Witnesses returns how many of a host's other pages a run must look at, beside some that it expects to be deleted, so
// that those alone do not pass for an outage. alone says that the run may look at no other page.
func Witnesses(suspects int, alone bool) int {
	switch {
	case suspects >= manyLosses:
		return suspects + 1
	case suspects >= fewLosses && alone:
		return 1
	}
	return 0
}

// Report is what one segment found when it fetched one host's good pages: those that have stored content.
type Report struct {
	model.Versioned
	// Looked is the number that gave a definite result. Returned counts those that were on hold and no longer give
	// the same loss.
	Looked   int          `json:"looked,omitzero"`
	Returned int          `json:"returned,omitzero"`
	Losses   []model.Loss `json:"losses,omitempty"`
}

// Verdict says whether a host's losses in a run are an outage.
type Verdict struct {
	model.Versioned
	// Cause is empty if they are not.
	Cause string `json:"cause,omitzero"`
	// Groups holds the commonest redirect target and the commonest new text, each if fewLosses pages share it.
	Groups map[model.LossKind]string `json:"groups,omitempty"`
	// DieYoung is set if the host usually deletes its pages soon after publishing them, so that 404s are normal.
	DieYoung bool `json:"die_young,omitzero"`
}

// NewVerdict judges a host from the sum of a run's reports on it.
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
		v.Cause = fmt.Sprintf("%d of %s looked at on %s %s",
			kinds[kind], model.Plural(r.Looked, "good page"), host, describe(kind, v.Groups[kind]))
	}
	return v
}

// largestGroups returns Verdict.Groups. Pages that had the same text count as one, because one edit changes them all.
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

// explains reports whether a loss counts towards the host's outage. A redirect or a new text that the page does not
// share with others is a move or an edit.
func (v Verdict) explains(loss model.Loss) bool {
	switch loss.Kind {
	case model.LossMissing:
		return !v.DieYoung
	case model.LossRedirect, model.LossText:
		return loss.Again || v.Groups[loss.Kind] == loss.Group
	}
	return true
}

// Apply applies the verdict to a page that was set aside. In an outage the page fails and goes on hold, for up to
// MaxHold. Outside one, a page that asks to sign in is blocked. Any other page keeps its result.
func (v Verdict) Apply(page *model.Page) {
	loss, result := page.Outage.Loss, &page.Result
	since := cmp.Or(loss.Since, result.FetchedAt)
	switch inOutage := v.Cause != "" && v.explains(loss); {
	case inOutage && result.FetchedAt.Sub(since) >= MaxHold:
		return
	case inOutage:
		result.Outcome, result.Rule, result.Reason = model.Failed, model.RuleHeld, "held back, as "+v.Cause
		page.Outage.Hold = model.Hold{Since: since, Group: loss.Group, Cause: v.Cause}
	case loss.Kind == model.LossSignIn:
		result.Outcome, result.Rule, result.Reason = model.Blocked, model.RuleSignIn, "the page now asks to sign in"
	default:
		return
	}
	result.RedirectTo, page.Links = "", nil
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
