package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/backend"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
)

// summary is what a crawl got, what it left out and why.
type summary struct {
	Source  string     `json:"source"`
	Run     int        `json:"run"`
	Kind    model.Kind `json:"kind"`
	Started time.Time  `json:"started"`
	Ended   time.Time  `json:"ended,omitzero"`
	// Ending is empty while the run is open.
	Ending   model.Ending          `json:"ending,omitzero"`
	Pages    int                   `json:"pages"`
	Pending  int                   `json:"pending"`
	Outcomes map[model.Outcome]int `json:"outcomes,omitempty"`
	Skipped  map[string]int        `json:"skipped,omitempty"`
	Refused  map[string]int        `json:"refused,omitempty"`
	Warnings map[string]int        `json:"warnings,omitempty"`
	New      int                   `json:"new"`
	Changed  int                   `json:"changed"`
	Gone     int                   `json:"gone"`
	// Outdated is the number of the source's pages that an earlier release extracted.
	Outdated int         `json:"outdated,omitzero"`
	Audit    model.Audit `json:"audit,omitzero"`
	Notes    []string    `json:"notes,omitempty"`

	counts             model.Counts
	settings           config.Settings
	incomplete, outage bool
}

func newSummary(l model.Ledger) summary {
	run, c := l.Run, l.Counts()
	s := summary{
		Source: run.ID.Source, Run: run.ID.Number, Started: run.Started, Ended: run.Ended,
		Pages: c.Pages, Pending: c.Claimed - c.Settled(), Outcomes: c.Outcomes, Skipped: c.Skipped, Refused: c.Refused,
		Kind: run.Kind, Warnings: c.Warnings, New: c.New, Changed: c.Changed, Gone: c.Died, Audit: run.Audit,
		Notes: run.Notes, counts: c, settings: run.Settings,
		Outdated:   run.Outdated(extract.Version),
		incomplete: backend.Incomplete(l), outage: backend.InOutage(run),
	}
	if !run.Open() {
		s.Ending = run.Ending
	}
	return s
}

// idle reports whether the run found nothing to fetch.
func (s summary) idle() bool {
	return s.Kind == model.Crawl && s.Run > 1 && s.Ending != "" && s.Pages == 0 && s.Pending == 0 && !s.incomplete
}

func (s summary) print(out io.Writer, w *target) {
	id := model.RunID{Source: s.Source, Number: s.Run}
	switch {
	case s.Ending == "" && w.location().Remote():
		fmt.Fprintf(out, "No longer following %s, which goes on in the stack. So far:\n", id)
	case s.Ending == "":
		fmt.Fprintf(out, "Interrupted %s. So far:\n", id)
	case s.Kind == model.Reparse:
		fmt.Fprintf(out, "Finished %s: parsed %s again.\n", id, count(s.counts.Settled(), "stored page"))
	case s.idle():
		fmt.Fprintf(out, "Nothing to do: source %s has no URL left to fetch.\n", s.Source)
	default:
		fmt.Fprintf(out, "Finished %s: %s in %s.\n", id, count(s.Pages, "page"), s.Ended.Sub(s.Started).Round(100*time.Millisecond))
	}
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(out, "  %-13s %s\n", label, text)
		}
	}
	outcomes, skipped := maps.Clone(s.Outcomes), maps.Clone(s.Skipped)
	delete(outcomes, model.Skipped)
	delete(skipped, model.RuleListing)
	delete(skipped, model.RuleAsset)
	line("got", tallies(outcomes))
	if n := s.Skipped[model.RuleListing]; n > 0 {
		line("sitemaps", comma(n)+", feeds included")
	}
	if n := s.Skipped[model.RuleAsset]; n > 0 {
		line("assets", comma(n))
	}
	recrawl := s.Kind == model.Recrawl || s.Kind == model.RecrawlAll
	if recrawl {
		line("changes", fmt.Sprintf("%s new, %s changed, %s gone", comma(s.New), comma(s.Changed), comma(s.Gone)))
	}
	line("warnings", tallies(s.Warnings))
	line("skipped", tallies(skipped))
	line("links refused", tallies(s.Refused))
	if s.Pending > 0 {
		line("pending", count(s.Pending, "URL"))
	}
	for _, flag := range s.Audit.Flags {
		if !s.idle() {
			line(flag.Name, printable(flag.Detail))
		}
	}
	s.printHints(out)

	fmt.Fprintln(out, "Next:")
	if s.Ending == "" {
		fmt.Fprintln(out, "  the same command again, to resume")
	}
	if s.idle() {
		fmt.Fprintf(out, "  %s    # fetch again what is stale\n", w.next("recrawl"))
	}
	if recrawl && s.New+s.Changed+s.Gone > 0 {
		fmt.Fprintf(out, "  %s\n", w.next("changes"))
	}
	if s.Outdated > 0 && s.Kind != model.Reparse {
		fmt.Fprintf(out, "  %s    # update the %s that an earlier release extracted\n",
			w.next("reparse"), count(s.Outdated, "stored page"))
	}
	if s.settings.Content.Each != "" {
		fmt.Fprintf(out, "  %s > records.jsonl\n", w.next("export --records"))
	}
	fmt.Fprintf(out, "  %s > pages.jsonl\n", w.next("export"))
	if s.incomplete {
		fmt.Fprintf(out, "  %s    # every URL, with its outcome and reason\n", w.next("export --all"))
	}
	if len(s.Refused) > 0 || s.Outcomes[model.OK] < s.counts.Claimed {
		fmt.Fprintf(out, "  %s URL    # what became of one URL\n", w.next("why"))
	}
}

// printHints names each limit that cut the run short, with the way to go on.
func (s summary) printHints(out io.Writer) {
	add := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(out, format+"\n", args...)
		}
	}
	left := s.counts.Left
	add(s.outage, "This looks like an outage, so nothing was removed, and every recrawl asks for those pages again. "+
		"If they really are gone, recrawl with --accept-losses, or wait three days.")
	add(s.Audit.Usual > 0 && !s.outage, "The source stays in trouble until its rows return. If the loss is right, recrawl with --accept-losses.")
	add(s.Ending == model.Full, "The run reached max_pages (%s). Run it again for as many more, or raise --max-pages.", comma(s.settings.MaxPages))
	add(left[model.HostFull] > 0, "max_pages_per_host (%s) left %s pending. Run it again for more, or raise --max-pages-per-host.",
		comma(s.settings.MaxPagesPerHost), count(left[model.HostFull], "URL"))
	add(s.Refused[admit.MaxDepth] > 0, "Links beyond max_depth (%d) were not followed. Raise --max-depth to take them in.", s.settings.MaxDepth)
	add(s.Ending == model.OutOfTime, "A retry or a Crawl-delay is further off than patience (%s). Run it again later, or raise --patience.", s.settings.Patience)
	add(s.Ending == model.Paused, "The source was paused. weft resume lets it go on.")
	add(s.Ending == model.TooCostly, "The run reached max_cost ($%.2f). Run it again for as much more, or raise --max-cost.", s.settings.MaxCost)
	add(s.Ending == model.OutOfQuota, "The source has used its max_requests_per_day (%s). Run it again after midnight, UTC.", comma(s.settings.MaxRequestsPerDay))
	add(s.Ending == model.NewSettings, "The run gave way to one with other settings.")
	add(left[model.HostDown] > 0, "Hosts that kept failing left %s pending. Run it again when they are back.", count(left[model.HostDown], "URL"))
	add(s.Skipped[model.RulePrivate] > 0, "Hosts with private addresses were not asked. If they are yours, add --allow-private.")
	add(s.Pages <= 2 && s.Refused[admit.Scope] > 0 && s.settings.Scope == config.ScopePrefix && s.Ending == model.Complete,
		"The crawl keeps to the seed's folder. --scope host takes in the whole site.")
}

// tallies lists counts with their names, the largest first.
func tallies[K ~string](m map[K]int) string {
	keys := slices.SortedFunc(maps.Keys(m), func(a, b K) int { return cmp.Or(cmp.Compare(m[b], m[a]), cmp.Compare(a, b)) })
	parts := model.Map(keys, func(key K) string { return comma(m[key]) + " " + string(key) })
	return strings.Join(parts, ", ")
}
