package cost_test

import (
	"math"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/cost"
)

func TestPrices(t *testing.T) {
	const million = 1e6
	used := cost.Usage{
		Reads: million, Writes: million, Puts: million, Gets: million, Queue: million, FIFO: million, Calls: million,
		GBSeconds: cost.GBSeconds(512, 600_000*time.Second), BucketBytes: 1000 << 30, TableBytes: 10 << 30,
	}
	for what, c := range map[string]struct{ got, want float64 }{
		"requests and time": {used.Dollars(), 0.125 + 0.625 + 5 + 0.4 + 0.4 + 0.5 + 0.2 + 4},
		"time on amd64":     {used.On("amd64").Plus(used.On("arm64"), -1).Dollars(), 5 - 4},
		"storage":           {cost.Total(used.Storage()), 23 + 2.5 + 2},
		"freed storage":     {cost.Total(cost.Usage{TableBytes: -1 << 40}.Storage()), 0},
	} {
		if math.Abs(c.got-c.want) > 0.001 {
			t.Errorf("%s: $%f, want $%f", what, c.got, c.want)
		}
	}
}

func TestEveryEstimateIsAPrice(t *testing.T) {
	for _, hosts := range []int{1, 7, 1e6} {
		for _, delay := range []time.Duration{0, time.Second, 20 * time.Second, 24 * time.Hour} {
			less := 0.0
			for _, each := range []int{1, 2, 11, 100, 1e5} {
				c := cost.Crawl{Pages: each * hosts, Hosts: hosts, Delay: delay, Batch: cost.DefaultBatch(hosts)}
				dollars := c.Estimate().Dollars()
				if !(dollars > less && dollars < 1e-3*float64(c.Pages)) {
					t.Errorf("%+v costs $%g, and fewer pages $%g", c, dollars, less)
				}
				less = dollars
			}
		}
	}
}
