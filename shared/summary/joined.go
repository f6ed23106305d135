package summary

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// maxJoined is the most sites whose joining is reported. A longer list of seeds is meant to share a source.
const maxJoined = 5

// WatchSeeds makes a request note its seeds' origins in joined, if its source has been crawled and has none of those
// sites. It asks when the seeds have been read, which is before they widen the scope.
func WatchSeeds(ctx context.Context, from *store.Store, in *seed.Request, joined *[]string) {
	read, source := in.Read, in.Source
	if read == nil {
		return
	}
	in.Read = func(yield func(string) error, bad func(seeds.Problem)) error {
		var origins []string
		err := read(func(url string) error {
			if len(origins) <= maxJoined && !slices.Contains(origins, urls.Origin(url)) {
				origins = append(origins, urls.Origin(url))
			}
			return yield(url)
		}, bad)
		if err == nil && len(origins) <= maxJoined {
			*joined, err = ifAllNew(ctx, from, source, origins)
		}
		return err
	}
}

// ifAllNew returns the origins if the source has been crawled, and none of the origins is a site of its scope.
func ifAllNew(ctx context.Context, from *store.Store, source string, origins []string) ([]string, error) {
	last, err := from.LastRun(ctx, source)
	if err != nil || !last.Exists() {
		return nil, err
	}
	for _, origin := range origins {
		key := urls.HostKey(origin + "/")
		if hasPort := !strings.HasSuffix(origin, urls.Host(origin+"/")); hasPort {
			key = urls.OriginKey(origin + "/")
		}
		known, err := from.InScope(ctx, source, []string{key})
		if err != nil || known[0] {
			return nil, err
		}
	}
	return origins, nil
}

// excludeJoined returns the flags that take the joined sites out of the source. They repeat the source's own patterns,
// which a flag would replace.
func (s *Summary) excludeJoined() (flags []string) {
	patterns := slices.Clone(s.run.Settings.Exclude)
	for _, origin := range s.Joined {
		_, site, _ := strings.Cut(origin, "://")
		patterns = append(patterns, `^https?://(www\.)?`+regexp.QuoteMeta(strings.TrimPrefix(site, "www."))+"/")
	}
	for _, pattern := range patterns {
		flags = append(flags, "--exclude", pattern)
	}
	return flags
}
