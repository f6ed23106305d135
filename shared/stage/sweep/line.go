package sweep

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	// sampled is how many places a sample takes from the front of a line, and again from all the rest.
	sampled = 32
	// sendTime is how long after the write of its record a message may reach its queue.
	sendTime = 3 * time.Second
	// inHand is how many places may lack a waiting message because functions have just taken theirs.
	inHand = 10
)

// place is a host or a segment whose message should be waiting in a queue.
type place struct {
	name    string
	sent    time.Time
	overdue bool
	segment *model.Segment
}

func (p place) hash() uint32 { return crc32.ChecksumIEEE([]byte(p.name)) }

// line is one stage's places, oldest first. A queue delivers in about that order.
type line []place

func (l line) sort() {
	slices.SortFunc(l, func(a, b place) int { return cmp.Or(a.sent.Compare(b.sent), cmp.Compare(a.name, b.name)) })
}

func (l line) overdue() line {
	return slices.DeleteFunc(slices.Clone(l), func(p place) bool { return !p.overdue })
}

// sample returns the places whose leaving will show the next sweep how far the queue has come.
func (l line) sample() map[uint32]int64 {
	sample := map[uint32]int64{}
	for i, p := range l {
		if i < sampled || (len(l)-1-i)%(len(l)/sampled) == 0 {
			sample[p.hash()] = p.sent.UnixMilli()
		}
	}
	return sample
}

// reached returns when the messages were sent that the queue has delivered since a sample was taken, or the zero time.
// It is their median, since some leave out of turn.
func (l line) reached(sample map[uint32]int64) time.Time {
	left := maps.Clone(sample)
	for _, p := range l {
		if hash := p.hash(); p.sent.UnixMilli() <= left[hash] {
			delete(left, hash)
		}
	}
	if len(left) == 0 {
		return time.Time{}
	}
	return time.UnixMilli(slices.Sorted(maps.Values(left))[(len(left)-1)/2])
}

// lost returns the places whose messages are not among the depth that wait in the queue. The depth says how many those
// are, and the order which. If it has relied on the order, it also returns the time before which they were sent.
func (l line) lost(depth int, reached time.Time) (_ line, before time.Time) {
	// An overdue message is old enough to be in a count that lags. So here most are lost, as after a purge, and the
	// copies of the others are fewer than they.
	overdue := l.overdue()
	if depth == 0 || len(overdue) > 2*depth+inHand {
		return overdue, time.Time{}
	}
	before = reached.Add(-sendTime)
	passed := slices.DeleteFunc(overdue, func(p place) bool { return !p.sent.Before(before) })
	// A queue keeps its order only roughly, so the depth limits the copies. It may be too high, so one always goes.
	return passed[:min(len(passed), max(len(l)-depth, 0)+1)], before
}
