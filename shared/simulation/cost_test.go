package simulation

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
)

// costCase is a kind of crawl whose cost is metered.
type costCase struct {
	name string
	// Hosts have from least to most pages.
	hosts, least, most int
	batchSize          int
	// target is in dollars for a million pages. ceiling is the most that a page may use, without -full.
	target  float64
	ceiling cost.Usage
}

// TestCost meters whole crawls. With full batches there are more tickets than two fetch functions can take, so they
// wait for minutes, as in a large crawl. Without -full the pages are tiny.
func TestCost(t *testing.T) {
	perMillion := map[string]float64{}
	for _, c := range []costCase{
		{"deep", 30, 100, 200, 10, 8, cost.Usage{
			Writes: 5.8, Reads: 2.8, Puts: 0.022, Gets: 0.021, Queue: 0.047, FIFO: 0.1, Calls: 0.023, GBSeconds: 0.18,
		}},
		{"shallow", 600, 3, 3, 10, 20, cost.Usage{
			Writes: 21, Reads: 10.8, Puts: 0.29, Gets: 0.29, Queue: 0.65, FIFO: 1.7, Calls: 0.29, GBSeconds: 0.24,
		}},
		{"deep, thin", 3, 100, 200, 1, 0, cost.Usage{
			Writes: 6.8, Reads: 3.4, Puts: 0.18, Gets: 0.17, Queue: 0.38, FIFO: 0.13, Calls: 0.19, GBSeconds: 1.3,
		}},
		{"shallow, thin", 20, 3, 3, 1, 0, cost.Usage{
			Writes: 35, Reads: 19.2, Puts: 2.8, Gets: 2.8, Queue: 6.4, FIFO: 1.9, Calls: 2.9, GBSeconds: 2.1,
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			pageBytes := 0
			if *full {
				pageBytes = 40_000
			}
			// Batches are thin only while no tickets wait, so those crawls stay small.
			if *full && c.batchSize > 1 {
				c.hosts *= 3
			}
			perPage := c.meter(t, pageBytes)
			perMillion[c.name] = 1e6 * perPage.Dollars()
			if c.target > 0 && perMillion[c.name] > c.target {
				t.Errorf("a million pages cost $%.2f, and the target is $%.0f", perMillion[c.name], c.target)
			}
			for i, most := range c.ceiling.Lines() {
				if got := perPage.Lines()[i].Amount; got > most.Amount && !*full {
					t.Errorf("%s: %.4f a page, over the ceiling of %.4f", most.Item, got, most.Amount)
				}
			}
		})
	}
	if *full {
		fmt.Printf("{\"deep\": %.2f, \"shallow\": %.2f}\n", perMillion["deep"], perMillion["shallow"])
	}
}

// meter crawls, checks the estimate against the cost meter, and returns the usage for one page.
func (c costCase) meter(t *testing.T, pageBytes int) (perPage cost.Usage) {
	sizes, pages := make([]int, c.hosts), 0
	for i := range sizes {
		sizes[i] = c.least + i*37%(c.most-c.least+1)
		pages += sizes[i]
	}
	simulate(t, 1, faults{}, newWeb(), func(w *world) {
		a := w.deploy(deployment{1, 2, c.batchSize, newTableWrites}, newWideWeb(sizes, pageBytes))
		run := a.awaitEnd()
		used := run.Counts.Usage.Plus(a.close(), 1)
		if got := run.Counts.Outcomes[model.OK]; got != pages {
			w.fatalf("%d of %d pages are ok: %v", got, pages, run.Counts.Outcomes)
		}
		perPage = cost.Usage{}.Plus(used, 1/float64(pages))
		estimate := cost.Crawl{Pages: pages, Hosts: c.hosts, Delay: time.Second, Batch: float64(c.batchSize)}.Estimate()

		var b strings.Builder
		million, guess := cost.Usage{}.Plus(perPage, 1e6), cost.Usage{}.Plus(estimate, 1e6/float64(pages))
		fmt.Fprintf(&b, "%d pages on %d hosts in %v, %d batches of %.1f tickets; ",
			pages, c.hosts, run.Ended.Sub(run.Started).Round(time.Second),
			a.batches, float64(a.tickets)/float64(a.batches))
		fmt.Fprintf(&b, "the run booked %.0f%%. For a million pages:\n", 100*run.Counts.Usage.Dollars()/used.Dollars())
		row := func(metered, estimated []cost.Line, total string) {
			for i, l := range metered {
				fmt.Fprintf(&b, "%-24s %12.1f  $%6.2f  (estimated %.1f)\n",
					l.Item, l.Amount, l.Dollars, estimated[i].Amount)
			}
			fmt.Fprintf(&b, "%-37s  $%6.2f  (estimated $%.2f)\n", total, cost.Total(metered), cost.Total(estimated))
		}
		row(million.Lines(), guess.Lines(), "total")
		row(million.Storage(), guess.Storage(), "storage, a month")
		t.Log(b.String())

		within := func(what string, got, want float64) {
			if got < 0.8*want || got > 1.2*want {
				t.Errorf("%s is $%.2f for a million pages, and the meter says $%.2f", what, got, want)
			}
		}
		within("the estimate", guess.Dollars(), million.Dollars())
		within("what the run booked", 1e6*run.Counts.Usage.Dollars()/float64(pages), million.Dollars())
		if *full {
			within("the estimate of storage", cost.Total(guess.Storage()), cost.Total(million.Storage()))
		}
	})
	return perPage
}
