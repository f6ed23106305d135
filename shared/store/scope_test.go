package store_test

import (
	"slices"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

func TestTheScopeHasExactlyTheKeysThatWereAdded(t *testing.T) {
	s := open(t)
	keysOf := func(seed string) []string { return append(urls.SeedKeys(seed), urls.OriginKey(seed)) }
	seeds := []string{
		"https://docs.a.example/guide/", "https://www.a.example/", "http://a.example:8080/", "https://docs.a.example/",
		"http://[::1]:81/", "https://b.example/x/",
	}
	all := slices.Concat(model.Map(seeds, keysOf)...)
	var added []string
	for _, seed := range seeds {
		must(t, s.AddScope(t.Context(), "a", keysOf(seed)))
		added = append(added, keysOf(seed)...)
		found, err := s.InScope(t.Context(), "a", all)
		must(t, err)
		for i, key := range all {
			if found[i] != slices.Contains(added, key) {
				t.Errorf("after %s, finding %s gives %v", seed, key, found[i])
			}
		}
	}
}
