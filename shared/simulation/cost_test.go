package simulation

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
)

var pageBytes = flag.Int("page-bytes", 40_000, "the size of TestCost's pages with -full; 0 is quick")

// costCase is a kind of crawl whose cost is metered.
type costCase struct {
	name string
	// Hosts have from least to most pages. Without -full there are only fewHosts.
	hosts, fewHosts, least, most int
	// target is in dollars for a million pages.
	target float64
}

// TestCost meters whole crawls on the default stack. Deep and shallow hosts are more than fetch can take at once, so
// their tickets wait for minutes, as in a large crawl. Without -full the pages are tiny.
func TestCost(t *testing.T) {
	cases := []costCase{
		{"one", 1, 1, 500, 500, 11},
		{"five", 5, 5, 500, 500, 7},
		{"twenty", 20, 0, 500, 500, 5},
		{"deep", 90, 30, 100, 200, 4},
		{"shallow", 1800, 400, 3, 3, 14},
	}
	results := make([]string, len(cases))
	if *full {
		t.Cleanup(func() {
			fmt.Printf("{%s}\n", strings.Join(slices.DeleteFunc(results, func(s string) bool { return s == "" }), ", "))
		})
	}
	for i, c := range cases {
		if c.hosts = sized(c.fewHosts, c.hosts); c.hosts == 0 {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			simulate(t, 1, faults{}, newWeb(), func(w *world) {
				b := c.crawl(w)
				results[i] = fmt.Sprintf("%q: %.2f", c.name, b.used.Dollars())
				w.t.Log(b)
				b.check(w.t)
			})
		})
	}
}

// bill is a crawl's usage, scaled to a million pages.
type bill struct {
	costCase
	account *account
	run     *model.Run
	pages   int
	// booked is the part of used that the run has recorded. sweep is no part of it.
	used, booked, sweep, estimate cost.Usage
}

func (c costCase) crawl(w *world) bill {
	sizes, pages := make([]int, c.hosts), 0
	for i := range sizes {
		sizes[i] = c.least + i*37%(c.most-c.least+1)
		pages += sizes[i]
	}
	a := w.deploy(defaultStack(), newWideWeb(sizes, sized(0, *pageBytes)))
	run := a.awaitEnd()
	a.close()
	if got := run.Counts.Outcomes[model.OK]; got != pages {
		w.fatalf("%d of %d pages are ok: %v", got, pages, run.Counts.Outcomes)
	}
	unbooked, sweep := a.unbooked()
	estimate := cost.Crawl{Pages: pages, Hosts: c.hosts, Delay: time.Second, Batch: cost.DefaultBatch(c.hosts)}.Estimate()
	million := func(u cost.Usage) cost.Usage { return cost.Usage{}.Plus(u, 1e6/float64(pages)) }
	return bill{
		costCase: c, account: a, run: run, pages: pages, used: million(run.Counts.Usage.Plus(unbooked, 1)),
		booked: million(run.Counts.Usage), sweep: million(sweep), estimate: million(estimate),
	}
}

func (b bill) check(t *testing.T) {
	if b.used.Dollars() > b.target {
		t.Errorf("a million pages cost $%.2f, and the target is $%.0f", b.used.Dollars(), b.target)
	}
	if b.account.throttled > 0 {
		t.Errorf("%d invocations were throttled", b.account.throttled)
	}
	within := func(what string, got, want float64) {
		if got < 0.8*want || got > 1.2*want {
			t.Errorf("%s is $%.2f for a million pages, and the meter says $%.2f", what, got, want)
		}
	}
	within("the estimate", b.estimate.Dollars(), b.used.Dollars())
	within("what the run booked", b.booked.Dollars(), b.used.Dollars())
	if *full && *pageBytes > 0 {
		within("the estimate of storage", cost.Total(b.estimate.Storage()), cost.Total(b.used.Storage()))
	}
}

func (b bill) String() string {
	var s strings.Builder
	a := b.account
	fmt.Fprintf(&s, "%d pages on %d hosts in %v; %d batches of %.1f tickets; at most %d functions; ",
		b.pages, b.hosts, b.run.Ended.Sub(b.run.Started).Round(time.Second),
		a.batches, float64(a.tickets)/float64(a.batches), a.mostBusy)
	fmt.Fprintf(&s, "%d of %d commits met a conflict\nFor a million pages, of which the run booked %.0f%%:\n",
		a.conflicts, a.commits, 100*b.booked.Dollars()/b.used.Dollars())
	table := func(metered, estimated []cost.Line, total string) {
		for i, l := range metered {
			fmt.Fprintf(&s, "%-24s %12.1f  $%6.2f  (estimated %.1f)\n", l.Item, l.Amount, l.Dollars, estimated[i].Amount)
		}
		fmt.Fprintf(&s, "%-37s  $%6.2f  (estimated $%.2f)\n", total, cost.Total(metered), cost.Total(estimated))
	}
	table(b.used.Lines(), b.estimate.Lines(), "total")
	table(b.used.Storage(), b.estimate.Storage(), "storage, a month")
	fmt.Fprintf(&s, "%-37s  $%6.2f\n", "the sweep, which is idle cost", b.sweep.Dollars())

	s.WriteString("Write units for a page, by kind of item:\n")
	rest := b.used.Writes / 1e6
	for _, kind := range slices.Sorted(maps.Keys(a.written)) {
		sum, parts := 0.0, []string{}
		for _, role := range slices.Sorted(maps.Keys(a.written[kind])) {
			if units := a.written[kind][role] / float64(b.pages); role != model.Schedule {
				sum, parts = sum+units, append(parts, fmt.Sprintf("%s %.3f", role, units))
			}
		}
		if sum > 0 {
			fmt.Fprintf(&s, "%-24s %12.3f  %s\n", kind, sum, strings.Join(parts, ", "))
		}
		rest -= sum
	}
	fmt.Fprintf(&s, "%-24s %12.3f  the due index, and items that shrank", "the rest", rest)
	return s.String()
}
