package stage

import (
	"context"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

const (
	// linkSize is about the memory of a link with its URL.
	linkSize = 200
	// OutputCopies is how many copies of a parsed page a step holds, counting those made for the bucket.
	OutputCopies = 3
	// usualRatio is the usual size of a body divided by that of its compressed record.
	usualRatio = 5
)

// Footprint estimates the bytes of memory that a page holds.
func Footprint(page *model.Page) int {
	links := 4 + len(page.Links) + len(page.Refused) + len(page.Check)
	return len(page.Request) + len(page.Record) + len(page.Plain) + cap(page.Content) + links*linkSize
}

// Footprints is the sum of the pages' footprints.
func Footprints(pages []model.Page) (sum int) {
	for i := range pages {
		sum += Footprint(&pages[i])
	}
	return sum
}

// StageResults stages a new segment's pages, and estimates what parsing them takes.
func (e *Env) StageResults(ctx context.Context, g *model.Segment, pages []model.Page) error {
	g.Memory = e.ParseMemory(pages)
	return e.Store.StagePages(ctx, g, store.Results, pages)
}

// ParseMemory estimates the most memory that parse needs for the pages.
func (e *Env) ParseMemory(pages []model.Page) int {
	bodies, largest := 0, 0
	for i := range pages {
		size := max(warc.Size(pages[i].Record), usualRatio*int(pages[i].Stored.Length))
		bodies, largest = bodies+size, max(largest, size)
	}
	return Footprints(pages) + OutputCopies*min(bodies-largest, e.Tuning.SegmentBytes) + extract.MemoryBySize(largest)
}
