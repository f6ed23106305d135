package store

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
)

// referrer is one item of the log of a source's redirects, which is kept by their targets until a run completes.
type referrer struct {
	model.Versioned
	From string `json:"from"`
	To   string `json:"to"`
	Run  int    `json:"run"`
}

func referrerKey(source, from, to string) Key {
	return Key{Frontier, referrersPart(source), hash(to) + "/" + hash(from)}
}

func referrersPart(source string) string { return "referrers/" + source }

// LogRedirect records that one URL has redirected to another in a run.
func (t *Tx) LogRedirect(id model.RunID, from, to string) {
	t.overwrite(referrerKey(id.Source, from, to), referrer{From: from, To: to, Run: id.Number})
}

// Referrers returns the URLs whose redirects to a URL are in the log.
func (s *Store) Referrers(ctx context.Context, source, url string) ([]string, error) {
	found, err := scan[referrer](ctx, s, Range{Table: Frontier, Part: referrersPart(source), Prefix: hash(url) + "/"})
	return model.Map(found, func(r *referrer) string { return r.From }), err
}

// DeleteReferrers deletes the redirects that were logged up to a run.
func (s *Store) DeleteReferrers(ctx context.Context, id model.RunID) error {
	r := Range{Table: Frontier, Part: referrersPart(id.Source), Limit: listPage}
	for {
		found, err := scan[referrer](ctx, s, r)
		if err != nil {
			return err
		}
		var keys []Key
		for _, item := range found {
			key := referrerKey(id.Source, item.From, item.To)
			r.After = key.Sort
			if item.Run <= id.Number {
				keys = append(keys, key)
			}
		}
		if err := s.deleteKeys(ctx, keys); err != nil || len(found) < r.Limit {
			return err
		}
	}
}
