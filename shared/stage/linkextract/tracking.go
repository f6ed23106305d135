package linkextract

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// dropTracking takes the tracking parameters off the links that were found. A URL that the source knows with them
// keeps them, so that its page goes on under one address.
func (j *job) dropTracking(ctx context.Context, found *findings) error {
	var tracked []string
	for _, link := range found.links {
		if mayDropTracking(link) {
			tracked = append(tracked, link.URL)
		}
	}
	if len(tracked) == 0 {
		return nil
	}
	records, err := j.env.Store.Seen(ctx, j.plan.ID.Source, tracked...)
	if err != nil {
		return err
	}
	renamed := map[string]string{}
	for i, seen := range records {
		if !seen.Known(j.plan.Run.Started) {
			renamed[tracked[i]] = urls.Untracked(tracked[i])
		}
	}
	found.rename(renamed)
	return nil
}

// mayDropTracking reports whether a link has tracking parameters that nothing depends on. A replay asks for an asset
// as its page spells it, an article names its next page, and a site may redirect to itself until it has them.
func mayDropTracking(link model.Link) bool {
	plain := urls.Untracked(link.URL)
	return plain != link.URL && !link.Asset && link.Part == 0 && (link.Hops == 0 || link.Via != plain)
}
