package frontier

import (
	"fmt"
	"math"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
)

// Lane is one of the queues in which a host's URLs wait. The first lanes are the priority bands.
type Lane int

// The lanes after the bands.
const (
	// AssetLane does not count against max_pages, so that the last pages of a full run get their assets too.
	// Guesses and probes wait here as well.
	AssetLane Lane = fresh.Bands + iota
	// RetryLane holds URLs until their retry is due. The lanes before it are the ready lanes.
	RetryLane
)

// Limits of one batch. With its host and its segment, the records of a batch's URLs fill one transaction.
const (
	MaxBatchURLs  = 97
	MaxBatchBytes = 64 << 10
)

// Entry is a URL that waits in a batch.
type Entry struct {
	model.Link
	model.Validators
	// Dead is set if the last response was a 404 or a 410.
	Dead bool `json:"dead,omitzero"`
	// Answered is set on a URL with a Doubt if an earlier run has fetched it. No trap refuses it.
	Answered bool `json:"answered,omitzero"`
	// Again is set on a URL that is tried again, through fallback_proxy or after a detour. It already counts as a page.
	Again bool `json:"again,omitzero"`
	// Detour is set on a URL whose redirect has led back to it. The same redirect again shows a loop.
	Detour model.Detour `json:"detour,omitzero"`
	// Tries counts the requests that failed.
	Tries int       `json:"tries,omitzero"`
	Due   time.Time `json:"due,omitzero"`
	// Bounced is set once the URL has redirected to itself to set a cookie.
	Bounced bool `json:"bounced,omitzero"`
	// Place is where a ready entry stands in its lane. Its batch's Order keeps it.
	Place int `json:"-"`
}

// Size is about the number of bytes that the entry takes in its batch.
func (e Entry) Size() int {
	return len(e.URL) + len(e.Via) + len(e.ETag) + len(e.LastModified) + len(e.Doubt.Pattern) + len(e.Doubt.From) +
		len(e.Detour.Target) + 160
}

// Batch is a table item with some of one host's waiting URLs. Only a transaction that also writes the host changes a
// batch, so batches need no version of their own.
type Batch struct {
	Run  model.RunID `json:"-"`
	Host string      `json:"-"`
	Lane Lane        `json:"-"`
	// Order sorts a lane: by place and then age for ready URLs, by due time for retries.
	Order   string  `json:"-"`
	Entries []Entry `json:"entries"`
	// Unread is the JSON of the entries that follow Entries, so that a visit for one page need not decode them all.
	Unread []byte `json:"-"`
}

// Batches packs entries that are sorted by place, or for retries by due time, into new batches of the
// host. The host's version makes their names unique, so they must be written together with it.
func (h *Host) Batches(run model.RunID, lane Lane, entries []Entry) []Batch {
	var batches []Batch
	for len(entries) > 0 {
		first, n, size := entries[0], 0, 0
		for n < min(len(entries), MaxBatchURLs) && size < MaxBatchBytes &&
			(lane == RetryLane || entries[n].Place == first.Place) {
			size += entries[n].Size()
			n++
		}
		place := int64(first.Place)
		if lane == RetryLane {
			place = first.Due.UnixMilli()
		}
		order := fmt.Sprintf("%013d/%010d/%03d", place, h.Version, len(batches))
		batches = append(batches, Batch{Run: run, Host: h.Name, Lane: lane, Order: order, Entries: entries[:n:n]})
		entries = entries[n:]
	}
	return batches
}

// NewEntry returns a claimed URL as it waits in a batch. The request is conditional only if the stored copy is
// usable: parsed under the run's rules, and not about to expire. A page on hold is fetched in full, because a
// maintenance page could give a 304 too.
func NewEntry(s *model.Seen, run *model.Run, rules string) Entry {
	e := Entry{Link: s.Link, Place: PlaceOf(s), Dead: s.History.Dead(), Again: s.Again || s.Detour.Returns > 0}
	e.Answered = s.Doubt != model.Doubt{} && s.Last.Outcome != ""
	// If a good page has begun to loop, that is a loss like any other redirect.
	if s.Detour.Loop && !s.Good() {
		e.Detour = s.Detour
	}
	if s.Kept.Rules == rules && run.RenewAt(s.Kept.Stored).After(run.AsOf) && s.After == "" && !s.Held() {
		e.Validators = s.Kept.Validators
	}
	return e
}

// PlaceOf returns where a claimed URL stands in its lane, the lowest first: by its rank or, without one, by its depth.
// Seeds and listings lead to new pages, so they stay ahead of all ranks.
func PlaceOf(s *model.Seen) int {
	if s.Rank == 0 || s.Seed || s.Listing {
		return s.Depth
	}
	// Each place needs a batch of its own, so ranks within a factor of √2 share one.
	const medianPlace = 1000
	return medianPlace - int(math.Round(2*math.Log2(float64(s.Rank))))
}

// LaneOf returns the lane in which a claimed URL waits.
func LaneOf(s *model.Seen, now time.Time) Lane {
	if s.Asset || s.Guess || s.Probe {
		return AssetLane
	}
	if s.Doubt.Last && s.Last.Outcome == "" {
		return fresh.Bands - 1
	}
	return Lane(fresh.Band(s.Importance(0, now)))
}
