package linkextract

import (
	"context"
	"maps"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// One step reads rows files until it has reached either limit.
const (
	filesPerStep  = 100
	bodiesPerStep = 2000
)

// locateBodies reads the next rows files, and fills in Original.Rows for the bodies that they hold, and
// Seen.Edition for the sitemaps.
func locateBodies(ctx context.Context, j *job) error {
	keys, err := j.env.Store.RowFilesAfter(ctx, j.plan.ID.Source, j.step.Segment.Cursor.After, filesPerStep)
	if err != nil {
		return err
	}
	var next *model.Cursor
	files := map[string]string{}
	var sitemaps []string
	for i := 0; i < len(keys) && len(files) < bodiesPerStep; i++ {
		rows, err := j.env.Store.RowsWithBodies(ctx, keys[i])
		if err != nil {
			return err
		}
		for _, row := range rows {
			files[row.Digest] = keys[i]
			if row.Rule == model.RuleListing {
				sitemaps = append(sitemaps, row.URL)
			}
		}
		next = &model.Cursor{After: keys[i]}
	}
	if next == nil {
		err = markLocated(ctx, j)
	} else {
		err = putLocations(ctx, j, files, model.Union(sitemaps, nil))
	}
	if err != nil {
		return err
	}
	return j.step.Finish(ctx, model.Counts{}, next, nil)
}

// putLocations takes the rows file of each digest. Of two copies of a body the later counts, since it expires later.
func putLocations(ctx context.Context, j *job, files map[string]string, sitemaps []string) error {
	source := j.plan.ID.Source
	return j.env.Retry(ctx, func(int) error {
		originals, err := j.env.Store.Originals(ctx, source, slices.Sorted(maps.Keys(files))...)
		if err != nil {
			return err
		}
		var tx store.Tx
		for _, o := range originals {
			if o.Exists() && o.Rows < files[o.Digest] {
				o.Rows = files[o.Digest]
				tx.PutOriginal(source, o, j.plan.Retention)
			}
		}
		records, err := j.env.Store.Seen(ctx, source, sitemaps...)
		if err != nil {
			return err
		}
		for _, seen := range records {
			if file := files[seen.Last.Digest]; seen.Edition.Rows < file {
				seen.Edition = model.Edition{Rows: file, Digest: seen.Last.Digest}
				tx.PutSeen(source, seen)
			}
		}
		applied, err := j.env.Store.CommitEach(ctx, &tx)
		if err == nil && slices.Contains(applied, false) {
			return store.ErrConflict
		}
		return err
	})
}

func markLocated(ctx context.Context, j *job) error {
	return j.env.Retry(ctx, func(int) error {
		source, err := j.env.Store.Source(ctx, j.plan.ID.Source)
		if err != nil || !source.Exists() {
			return err
		}
		source.Located = true
		var tx store.Tx
		tx.PutSource(source)
		return j.env.Store.Commit(ctx, &tx)
	})
}
