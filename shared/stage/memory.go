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
	// OutputCopies is how often a step holds what parse has made of a page: as it is, and on its way to or from the bucket.
	OutputCopies = 3
	// usualRatio guesses a body's size from its record's.
	usualRatio = 5
)

// footprint is the memory of a page as it stands.
func Footprint(page *model.Page) int {
	return len(page.Request) + len(page.Record) + len(page.Plain) + cap(page.Content) + (4+len(page.Links)+len(page.Refused))*linkSize
}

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

func (e *Env) ParseMemory(pages []model.Page) int {
	bodies, largest := 0, 0
	for i := range pages {
		size := max(warc.Size(pages[i].Record), usualRatio*int(pages[i].Stored.Length))
		bodies, largest = bodies+size, max(largest, size)
	}
	return Footprints(pages) + OutputCopies*min(bodies-largest, e.Tuning.SegmentBytes) + extract.MemoryBySize(largest)
}
