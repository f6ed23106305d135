package store

import (
	"context"
	"fmt"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
)

// claims is one item of the log of URLs that an incremental run has claimed.
type claims struct {
	model.Versioned
	URLs []string `json:"urls"`
}

func claimsPart(id model.RunID) string { return "claims/" + runPath(id) }

// LogClaims records that a run has claimed some of a host's URLs. The transaction must also write the host, whose
// version makes the item's key unique.
func (t *Tx) LogClaims(id model.RunID, h *frontier.Host, list []string) {
	t.overwrite(Key{Frontier, claimsPart(id), fmt.Sprintf("%s/%010d", h.Name, h.Version)}, claims{URLs: list})
}

// Claimed reads the records of about limit logged URLs, host by host, from the cursor after. It returns the next
// cursor, or "" at the end.
func (s *Store) Claimed(ctx context.Context, id model.RunID, after string, limit int) ([]*model.Seen, string, error) {
	r := Range{Table: Frontier, Part: claimsPart(id), After: after, Limit: 100}
	var list []string
	for more := true; more && len(list) < limit; {
		items, err := s.tables.Scan(ctx, r)
		if err != nil {
			return nil, "", err
		}
		for _, item := range items {
			var c claims
			if err := decode(item, &c); err != nil {
				return nil, "", err
			}
			list, r.After = append(list, c.URLs...), item.Sort
		}
		more = len(items) == r.Limit
		if !more {
			r.After = ""
		}
	}
	records, err := s.Seen(ctx, id.Source, list...)
	return records, r.After, err
}

// DeleteRunLogs deletes the claims and the loss reports of a run that has ended.
func (s *Store) DeleteRunLogs(ctx context.Context, id model.RunID) error {
	if err := s.deletePart(ctx, Frontier, claimsPart(id)); err != nil {
		return err
	}
	return s.deletePart(ctx, Frontier, lossesPart(id))
}
