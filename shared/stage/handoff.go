package stage

import (
	"sync"

	"github.com/weftcrawl/weft/shared/model"
)

// Handoff is the in-memory copy of what a step has staged for the next one.
type Handoff struct {
	Results, Parsed []model.Page
	// Bodies holds the decompressed bodies of the results, by their digests.
	Bodies map[string][]byte
	size   int
}

// KeepLinks frees what linkextract does not need.
func (h *Handoff) KeepLinks() {
	h.Results = nil
	for i := range h.Parsed {
		h.Parsed[i].Content = nil
	}
}

// Handoffs saves a step from reading the bucket when the step before it ran in the same process. A handoff is added
// after its step's commit and taken once, so a repeated step reads the bucket.
type Handoffs struct {
	mu      sync.Mutex
	room    int
	waiting map[model.Message]*Handoff
}

func newHandoffs(room int) *Handoffs {
	return &Handoffs{room: room, waiting: map[model.Message]*Handoff{}}
}

// Put keeps a handoff for a message, if it is not nil and there is room.
func (hs *Handoffs) Put(m model.Message, h *Handoff) {
	if h == nil {
		return
	}
	h.size = Footprints(h.Results) + Footprints(h.Parsed)
	for _, body := range h.Bodies {
		h.size += cap(body)
	}
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if h.size <= hs.room {
		hs.waiting[m], hs.room = h, hs.room-h.size
	}
}

func (hs *Handoffs) take(m model.Message) *Handoff {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h := hs.waiting[m]
	if h != nil {
		delete(hs.waiting, m)
		hs.room += h.size
	}
	return h
}
