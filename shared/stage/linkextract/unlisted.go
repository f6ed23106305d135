package linkextract

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
)

// checkUnlisted claims the stored pages that a change in their sitemap has put in doubt. They are no links of the
// sitemap, so one that the source does not know is neither claimed nor counted as refused.
func checkUnlisted(ctx context.Context, j *job, pages []model.Page) error {
	for i := range pages {
		for some := range slices.Chunk(pages[i].Check, claimsPerRead) {
			records, err := j.env.Store.Seen(ctx, j.plan.ID.Source, some...)
			if err != nil {
				return err
			}
			var found findings
			for _, seen := range records {
				if seen.Known(j.plan.Run.Started) && seen.Good() {
					link := seen.AsLink()
					link.Check = true
					found.add(link)
				}
			}
			if err := j.admit(ctx, &found); err != nil {
				return err
			}
		}
	}
	return nil
}
