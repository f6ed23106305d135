package stage

import (
	"context"
	"errors"

	"weft/shared/crawl"
	"weft/shared/seeds"
	"weft/shared/store"
)

const (
	seedsPerPart = 2000
	// A part of stored pages is bounded in their number, and in their compressed size.
	storedPerPart = 500
	storedBytes   = 8 << 20
)

// stageSeeds streams the input into parts in the bucket, so that linkextract needs neither the file,
// which its owner may replace, nor a way to resume in the middle of one.
func (o *opening) stageSeeds(ctx context.Context) error {
	if o.segment.Parts > 0 {
		return nil
	}
	var part []string
	flush := func() error {
		err := o.store.StageSeeds(ctx, o.segment, o.segment.Parts, part)
		o.segment.Parts, part = o.segment.Parts+1, part[:0]
		return errors.Join(err, ctx.Err())
	}
	err := o.Read(func(url string) error {
		if part = append(part, url); len(part) < seedsPerPart {
			return nil
		}
		return flush()
	}, func(p seeds.Problem) {
		if len(o.notes) < maxNotes {
			o.notes = append(o.notes, p.String())
		}
	})
	switch {
	case err != nil:
		return err
	case len(part) > 0:
		return flush()
	case o.segment.Parts == 0:
		return ErrNoSeeds
	}
	return nil
}

// stageStored stages where the pages of a reparse are, in parts that parse takes as they are. There is at least one.
func (o *opening) stageStored(ctx context.Context) error {
	if o.segment.Parts > 0 {
		return nil
	}
	var part []crawl.Page
	var size int64
	flush := func() error {
		err := o.store.StagePages(ctx, store.StoredPart(o.segment, o.segment.Parts), store.Answers, part)
		o.segment.Parts, part, size = o.segment.Parts+1, part[:0], 0
		return errors.Join(err, ctx.Err())
	}
	err := o.Stored(func(page crawl.Page) error {
		if part, size = append(part, page), size+page.Stored.Length; len(part) < storedPerPart && size < storedBytes {
			return nil
		}
		return flush()
	})
	if err == nil && (len(part) > 0 || o.segment.Parts == 0) {
		err = flush()
	}
	return err
}

// takeStored opens the next part of a reparse as a segment of its own.
func (j *job) takeStored(ctx context.Context) error {
	part := store.StoredPart(j.segment, j.segment.Cursor.Part)
	pages, err := j.store.StagedPages(ctx, part, store.Answers)
	if err != nil {
		return err
	}
	part.Memory = j.parseMemory(pages)
	part.HandTo(crawl.Parse, j.now(), j.pace)
	err = j.finishStep(ctx, crawl.Counts{Claimed: len(pages)}, j.nextPart(), func(tx *store.Tx, _ *crawl.Run) { tx.PutSegment(part) })
	if err == nil {
		j.send(ctx, part.Message())
	}
	return err
}

// nextPart returns the cursor of the segment's next staged part, or nil after the last.
func (j *job) nextPart() *crawl.Cursor {
	if n := j.segment.Cursor.Part + 1; n < j.segment.Parts {
		return &crawl.Cursor{Part: n}
	}
	return nil
}
