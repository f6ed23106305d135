package model

import (
	"cmp"
	"fmt"
	"slices"
)

// RunResult is the verdict on a run.
type RunResult string

// The results.
const (
	Success RunResult = "success"
	Partial RunResult = "partial"
	Failure RunResult = "failure"
)

// Names of flags.
const (
	FlagOutage   = "outage"   // pages are on hold
	FlagDown     = "down"     // no page could be had
	FlagBlocked  = "blocked"  // a site refuses the crawler
	FlagErrors   = "errors"   // some URLs failed
	FlagLimited  = "limited"  // a site limits the rate, and URLs are lacking for it
	FlagWaiting  = "waiting"  // URLs were left waiting for a retry or a Crawl-delay
	FlagSettings = "settings" // a content rule matches nothing
	FlagEmpty    = "empty"    // the run yielded nothing
	FlagDrop     = "drop"     // it yielded far less than the same pages did before
	FlagExpect   = "expect"   // it yielded less than expect asks
	FlagCost     = "max_cost" // it was stopped for its cost
)

// Flag is something about a run that an operator should know.
type Flag struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
}

// Audit is the verdict on an ended run.
type Audit struct {
	Result RunResult `json:"result"`
	// Flags holds the gravest first.
	Flags []Flag `json:"flags,omitempty"`
	// Rows is the number of the source's current pages, or records, and Change the difference from the run before.
	Rows   int `json:"rows"`
	Change int `json:"change"`
	// Usual is the number of rows that the source had before it lost most of them, while that lasts.
	Usual int `json:"usual,omitzero"`
}

// Has reports whether one of the named flags is raised.
func (a Audit) Has(names ...string) bool {
	return slices.ContainsFunc(a.Flags, func(f Flag) bool { return slices.Contains(names, f.Name) })
}

// Inherits reports whether the run takes on the verdict of the one before. One with nothing to
// fetch, or only a few 410s, says nothing new about its source.
func (r *Run) Inherits() bool {
	return r.ID.Number > 1 && (r.Kind == Recheck || (r.Counts.Claimed == 0 && r.Kind != Reparse))
}

// notable is the fewest rows of which half is far less. Below it, one or two make it so.
const notable = 4

// flag raises a flag if when is set, and makes the result at least as grave as the given one.
func (a *Audit) flag(when bool, result RunResult, name, format string, args ...any) {
	if when {
		a.Flags = append(a.Flags, Flag{name, fmt.Sprintf(format, args...)})
		if a.Result != Failure {
			a.Result = result
		}
	}
}

// Judge returns the verdict on a run that has its counts and its census. before is the last run's verdict.
func (r *Run) Judge(before Audit) Audit {
	a := Audit{Result: Success, Rows: r.SourceStats.Rows, Change: r.SourceStats.Rows - before.Rows}
	if usual := max(before.Rows, before.Usual) - r.Counts.Withdrawn; !r.AcceptLosses && usual >= notable && 2*a.Rows < usual {
		a.Usual = usual
	}
	if r.Inherits() {
		a.inherit(before)
	} else {
		r.judgeWork(&a)
	}
	a.flagStanding(r.SourceStats.Totals)
	return a
}

// Recount gives an ended run the totals that a purge or a repair has left. Those rows went on
// purpose, so they are no drop. The next run counts all URLs.
func (r *Run) Recount(totals Totals) {
	before := r.Audit
	r.SourceStats = cmp.Or(r.SourceStats, &SourceStats{})
	r.SourceStats.Totals, r.SourceStats.Fresh, r.SourceStats.Listed = totals, nil, false
	r.Audit = Audit{Result: Success, Rows: totals.Rows, Change: before.Change + totals.Rows - before.Rows}
	if usual := before.Usual + totals.Rows - before.Rows; usual >= notable && 2*totals.Rows < usual {
		r.Audit.Usual = usual
	}
	r.Audit.inherit(before)
	r.Audit.flagStanding(totals)
}

// inherit takes on the flags of another verdict, but for those that flagStanding has raised.
func (a *Audit) inherit(from Audit) {
	for _, f := range from.Flags {
		standing := f.Name == FlagOutage || (f.Name == FlagDrop && from.Usual > 0)
		a.flag(!standing, from.Result, f.Name, "%s", f.Detail)
	}
}

// flagStanding raises the flags that last from run to run, until the pages are back or their loss is accepted.
func (a *Audit) flagStanding(t Totals) {
	a.flag(a.Usual > 0 && !a.Has(FlagDrop, FlagEmpty), Partial, FlagDrop, "%s, down from %d", Plural(a.Rows, "row"), a.Usual)
	if t.Held > 0 {
		rest := a.Flags
		a.Flags = nil
		a.flag(true, Partial, FlagOutage, "%s; the stored content of %s stays current", t.Outage, Plural(t.Held, "page"))
		a.Flags = append(a.Flags, rest...)
	}
}

// judgeWork raises the flags that are about what the run itself fetched.
func (r *Run) judgeWork(a *Audit) {
	c, stats, flag := r.Counts, r.SourceStats, a.flag
	good := c.Outcomes[OK] + c.Outcomes[Duplicate]
	failed, blocked, waiting := c.Outcomes[Failed], c.Outcomes[Blocked], c.Retrying+c.Left[HostDown]
	grave := Partial
	if good == 0 {
		grave = Failure
	}
	cause := func(outcomes ...Outcome) string {
		if i := slices.IndexFunc(stats.Problems, func(p Problem) bool { return slices.Contains(outcomes, p.Outcome) }); i >= 0 {
			return ", as " + stats.Problems[i].URL + ": " + stats.Problems[i].Reason
		}
		return ""
	}
	limited := c.Limited > 0 && failed+waiting > 0
	flag(blocked > 0, grave, FlagBlocked, "%s blocked%s", Plural(blocked, "URL"), cause(Blocked))
	flag(limited, grave, FlagLimited, "rate-limited %s, with %s lacking%s", Plural(c.Limited, "time"), Plural(failed+c.Claimed-c.Settled(), "URL"), cause(Failed, Pending))
	down := !limited && good == 0 && failed+waiting > 0
	flag(down, grave, FlagDown, "no page could be fetched%s", cause(Failed, Pending))
	flag(!limited && !down && failed > 0, Partial, FlagErrors, "%s failed%s", Plural(failed, "URL"), cause(Failed))
	flag(!limited && !down && (waiting > 0 || r.Ending == OutOfTime), Partial, FlagWaiting, "%s left waiting%s", Plural(c.Claimed-c.Settled(), "URL"), cause(Pending))
	explained := len(a.Flags) > 0

	for _, rule := range []string{"select", "each"} {
		// A recrawl may parse only a front page, in which the rule was never meant to match.
		warning := rule + "_matched_nothing"
		n := stats.Unmatched[warning]
		stopped := c.Unmatched > 0 && c.Warnings[warning] >= c.Parsed
		flag(n > 0 && (n >= stats.Ruled || stopped), Partial, FlagSettings, "content.%s matched nothing in %s", rule, Plural(n, "page"))
	}
	whole := r.Ending == Complete
	empty := (stats.Rows == 0 && whole && !explained) || (c.Yield.Rows == 0 && c.Was.Rows > 0)
	flag(empty, Failure, FlagEmpty, "the run yielded no rows, from %s", Plural(c.Pages, "page"))
	bare := !empty && c.Yield.Links == 0 && c.Was.Links > 0
	flag(bare, Partial, FlagEmpty, "the seeds have no links, and had %d", c.Was.Links)
	fewer := !empty && !r.AcceptLosses && c.Was.Rows >= notable && 2*c.Yield.Rows < c.Was.Rows
	flag(fewer, Partial, FlagDrop, "pages that gave %s now give %d", Plural(c.Was.Rows, "row"), c.Yield.Rows)
	flag(!empty && !bare && c.Was.Links >= 2*notable && 4*c.Yield.Links < c.Was.Links, Partial, FlagDrop, "the seeds have %s, and had %d", Plural(c.Yield.Links, "link"), c.Was.Links)
	want := r.Settings.Expect.MinRows
	flag(stats.Rows < want && (whole || r.Ending == Full), Partial, FlagExpect, "%s, and expect.min_rows is %d", Plural(stats.Rows, "row"), want)
	flag(r.Ending == TooCostly, Partial, FlagCost, "stopped at max_cost, $%.2f", r.Settings.MaxCost)
}
