package main

import (
	"container/heap"
	"math/rand/v2"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
)

const day = 24 * 60 * 60

// An observer has the signature of fresh.Policy.Observe.
type observer func(*fresh.History, time.Time, fresh.Result, fresh.Page, fresh.HostStats) (time.Time, fresh.HostStats)

// An outcome holds the measures of a replay.
type outcome struct {
	fetches float64
	fresh   float64 // share of page-time in which the stored copy was current
	found   float64 // share of fetches that found a change
	notice  float64 // mean days from a change to the next fetch
}

// A pageState is a page during a replay. Its changes are those not yet noticed.
type pageState struct {
	page
	due     float64
	history fresh.History
}

// rounds is the number of replays, with different jitter, that an outcome averages.
const rounds = 4

// replay fetches each page whenever observe says that it is stale. A host's
// pages go in order of time, so that its statistics never include a later fetch.
func replay(t trace, observe observer) outcome {
	var sum totals
	random := rand.New(rand.NewPCG(1, 1))
	for range rounds {
		for _, host := range t {
			sum.replayHost(host, observe, random)
		}
	}
	_, changes, watched := t.size()
	return outcome{
		fetches: sum.fetches / rounds,
		fresh:   1 - sum.stale/rounds/watched,
		found:   sum.found / max(sum.fetches, 1),
		notice:  sum.delay / rounds / day / float64(max(changes, 1)),
	}
}

type totals struct{ fetches, found, stale, delay float64 }

func (sum *totals) replayHost(pages []page, observe observer, random *rand.Rand) {
	var hostStats fresh.HostStats
	var waiting dueQueue
	for _, p := range pages {
		heap.Push(&waiting, &pageState{page: p, due: p.first})
	}
	for len(waiting) > 0 {
		w, result := waiting[0], fresh.Same
		if w.due > w.first { // the first fetch is free
			result = sum.fetch(w)
		}
		if w.due > w.last {
			heap.Pop(&waiting)
			continue
		}
		// A trace has no hints, so pages differ in importance only by their rate.
		importance := fresh.Importance(fresh.Signals{Depth: 2, Rate: w.history.Rate()})
		until, evidence := observe(&w.history, time.Unix(int64(w.due), 0), result,
			fresh.Page{Importance: importance, Type: "html", Jitter: random.Float64()}, hostStats)
		hostStats.Add(evidence)
		w.due = float64(until.Unix())
		heap.Fix(&waiting, 0)
	}
}

// fetch scores the fetch that is due. One past the end of the page's record
// dates its last changes, but is not charged.
func (sum *totals) fetch(w *pageState) fresh.Result {
	result := fresh.Same
	for ; len(w.changes) > 0 && w.changes[0] <= w.due; w.changes = w.changes[1:] {
		if result == fresh.Same {
			sum.stale += min(w.due, w.last) - w.changes[0]
		}
		sum.delay += w.due - w.changes[0]
		result = fresh.Changed
	}
	if w.due <= w.last {
		sum.fetches++
		if result == fresh.Changed {
			sum.found++
		}
	}
	return result
}

// A dueQueue is a heap of pages, the soonest due on top.
type dueQueue []*pageState

func (a dueQueue) Len() int           { return len(a) }
func (a dueQueue) Less(i, j int) bool { return a[i].due < a[j].due }
func (a dueQueue) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *dueQueue) Push(w any)        { *a = append(*a, w.(*pageState)) }

func (a *dueQueue) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
