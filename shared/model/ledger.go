package model

// Shard holds a part of an open run's counts and page budget. Every visit and every closing
// segment writes one, so that a run with unchanged shards is a run in which no work has moved.
type Shard struct {
	Versioned
	Index    int    `json:"index"`
	Visits   int    `json:"visits,omitzero"`
	Reserved int    `json:"reserved,omitzero"`
	Counts   Counts `json:"counts,omitzero"`
}

// Ledger is a run with its shards. An ended run has no shards.
type Ledger struct {
	Run    *Run
	Shards []*Shard
}

// Counts returns the run's counts so far.
func (l Ledger) Counts() Counts {
	var sum Counts
	sum.Add(l.Run.Counts)
	for _, s := range l.Shards {
		sum.Add(s.Counts)
	}
	return sum
}

// Full reports whether the run has recorded max_pages.
func (l Ledger) Full() bool {
	pages := 0
	for _, s := range l.Shards {
		pages += s.Counts.Pages
	}
	return pages >= l.Run.Settings.MaxPages
}

// Visits is the number of visits in progress.
func (l Ledger) Visits() int {
	n := 0
	for _, s := range l.Shards {
		n += s.Visits
	}
	return n
}

// Room returns a shard with pages left to reserve, looking from the given index on, and how many
// it has. Each shard owns an equal part of max_pages, so writers of different shards cannot overrun it.
func (l Ledger) Room(from int) (*Shard, int) {
	limit, n := l.Run.Settings.MaxPages, len(l.Shards)
	total := limit
	for _, s := range l.Shards {
		total -= s.Counts.Pages + s.Reserved
	}
	for i := range n {
		s := l.Shards[(from+i)%n]
		part := limit / n
		if s.Index < limit%n {
			part++
		}
		if room := min(total, part-s.Counts.Pages-s.Reserved); room > 0 {
			return s, room
		}
	}
	return l.Shards[from%n], 0
}
