package crawl

import (
	"fmt"
	"time"

	"weft/shared/fresh"
)

// Lane is one of the lines in which a host's URLs wait. The first are the bands of priority.
type Lane int

// The lanes after the bands.
const (
	// AssetLane needs no pages from the run's budget, so that the last pages of a full run replay too.
	AssetLane Lane = fresh.Bands + iota
	// RetryLane holds URLs that wait for their time. The lanes before it are the ready ones.
	RetryLane
)

// Limits of one chunk. With its host and its segment, a chunk's URLs fill one transaction.
const (
	MaxChunkURLs  = 97
	MaxChunkBytes = 64 << 10
)

// Entry is a URL that waits in a chunk.
type Entry struct {
	Link
	Validators
	// Dead is set if the last answer was a 404 or a 410.
	Dead bool `json:"dead,omitzero"`
	// Again is set on a URL that was blocked, and has been counted as a page already.
	Again bool `json:"again,omitzero"`
	// Tries counts the requests that failed.
	Tries int       `json:"tries,omitzero"`
	Due   time.Time `json:"due,omitzero"`
	// Bounced is set once the URL has redirected to itself to set a cookie.
	Bounced bool `json:"bounced,omitzero"`
}

// Size is about the number of bytes that the entry takes in its chunk.
func (e Entry) Size() int { return len(e.URL) + len(e.Via) + len(e.ETag) + len(e.LastModified) + 160 }

// Chunk is a batch of one host's waiting URLs. Only a transaction that also writes the host
// touches a chunk, so chunks need no version of their own.
type Chunk struct {
	Run  RunID  `json:"-"`
	Host string `json:"-"`
	Lane Lane   `json:"-"`
	// Order sorts a lane: by depth and then age for ready URLs, by due time for retries.
	Order   string  `json:"-"`
	Entries []Entry `json:"entries"`
	// Unread is the JSON of the entries after those. A visit for one page need not decode a hundred.
	Unread []byte `json:"-"`
}

// Chunks packs entries that are sorted by depth, or for retries by due time, into new chunks of the
// host. The host's version makes their names unique, so they must be written together with it.
func (h *Host) Chunks(run RunID, lane Lane, entries []Entry) []Chunk {
	var chunks []Chunk
	for len(entries) > 0 {
		first, n, size := entries[0], 0, 0
		for n < len(entries) && n < MaxChunkURLs && size < MaxChunkBytes && (lane == RetryLane || entries[n].Depth == first.Depth) {
			size += entries[n].Size()
			n++
		}
		rank := int64(first.Depth)
		if lane == RetryLane {
			rank = first.Due.UnixMilli()
		}
		order := fmt.Sprintf("%013d/%010d/%03d", rank, h.Version, len(chunks))
		chunks = append(chunks, Chunk{Run: run, Host: h.Name, Lane: lane, Order: order, Entries: entries[:n:n]})
		entries = entries[n:]
	}
	return chunks
}
