package frontier

import (
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
)

// Backlog is the record of the URLs that one sitemap or feed lists for one of a host's bands, and that no run has
// claimed yet. They are in an object, the best first. A link may have led to some of them since.
type Backlog struct {
	model.Versioned
	Host string `json:"host"`
	Lane Lane   `json:"lane"`
	// Via is the listing, and Depth that of its links.
	Via    string `json:"via"`
	Depth  int    `json:"depth"`
	Object string `json:"object"`
	// The object's links are numbered from 0 up to Total. Those before Next have been taken in.
	Next  int `json:"next,omitzero"`
	Total int `json:"total"`
	// Run is the last run that has counted the backlog among its URLs.
	Run int `json:"run"`
	// Expires is when a bucket that has a retention deletes the object.
	Expires time.Time `json:"expires,omitzero"`
}

// Left is the number of links that have not been taken in.
func (b *Backlog) Left() int { return b.Total - b.Next }

// How many of a band's listed URLs are claimed ahead of its host's visits.
const (
	visitsAhead        = 4
	minAhead, maxAhead = 200, 2000
	// spareURLs are claimed beyond a page limit, since not every URL counts as a page.
	spareURLs = 25
)

func (w *Work) ahead(t model.Tuning) int {
	return min(max(visitsAhead*int(t.Visit/max(w.Delay, time.Microsecond)), minAhead), maxAhead)
}

// Room returns how many more listed URLs each band should have, if the run may fetch so many more pages here, and the
// bands have the given numbers of URLs to claim. Under a page limit the higher bands go first.
func (w *Work) Room(t model.Tuning, pages int, unclaimed [fresh.Bands]int) (room [fresh.Bands]int) {
	if pages <= 0 || w.Closed != "" {
		return room
	}
	for band := range room {
		room[band] = max(min(w.ahead(t), pages+spareURLs)-w.Listed[band], 0)
		pages = max(pages-w.Ready[band]-unclaimed[band], 0)
	}
	return room
}

// Drew records that a visit has used so many URLs of each band, and reports whether that calls for more from the host's
// backlog. Any URL counts as a listed one, so that a band full of links does not keep the backlog waiting.
func (w *Work) Drew(t model.Tuning, used [fresh.Bands]int) (refill bool) {
	half := w.ahead(t) / 2
	for band, was := range w.Listed {
		now := max(was-used[band], 0)
		w.Listed[band] = now
		refill = refill || (was > half && now <= half) || (was > 0 && now == 0)
	}
	return refill && w.Backlog
}
