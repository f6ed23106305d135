package fresh

import (
	"cmp"
	"math"
	"time"
)

// Signals is what is known about a URL when it is taken in or fetched.
type Signals struct {
	// SourcePriority runs from -10 to 10. Leave it 0 when the importance is for
	// Band: a shift of all of a source's URLs would put them in one band.
	SourcePriority int
	Depth          int
	Seed           bool
	// Listing marks a sitemap or a feed.
	Listing bool
	// SitemapPriority is 0 if there is none, so pass a stated 0.0 as 0.01.
	SitemapPriority float64
	// Modified is a sitemap's lastmod or a feed's date, or zero.
	Modified time.Time
	// Links counts the pages seen linking to the URL when it was taken in.
	Links int
	// Rank is the URL's PageRank as a multiple of the median page's. Unless it is 0, it takes the place of Links.
	Rank float32
	// Rate is History.Rate.
	Rate float64
	Now  time.Time
}

// Bands is the number of priority bands.
const Bands = 3

// bandEdge is the importance, either side of 0, at which the middle band ends.
const bandEdge = 1

// Importance scores a URL; 0 is ordinary. Depth and a date, even together, stay
// short of bandEdge. So a crawl with no hints is breadth first, and a sitemap
// that dates every entry today keeps the order of its priorities.
func Importance(s Signals) float64 {
	score := clamp(float64(2-s.Depth)/10, -0.2, 0.2)
	if s.SitemapPriority > 0 {
		score += 6 * (min(s.SitemapPriority, 1) - 0.5)
	}
	if !s.Modified.IsZero() {
		score += 0.5 * math.Exp2(-s.Now.Sub(s.Modified).Abs().Hours()/(7*24))
	}
	score += clamp(math.Log2(float64(cmp.Or(s.Rank, guessRank(s.Links))))/2, -0.5, 1.5)
	if s.Rate > 0 {
		score += 1.5 * min(s.Rate, 1)
	}
	if s.Seed || s.Listing {
		score = max(score, 2*bandEdge)
	}
	return score + clamp(float64(s.SourcePriority), -10, 10)/5
}

// Band gives an importance's band; 0 is the highest.
func Band(importance float64) int {
	switch {
	case importance >= bandEdge:
		return 0
	case importance <= -bandEdge:
		return 2
	}
	return 1
}

// Draw picks the band of a host's turn-th URL, counting from 0. That is the highest band with waiting URLs,
// except that after the first 16 turns, three in every 16 are kept for band 1 and one for band 2. If no URL
// waits, it returns 0.
func Draw(turn int, waiting [Bands]bool) int {
	const round = 16
	switch {
	case turn < round:
	case turn%round == round-1:
		if waiting[2] {
			return 2
		}
	case turn%4 == 3 && waiting[1]:
		return 1
	}
	for band, waits := range waiting {
		if waits {
			return band
		}
	}
	return 0
}

// clamp bounds x, and takes NaN to low.
func clamp(x, low, high float64) float64 {
	if x > low {
		return min(x, high)
	}
	return low
}
