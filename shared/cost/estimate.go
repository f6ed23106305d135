package cost

import (
	"math"
	"time"
)

// Crawl describes a first crawl whose usage is to be estimated. It has at least one page for each host.
type Crawl struct {
	Pages, Hosts int
	Delay        time.Duration
	// Batch is how many tickets a fetch function gets at once, from 1 to 10.
	Batch float64
}

// The estimate assumes the stack's tuning, and sites like those of the metered simulation.
const (
	visitSeconds, waitSeconds = 60, 20
	visitURLs                 = 256
	responseSeconds           = 0.2
	linksPerPage              = 10
	fetchGB                   = 0.25
	// defaultConcurrency is the stack's fetchConcurrency.
	defaultConcurrency = 2
)

// DefaultBatch is how many tickets a fetch function of a default stack gets in a crawl of so many hosts.
func DefaultBatch(hosts int) float64 { return min(max(float64(hosts)/defaultConcurrency, 1), 10) }

// Estimate returns the usage of the crawl, with pages of 40 KB spread evenly over the hosts. Its
// rates are fitted to the metered simulation, where a test holds it within a fifth of the bill.
func (c Crawl) Estimate() Usage {
	if c.Pages == 0 {
		return Usage{}
	}
	pages, hosts := float64(c.Pages), float64(c.Hosts)
	gap, each := c.Delay.Seconds()+responseSeconds, pages/hosts
	// Each of a host's first visits finds only one more level of links.
	// Its robots.txt and the look for its sitemap are two more requests.
	perVisit, levels := min(visitSeconds/gap, visitURLs), math.Log(each)/math.Log(linksPerPage)
	visits := hosts * (1 + min(math.Ceil(levels), 1.5) + max(each-linksPerPage-1, 0)/perVisit)
	if c.Delay > waitSeconds*time.Second {
		// The host is parked between its requests, and no function waits for it.
		visits, gap = pages+2*hosts, responseSeconds
	}
	visits = min(visits, pages+2*hosts)
	segments := visits / c.Batch
	// A function lasts as long as the longest of its visits.
	waiting := ((pages+hosts)*gap + hosts*responseSeconds) / c.Batch * (1 + 0.025*(c.Batch-1))

	return Usage{GBSeconds: waiting * fetchGB}.
		Plus(Usage{Writes: 3.1, Reads: 2.25, GBSeconds: 0.011, BucketBytes: 13_300, TableBytes: 1350}, pages).
		Plus(Usage{Writes: 7.5, Reads: 12, BucketBytes: 2200, TableBytes: 2200}, hosts).
		Plus(Usage{Writes: 10, Reads: 7}, visits).
		Plus(Usage{
			Writes: 22, Reads: 13, Puts: 4, Gets: 4, Queue: 9, FIFO: 3, Events: 1, Calls: 4, GBSeconds: 0.8,
			BucketBytes: 3400,
		}, segments)
}
