package simulation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// skewedSizes has one giant host, and a Pareto tail from the given least size for the others.
func skewedSizes(hosts, least, giant int) []int {
	rng, sizes := rand.New(rand.NewPCG(1, 1)), []int{giant}
	for range hosts - 1 {
		sizes = append(sizes, min(int(float64(least)/math.Pow(1-rng.Float64(), 1/1.2)), giant/4))
	}
	return sizes
}

// loadCase is a crawl whose rate is measured after a warm-up, and which is then left unfinished.
type loadCase struct {
	name string
	deployment
	hosts  int
	warmUp time.Duration
	// target is in pages a second.
	target float64
}

// The window is a whole number of visits, which begin together and so end together.
const window = 2 * 61 * time.Second

// tableQuota is the write units that an account allows a table by default.
const tableQuota = 40_000

func largeStack(tableWrites float64) deployment {
	d := defaultStack()
	d.concurrency, d.hostGroups, d.tableWrites = 1000, 4, tableWrites
	for i := range d.functions {
		d.functions[i].Concurrency = 128
	}
	return d
}

// TestScale runs the stages under AWS's limits. Its pages are tiny, and parseLinks reads them.
func TestScale(t *testing.T) {
	cases := []loadCase{{"two functions", defaultStack(), 60, 150 * time.Second, 14}}
	if *full {
		cases = []loadCase{
			{"new tables", largeStack(newTableWrites), 1500, 250 * time.Second, 800},
			{"warm tables", largeStack(tableQuota), 1500, 100 * time.Second, 800},
		}
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			simulate(t, 1, faults{}, newWeb(), func(w *world) {
				if rate := c.measure(w); rate < c.target {
					t.Errorf("%.0f pages/s, and the target is %.0f", rate, c.target)
				}
			})
		})
	}
	t.Run("host groups change", testRegrouping)
}

// measure returns the pages a second that pass the last stage, and logs the load on each of AWS's limits.
func (c loadCase) measure(w *world) float64 {
	sites := newWideWeb(skewedSizes(c.hosts, 200, 100_000), 0)
	sites.ahead = 60
	a := w.deploy(c.deployment, sites)
	time.Sleep(c.warmUp)
	a.takeLoads()
	settled, served := a.settled.Load(), a.web.served()
	time.Sleep(window)
	rate := float64(a.settled.Load()-settled) / window.Seconds()
	fetched := float64(a.web.served()-served) / window.Seconds()
	loads := a.takeLoads()
	a.close()

	var b strings.Builder
	fmt.Fprintf(&b, "%d hosts, hostGroups %d, fetchConcurrency %d, %.0f write units a table\n",
		c.hosts, c.hostGroups, c.function(model.Fetch).Concurrency, c.tableWrites)
	fmt.Fprintf(&b, "%.0f pages/s through all stages, %.0f fetched; at most %d functions; ", rate, fetched, a.mostBusy)
	fmt.Fprintf(&b, "%d of %d commits met a conflict; %d invocations failed\n", a.conflicts, a.commits, a.failures.Load())
	fmt.Fprintf(&b, "%-32s %8s %7s %9s  %s\n", "limit", "a second", "of", "throttled", "met at pages/s (extrapolated)")
	for _, s := range loads[:min(len(loads), 10)] {
		perSecond := s.used / window.Seconds()
		fmt.Fprintf(&b, "%-32s %8.0f %7.0f %9d  %.0f\n",
			s.kind, perSecond, s.perSecond, s.throttled, fetched*s.perSecond/perSecond)
	}
	w.t.Log(b.String())
	return min(rate, fetched)
}

// testRegrouping takes queues away with their tickets, and adds others, while hosts are being visited.
// A host can then have tickets in two queues, so only its lease keeps its visits apart.
func testRegrouping(t *testing.T) {
	sizes, pages := skewedSizes(100, 8, 400), 0
	for _, size := range sizes {
		pages += size
	}
	simulate(t, 1, faults{}, newWeb(), func(w *world) {
		d := defaultStack()
		d.concurrency, d.hostGroups = 1000, 4
		a := w.deploy(d, newWideWeb(sizes, 0))
		for _, groups := range []int{1, 3, 2, 4} {
			time.Sleep(20 * time.Second)
			a.regroup(groups)
		}
		before := a.web.served()
		run := a.awaitEnd()
		a.close()
		if before == pages || a.dropped == 0 {
			w.fatalf("the changes met no work: %d of %d pages were done, and %d hosts lost their tickets",
				before, pages, a.dropped)
		}
		ok := run.Counts.Outcomes[model.OK]
		if ok != pages || a.web.served() != pages || run.Ending != model.Complete {
			w.fatalf("of %d pages, %d were fetched and %d are ok; the run ended as %s",
				pages, a.web.served(), ok, run.Ending)
		}
	})
}
