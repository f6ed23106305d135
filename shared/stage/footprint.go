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
	// outputCopies is how often a step holds what parse has made of a page: as it is, and on its way to or from the bucket.
	outputCopies = 3
	// usualRatio guesses a body's size from its record's.
	usualRatio = 5
)

// footprint is the memory of a page as it stands.
func footprint(page *model.Page) int {
	return len(page.Request) + len(page.Record) + len(page.Plain) + cap(page.Content) + (4+len(page.Links)+len(page.Refused))*linkSize
}

func footprints(pages []model.Page) (sum int) {
	for i := range pages {
		sum += footprint(&pages[i])
	}
	return sum
}

// stageResults stages a new segment's pages, and estimates what parsing them takes.
func (s *Stages) stageResults(ctx context.Context, g *model.Segment, pages []model.Page) error {
	g.Memory = s.parseMemory(pages)
	return s.store.StagePages(ctx, g, store.Results, pages)
}

func (s *Stages) parseMemory(pages []model.Page) int {
	bodies, largest := 0, 0
	for i := range pages {
		size := max(warc.Size(pages[i].Record), usualRatio*int(pages[i].Stored.Length))
		bodies, largest = bodies+size, max(largest, size)
	}
	return footprints(pages) + outputCopies*min(bodies-largest, s.tuning.SegmentBytes) + extract.MemoryBySize(largest)
}

// roomToParse waits until the step may hold what it does, and what parsing one more body takes.
func (j *job) roomToParse(ctx context.Context, in extract.Input) error {
	return j.memory.Take(ctx, j.input+outputCopies*j.output+extract.Memory(in), j.input+j.output+len(in.Body))
}

// unparsed returns the answers that parse has left for another segment.
func (j *job) unparsed(ctx context.Context, parsed []model.Page) ([]model.Page, error) {
	if len(parsed) == 0 || !parsed[len(parsed)-1].More {
		return nil, nil
	}
	results, err := j.store.StagedPages(ctx, j.segment, store.Results)
	if err != nil {
		return nil, err
	}
	return results[len(parsed):], nil
}
