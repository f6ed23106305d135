package fetch

import (
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// hostQueue holds the URLs that a visit has taken from its host's batches, and those that it puts back.
type hostQueue struct {
	ready [frontier.RetryLane]lane
	// draws is how many URLs the run has taken from the priority bands. strict is set if a page limit will cut the
	// run short, and then the highest band always goes first.
	draws  int
	strict bool

	retryBatches []frontier.Batch
	// retries is sorted by due time.
	retries []frontier.Entry
	// later is the earliest time in the retry batches that were not taken.
	later time.Time

	// again holds the probes that go back to the end of the asset lane, where max_pages does not hold them up.
	// probed is how many have left that lane.
	again  []frontier.Entry
	probed int
}

// lane is the front of one of the host's ready lanes.
type lane struct {
	batches []frontier.Batch
	// entries is what is left of the batches, used how many have gone from its front, and total how
	// many the whole lane had.
	entries     []frontier.Entry
	used, total int
	// guess is set if the first of the entries is the one in the host's record.
	guess bool
}

// usedFromBatches is how many of the used entries were in batches.
func (l *lane) usedFromBatches() int {
	if l.guess {
		return max(l.used-1, 0)
	}
	return l.used
}

func entriesOf(batches []frontier.Batch) (entries []frontier.Entry) {
	for _, c := range batches {
		entries = append(entries, c.Entries...)
	}
	return entries
}

// refill reads the rest of each batch whose first entries are used up.
func (q *hostQueue) refill() error {
	for i := range q.ready {
		if l := &q.ready[i]; len(l.entries) == 0 && len(l.batches) > 0 {
			last := &l.batches[len(l.batches)-1]
			read := len(last.Entries)
			if err := store.ReadEntries(last, frontier.MaxBatchURLs); err != nil {
				return err
			}
			l.entries = last.Entries[read:]
		}
	}
	return nil
}

func (q *hostQueue) len() int {
	n := len(q.retries)
	for _, l := range q.ready {
		n += len(l.entries)
	}
	return n
}

// peek returns the next URL and its lane: a retry that is due, else an asset, else one from the
// band whose turn it is, else the first retry. With no pages to spend, only assets will do.
func (q *hostQueue) peek(now time.Time, pages bool) (frontier.Entry, frontier.Lane, bool) {
	retry := len(q.retries) > 0 && (pages || q.retries[0].Asset)
	if retry && !q.retries[0].Due.After(now) {
		return q.retries[0], frontier.RetryLane, true
	}
	if assets := q.ready[frontier.AssetLane].entries; len(assets) > 0 {
		return assets[0], frontier.AssetLane, true
	}
	var waiting [fresh.Bands]bool
	for band := range waiting {
		waiting[band] = pages && q.ready[band].used < q.ready[band].total
	}
	if band := slices.Index(waiting[:], true); band >= 0 {
		if !q.strict {
			band = fresh.Draw(q.draws, waiting)
		}
		// If the band has more than the visit took, its turn waits for the next visit.
		if entries := q.ready[band].entries; len(entries) > 0 {
			return entries[0], frontier.Lane(band), true
		}
	} else if retry {
		return q.retries[0], frontier.RetryLane, true
	}
	return frontier.Entry{}, 0, false
}

// pop removes the URL that peek returned.
func (q *hostQueue) pop(from frontier.Lane) {
	if from == frontier.RetryLane {
		q.retries = q.retries[1:]
		return
	}
	l := &q.ready[from]
	if l.entries[0].Probe {
		q.probed++
	}
	l.entries, l.used = l.entries[1:], l.used+1
	if from != frontier.AssetLane {
		q.draws++
	}
}

// putBack makes a URL wait until the given time.
func (q *hostQueue) putBack(e frontier.Entry, due time.Time) {
	e.Due = due
	i := len(q.retries)
	for i > 0 && q.retries[i-1].Due.After(due) {
		i--
	}
	q.retries = slices.Insert(q.retries, i, e)
}

// discard drops every URL and returns how many there were, without the guesses and the probes.
func (q *hostQueue) discard() int {
	n := q.len()
	for _, e := range slices.Concat(q.retries, q.ready[frontier.AssetLane].entries) {
		if e.Guess || e.Probe {
			n--
		}
		if e.Probe {
			q.probed++
		}
	}
	q.retries = nil
	for i := range q.ready {
		l := &q.ready[i]
		l.entries, l.used = nil, l.used+len(l.entries)
	}
	return n
}

// count adds the changes in the numbers of waiting retries and assets.
func (q *hostQueue) count(c *model.Counts) {
	c.Assets += len(q.again) - q.ready[frontier.AssetLane].used
	c.Retrying += len(q.retries)
	for _, batch := range q.retryBatches {
		c.Retrying -= len(batch.Entries)
	}
}

// changes returns the batches as the visit leaves them; an empty one is to be deleted.
func (q *hostQueue) changes(h *frontier.Host, run model.RunID) []frontier.Batch {
	var batches []frontier.Batch
	for _, l := range q.ready {
		for i, used := 0, l.usedFromBatches(); used > 0; i++ {
			c := l.batches[i]
			n := min(used, len(c.Entries))
			c.Entries, used = c.Entries[n:], used-n
			batches = append(batches, c)
		}
	}
	for _, c := range q.retryBatches {
		c.Entries = nil
		batches = append(batches, c)
	}
	return slices.Concat(batches, h.Batches(run, frontier.AssetLane, q.again), h.Batches(run, frontier.RetryLane, q.retries))
}

// write adds the changes to a transaction that also writes the host.
func (q *hostQueue) write(tx *store.Tx, h *frontier.Host, work *frontier.Work) {
	for _, c := range q.changes(h, work.Run) {
		tx.PutBatch(c)
	}
	for i, l := range q.ready {
		work.Ready[i] -= l.used
		if l.guess && l.used > 0 {
			work.Guess = nil
		}
	}
	work.Ready[frontier.AssetLane] += len(q.again)
	work.Probes += len(q.again) - q.probed
	work.Draws = q.draws
	work.RetryAt = q.later
	if len(q.retries) > 0 && (q.later.IsZero() || q.retries[0].Due.Before(q.later)) {
		work.RetryAt = q.retries[0].Due
	}
}

// size is the most bytes that the batches of the visit's commit can have, before or after it.
func (q *hostQueue) size() int {
	size, batches := 0, append(slices.Clone(q.retryBatches), frontier.Batch{Entries: q.retries}, frontier.Batch{Entries: q.again})
	for _, l := range q.ready {
		batches = append(batches, l.batches...)
	}
	for _, c := range batches {
		size += len(c.Unread)
		for _, e := range c.Entries {
			size += e.Size()
		}
	}
	return size
}
