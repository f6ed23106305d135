package admit

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// inScope reports for each URL whether it is in the scope that the source's seeds span.
func (r *Rules) inScope(ctx context.Context, list []string) ([]bool, error) {
	if r.settings.Scope == config.ScopeWeb {
		return slices.Repeat([]bool{true}, len(list)), nil
	}
	key := urls.HostKey
	if r.settings.Scope == config.ScopeDomain {
		key = urls.DomainKey
	}
	keys := make([][]string, len(list))
	for i, u := range list {
		keys[i] = []string{key(u)}
	}
	inside, err := r.anyPresent(ctx, keys)
	if err != nil || r.settings.Scope != config.ScopePrefix {
		return inside, err
	}
	// Folder keys are read only for URLs on a seed's host.
	for i, u := range list {
		keys[i] = nil
		if inside[i] {
			keys[i] = urls.FolderKeys(u)
		}
	}
	return r.anyPresent(ctx, keys)
}

// wantedAside reports whether a link is taken in although rule, which is include, scope or none, refuses it.
func (r *Rules) wantedAside(link model.Link, rule string) bool {
	if link.Listing {
		return rule != ""
	}
	return rule == Scope && link.Attachment != "" && r.settings.Wants(link.Attachment) &&
		urls.HostKey(link.URL) == urls.HostKey(link.Via)
}

// anyPresent reports for each group of scope keys whether the source has one of them.
func (r *Rules) anyPresent(ctx context.Context, groups [][]string) ([]bool, error) {
	found := make([]bool, len(groups))
	var ask []string
	for i, keys := range groups {
		found[i] = slices.ContainsFunc(keys, r.known.Contains)
		if !found[i] {
			ask = append(ask, keys...)
		}
	}
	slices.Sort(ask)
	ask = slices.Compact(ask)
	present, err := r.store.InScope(ctx, r.source, ask)
	if err != nil {
		return nil, err
	}
	for i, keys := range groups {
		for _, key := range keys {
			if n, asked := slices.BinarySearch(ask, key); asked && present[n] {
				found[i] = true
				r.known.Add(key, struct{}{})
			}
		}
	}
	return found, nil
}

// Extend adds scope keys to the source.
func (r *Rules) Extend(ctx context.Context, keys []string) error {
	keys = slices.DeleteFunc(slices.Clone(keys), r.known.Contains)
	slices.Sort(keys)
	keys = slices.Compact(keys)
	if err := r.store.AddScope(ctx, r.source, keys); err != nil {
		return err
	}
	for _, key := range keys {
		r.known.Add(key, struct{}{})
	}
	return nil
}

// SeedOrigin reports whether the URL is on the origin of a seed that the user gave. The target of a seed's redirect
// does not count, so a site cannot pass the user's credentials or trust to another.
func (r *Rules) SeedOrigin(ctx context.Context, u string) (bool, error) {
	found, err := r.anyPresent(ctx, [][]string{{urls.OriginKey(u)}})
	return err == nil && found[0], err
}
