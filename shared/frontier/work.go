package frontier

import (
	"math"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// Work is what one run has to do at a host.
type Work struct {
	Run model.RunID `json:"run"`
	// Ready is the number of URLs in each ready lane, and RetryAt the earliest time in the retry lane.
	Ready   [RetryLane]int `json:"ready,omitzero"`
	RetryAt time.Time      `json:"retry_at,omitzero"`
	// HoldUntil makes the work wait while the run has no pages to give it.
	HoldUntil time.Time `json:"hold_until,omitzero"`
	// Delay is the source's own setting.
	Delay time.Duration `json:"delay,omitzero"`
	// Pages counts against max_pages_per_host, and Draws is how many URLs the bands have given.
	Pages int `json:"pages,omitzero"`
	Draws int `json:"draws,omitzero"`
	// Listings counts the sitemaps and feeds that were not counted as pages.
	Listings int `json:"listings,omitzero"`
	// Pass orders the sources that share the host: the lowest is visited next.
	Pass float64 `json:"pass,omitzero"`
	// Blocks counts the blocked pages that parse has found since the last visit.
	Blocks int `json:"blocks,omitzero"`
	// Fallback is set once the host has blocked the run, which now asks through fallback_proxy.
	Fallback bool `json:"fallback,omitzero"`
	// Closed is HostDown once visits only discard the batches, leaving their URLs pending.
	Closed string `json:"closed,omitzero"`
}

// ReadyURLs is the number of URLs in all ready lanes.
func (w *Work) ReadyURLs() int {
	total := 0
	for _, n := range w.Ready {
		total += n
	}
	return total
}

func (w *Work) empty() bool { return w.ReadyURLs() == 0 && w.RetryAt.IsZero() }

// Visited moves the work back among the sources that share its host. Two more points of priority
// give a source twice as many visits, and none goes without.
func (w *Work) Visited(priority int) { w.Pass += math.Exp2(-float64(priority) / 2) }
