package crawler

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNoSourceExpiresEarlyOrPaysForATierThatItLeaves(t *testing.T) {
	needCDK(t)
	rules, err := lifecycle(sourcesOf(t,
		"defaults: {retention: 365d, max_age: 1d}\nsources: {a: {retention: 70d}, ab: {retention: 3650d}, c: {}}"))
	must(t, err)
	want := map[string]string{
		"warc/a/": "[30] 70", "rows/a/": "[] 70", "links/a/": "[] 70", "warc/ab/": "[30 90] 3650", "rows/ab/": "[] 3650",
		"warc/c/": "[30 90] 365", "rows/c/": "[] 365",
		"warc/upload/": "[30 90] 3650", "rows/cars/": "[] 3650", "links/.job-7/": "[] 3650",
	}
	got := map[string]string{}
	for folder := range want {
		for _, r := range rules {
			if !strings.HasPrefix(folder, *r.Prefix) {
				continue
			}
			var moves []float64
			if r.Transitions != nil {
				for _, move := range *r.Transitions {
					moves = append(moves, *move.TransitionAfter.ToDays(nil))
				}
			}
			got[folder] += fmt.Sprint(moves, " ", *r.Expiration.ToDays(nil))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the days of the moves and of the expiry:\n%s", diff)
	}
}

func TestPrefixesNeverOverlapAndCoverEveryNamedSource(t *testing.T) {
	alike := "sources:\n  site-500: {retention: 100d}\n"
	for i := range 500 {
		alike += fmt.Sprintf("  site-%d: {}\n", i)
	}
	short := "{retention: 100d}"
	for _, settings := range []string{
		"", "sources: {a: {}, b: {}}", "sources: {a: {retention: 9000d}, b: {}}", fleet(maxPrefixes - 2), alike,
		strings.ReplaceAll("sources: {a: S, b: S, c: S, de: S, default: S, e: S, e.x: {}, Z: S}", "S", short),
	} {
		sources := sourcesOf(t, settings)
		kept, err := retentionByPrefix(sources)
		must(t, err)
		prefixes := slices.Sorted(maps.Keys(kept))
		if len(prefixes) > maxPrefixes {
			t.Errorf("%.60q: %d prefixes", settings, len(prefixes))
		}
		for i := 1; i < len(prefixes); i++ {
			if strings.HasPrefix(prefixes[i], prefixes[i-1]) {
				t.Errorf("%.60q: %q overlaps %q", settings, prefixes[i], prefixes[i-1])
			}
		}
		for name, s := range sources.Named {
			i := slices.IndexFunc(prefixes, func(p string) bool { return strings.HasPrefix(name+"/", p) })
			if i < 0 || kept[prefixes[i]] != retentionDays(s) {
				t.Errorf("%.60q: source %s has no rule for its retention", settings, name)
			}
		}
	}
	if _, err := retentionByPrefix(sourcesOf(t, fleet(maxPrefixes))); err == nil || !strings.Contains(err.Error(), "room for 332") {
		t.Errorf("too many retentions: %v", err)
	}
}
