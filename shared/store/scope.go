package store

import (
	"context"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// scopeRecord says that a source's scope has a key. A seed adds several keys for its site, so the record of a host's
// key also holds those that were added with it, and they need no records of their own.
type scopeRecord struct {
	model.Versioned
	key  string
	With []string `json:"with,omitempty"`
}

// maxScopeWith keeps a record small, however many ports the seeds on one host have.
const maxScopeWith = 8

func scopeKey(source, key string) Key { return Key{Seen, "scope/" + source + "/" + hash(key), "-"} }

func (s *Store) scopeRecords(ctx context.Context, source string, keys []string) ([]*scopeRecord, error) {
	blank := func(key string) *scopeRecord { return &scopeRecord{key: key} }
	return load(ctx, s, keys, blank, func(r *scopeRecord) Key { return scopeKey(source, r.key) })
}

// withSites reports, for each of the scope keys, whether the record of its site has it.
func (s *Store) withSites(ctx context.Context, source string, keys []string) ([]bool, error) {
	sites, err := s.scopeRecords(ctx, source, model.Map(keys, urls.SiteKey))
	found := make([]bool, len(keys))
	for i, site := range sites {
		found[i] = site.Exists() && (site.key == keys[i] || slices.Contains(site.With, keys[i]))
	}
	return found, err
}

// InScope reports, for each of the scope keys, whether a seed of the source has added it.
func (s *Store) InScope(ctx context.Context, source string, keys []string) ([]bool, error) {
	found, err := s.withSites(ctx, source, keys)
	if err != nil {
		return nil, err
	}
	var unsure []int
	for i, key := range keys {
		if !found[i] && urls.SiteKey(key) != key {
			unsure = append(unsure, i)
		}
	}
	own, err := s.scopeRecords(ctx, source, model.Map(unsure, func(i int) string { return keys[i] }))
	for n, r := range own {
		found[unsure[n]] = r.Exists()
	}
	return found, err
}

// AddScope adds distinct scope keys to a source. None is ever removed, and a record never changes.
func (s *Store) AddScope(ctx context.Context, source string, keys []string) error {
	// A read costs a fifth of a write, and a seed's result adds most of the seed's keys again.
	found, err := s.withSites(ctx, source, keys)
	if err != nil {
		return err
	}
	var records []*scopeRecord
	sites := map[string]*scopeRecord{}
	for i, key := range keys {
		if !found[i] && urls.SiteKey(key) == key {
			sites[key] = &scopeRecord{key: key}
			records = append(records, sites[key])
		}
	}
	for i, key := range keys {
		switch site := sites[urls.SiteKey(key)]; {
		case found[i] || sites[key] != nil:
		case site != nil && len(site.With) < maxScopeWith:
			site.With = append(site.With, key)
		default:
			records = append(records, &scopeRecord{key: key})
		}
	}
	var t Tx
	for _, r := range records {
		t.put(scopeKey(source, r.key), r, time.Time{})
	}
	applied, err := s.CommitEach(ctx, &t)
	// A record that another writer has made first may hold other keys.
	var left []string
	for i, ok := range applied {
		if !ok {
			left = append(left, records[i].With...)
		}
	}
	if err != nil || len(left) == 0 {
		return err
	}
	return s.AddScope(ctx, source, left)
}
