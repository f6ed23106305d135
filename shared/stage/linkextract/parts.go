package linkextract

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// takeSeeds takes in the next staged part of the seeds, and widens the scope to cover them.
func takeSeeds(ctx context.Context, j *job) error {
	if err := planRefusals(ctx, j); err != nil {
		return err
	}
	part := j.step.Segment.Cursor.Part
	list, err := j.env.Store.StagedSeeds(ctx, j.step.Segment, part)
	if err != nil {
		return err
	}
	for i, url := range list {
		list[i] = urls.Without(url, j.plan.Params)
	}
	if err := j.env.Store.HideKeys(ctx, j.plan.ID.Source, list); err != nil {
		return err
	}
	var found findings
	var scope []string
	for _, url := range list {
		found.add(model.Link{URL: url, Seed: true})
		scope = append(append(scope, urls.SeedKeys(url)...), urls.OriginKey(url))
	}
	return j.takeIn(ctx, &found, scope, j.nextPart(), store.SeedsPart(part))
}

// planRefusals has the refused links judged again if these seeds opened the run, and later ones have overtaken them.
// The pages of those may have met too narrow a scope.
func planRefusals(ctx context.Context, j *job) error {
	if slices.Contains(j.step.Segment.Then, model.Refusals) || j.plan.ID.Number > 1 {
		return nil
	}
	ledger, err := j.env.Store.Ledger(ctx, j.plan.ID)
	if err != nil || ledger.Counts().Claimed == 0 {
		return err
	}
	return j.step.Write(ctx, func(tx *store.Tx, _ int) error {
		j.step.Segment.Then = append(j.step.Segment.Then, model.Refusals)
		tx.PutSegment(j.step.Segment)
		return nil
	})
}

// takeStored opens the next part of a reparse as a segment of its own.
func takeStored(ctx context.Context, j *job) error {
	part := store.StoredPart(j.step.Segment, j.step.Segment.Cursor.Part)
	pages, err := j.env.Store.StagedPages(ctx, part, store.Results)
	if err != nil {
		return err
	}
	part.Memory = j.env.ParseMemory(pages)
	part.HandTo(model.Parse, j.env.Now(), j.env.Tuning)
	err = j.step.Finish(ctx, model.Counts{Claimed: len(pages)}, j.nextPart(),
		func(tx *store.Tx, _ *model.Run) { tx.PutSegment(part) })
	if err == nil {
		j.env.Send(ctx, part.Message())
	}
	return err
}

// nextPart returns the cursor of the segment's next staged part, or nil after the last.
func (j *job) nextPart() *model.Cursor {
	if n := j.step.Segment.Cursor.Part + 1; n < j.step.Segment.Parts {
		return &model.Cursor{Part: n}
	}
	return nil
}
