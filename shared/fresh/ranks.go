package fresh

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// Ranks holds a source's PageRanks, each as a multiple of the median page's. An entry is 48 bits of its URL's hash, and
// then the first 16 bits of the multiple as a float32. The entries are sorted. They are stored, so this must not change.
type Ranks []uint64

const rankBits = 1<<16 - 1

func rankKey(url string) uint64 { return xxh3.HashString(url) &^ rankBits }

// NewRanks takes the PageRank of each of the URLs.
func NewRanks(urls []string, pageRanks []float64) Ranks {
	if len(urls) == 0 {
		return nil
	}
	median := slices.Sorted(slices.Values(pageRanks))[(len(urls)-1)/2]
	ranks := make(Ranks, len(urls))
	for i, url := range urls {
		ranks[i] = rankKey(url) | uint64(math.Float32bits(float32(pageRanks[i]/median))>>16)
	}
	slices.Sort(ranks)
	return ranks
}

// Of returns a URL's Signals.Rank, which is 0 if there are no ranks at all. For a URL that was not ranked, it guesses
// from the number of pages that link to it.
func (r Ranks) Of(url string, links int) float32 {
	if len(r) == 0 {
		return 0
	}
	key := rankKey(url)
	if i, _ := slices.BinarySearch(r, key); i < len(r) && r[i]&^rankBits == key {
		return math.Float32frombits(uint32(r[i]&rankBits) << 16)
	}
	return guessRank(links)
}

// guessRank takes a page with up to eight links to it for a median one.
func guessRank(links int) float32 { return max(float32(links)/8, 1) }

// Without returns the ranks of all other URLs.
func (r Ranks) Without(urls []string) Ranks {
	keys := make(map[uint64]bool, len(urls))
	for _, url := range urls {
		keys[rankKey(url)] = true
	}
	return slices.DeleteFunc(slices.Clone(r), func(entry uint64) bool { return keys[entry&^rankBits] })
}
