package frontier

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
)

// Work is what one run has to do at a host.
type Work struct {
	Run model.RunID `json:"run"`
	// Ready is the number of URLs in each ready lane, and RetryAt the earliest time in the retry lane.
	Ready   [RetryLane]int `json:"ready,omitzero"`
	RetryAt time.Time      `json:"retry_at,omitzero"`
	// Guess is the front of the asset lane, if it is set. It waits here to save a batch. It is set only together with
	// URLs that are fetched after it, so a run that has a guess left also has a batch.
	Guess *Entry `json:"guess,omitzero"`
	// Listed is about how many of each band's URLs come from sitemaps and feeds. Backlog is set once the run has met a
	// backlog of the host.
	Listed  [fresh.Bands]int `json:"listed,omitzero"`
	Backlog bool             `json:"backlog,omitzero"`
	// HoldUntil makes the work wait while all of the run's max_pages are reserved.
	HoldUntil time.Time `json:"hold_until,omitzero"`
	// Delay is the source's own setting.
	Delay time.Duration `json:"delay,omitzero"`
	// Pages counts against max_pages_per_host. Draws is the number of URLs taken from the priority bands.
	Pages int `json:"pages,omitzero"`
	Draws int `json:"draws,omitzero"`
	// Listings counts the sitemaps and feeds that were not counted as pages.
	Listings int `json:"listings,omitzero"`
	// Probes is how many of the URLs in the asset lane are probes. Silence counts the probes in a row that got no answer.
	Probes  int `json:"probes,omitzero"`
	Silence int `json:"silence,omitzero"`
	// Pass orders the sources that share the host: the lowest is visited next.
	Pass float64 `json:"pass,omitzero"`
	// Blocks counts the blocked pages that parse has found since the last visit.
	Blocks int `json:"blocks,omitzero"`
	// Fallback is set once the host has blocked the run, whose requests then go through fallback_proxy.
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

// OnlyProbes reports whether nothing but probes is ready.
func (w *Work) OnlyProbes() bool { return w.Probes > 0 && w.Probes == w.ReadyURLs() }

// Visited moves the work back in the order of the sources that share its host. Two more points of priority give a
// source twice as many visits, and no source starves.
func (w *Work) Visited(priority int) { w.Pass += math.Exp2(-float64(priority) / 2) }

// WorkFor returns the run's entry, which replaces that of an earlier run of its source.
func (h *Host) WorkFor(run model.RunID) *Work {
	i := slices.IndexFunc(h.Work, func(w *Work) bool { return w.Run.Source == run.Source })
	if i < 0 {
		h.forgetIdleJobs()
		i, h.Work = len(h.Work), append(h.Work, &Work{})
	}
	w := h.Work[i]
	if w.Run != run {
		*w = Work{Run: run}
	}
	// A source that had nothing to fetch catches up with the next source that has URLs, or with the last if none has.
	// Otherwise its idle time would earn it many visits in a row.
	if w.empty() {
		next := slices.IndexFunc(h.byPass(), func(other *Work) bool { return !other.empty() })
		if next < 0 {
			next = len(h.Work) - 1
		}
		w.Pass = max(w.Pass, h.Work[next].Pass)
	}
	return w
}

// crowded is the number of entries from which a host forgets the jobs that have no URLs there.
const crowded = 16

// forgetIdleJobs bounds the host's record, since every job is a new source.
func (h *Host) forgetIdleJobs() {
	if len(h.Work) >= crowded {
		h.Work = slices.DeleteFunc(h.Work, func(w *Work) bool { return w.empty() && model.IsJob(w.Run.Source) })
	}
}

func (h *Host) byPass() []*Work {
	slices.SortStableFunc(h.Work, func(a, b *Work) int { return cmp.Compare(a.Pass, b.Pass) })
	return h.Work
}

// Drop removes a run's work from the host.
func (h *Host) Drop(w *Work) {
	h.Work = slices.DeleteFunc(h.Work, func(other *Work) bool { return other == w })
}

// SharedDelay is the longest delay among the sources with URLs here.
func (h *Host) SharedDelay() time.Duration {
	var delay time.Duration
	for _, w := range h.Work {
		if !w.empty() {
			delay = max(delay, w.Delay)
		}
	}
	return delay
}
