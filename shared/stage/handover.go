package stage

import (
	"context"
	"slices"
	"sync"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// parcel is what a step has staged for the next, as it was in memory.
type parcel struct {
	results, parsed []model.Page
	// bodies holds, by digest, what the records of the answers would inflate to.
	bodies map[string][]byte
	size   int
}

func (p *parcel) measure() {
	p.size = footprints(p.results) + footprints(p.parsed)
	for _, body := range p.bodies {
		p.size += cap(body)
	}
}

// keepLinks lets go of what linkextract does not need.
func (p *parcel) keepLinks() {
	p.results = nil
	for i := range p.parsed {
		p.parsed[i].Content = nil
	}
}

// handover spares a step in the same process the reading and inflating of what the last one staged.
// A parcel goes in after the step's commit and comes out once, so a repeated step reads the bucket.
type handover struct {
	mu      sync.Mutex
	room    int
	parcels map[model.Message]*parcel
}

func (h *handover) put(m model.Message, p *parcel) {
	if p == nil {
		return
	}
	p.measure()
	h.mu.Lock()
	defer h.mu.Unlock()
	if p.size <= h.room {
		h.parcels[m], h.room = p, h.room-p.size
	}
}

// take returns nil if there is no parcel for the message.
func (h *handover) take(m model.Message) *parcel {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.parcels[m]
	if p != nil {
		delete(h.parcels, m)
		h.room += p.size
	}
	return p
}

// staged returns the segment's Results or Parsed pages. The caller may set their fields.
func (j *job) staged(ctx context.Context, name store.Staged) ([]model.Page, error) {
	switch {
	case j.parcel == nil:
		return j.store.StagedPages(ctx, j.segment, name)
	case name == store.Results:
		return slices.Clone(j.parcel.results), nil
	}
	return slices.Clone(j.parcel.parsed), nil
}
