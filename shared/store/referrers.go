package store

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
)

// referrer is one item of the log of a run's redirects, which is kept by their targets.
type referrer struct {
	model.Versioned
	URL string `json:"url"`
}

func referrersPart(id model.RunID) string { return "referrers/" + runPath(id) }

// LogRedirect records that one URL has redirected to another in a run.
func (t *Tx) LogRedirect(id model.RunID, from, to string) {
	t.overwrite(Key{Frontier, referrersPart(id), hash(to) + "/" + hash(from)}, referrer{URL: from})
}

// Referrers returns the URLs whose redirects to a URL have been logged in a run.
func (s *Store) Referrers(ctx context.Context, id model.RunID, url string) ([]string, error) {
	found, err := scan[referrer](ctx, s, Range{Table: Frontier, Part: referrersPart(id), Prefix: hash(url) + "/"})
	return model.Map(found, func(r *referrer) string { return r.URL }), err
}
