package summary

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// maxSeeds is the most seeds that a summary comments on. A longer list is meant to share a source, and is bound to
// have some dead or moved URLs.
const maxSeeds = 5

// Seeds is what a summary knows of a command's seeds. It stays empty if they are more than maxSeeds.
type Seeds struct {
	urls, joined []string
}

// Watch makes a request fill in the seeds. It asks the store as soon as they have been read, which is before they
// widen the scope.
func (s *Seeds) Watch(ctx context.Context, from *store.Store, in *seed.Request) {
	read, source := in.Read, in.Source
	if read == nil {
		return
	}
	in.Read = func(yield func(string) error, bad func(seeds.Problem)) error {
		var list []string
		err := read(func(url string) error {
			if len(list) <= maxSeeds {
				list = append(list, url)
			}
			return yield(url)
		}, bad)
		if err == nil && len(list) <= maxSeeds {
			s.urls = list
			s.joined, err = ifAllNew(ctx, from, source, model.Union(model.Map(list, urls.Origin), nil))
		}
		return err
	}
}

// readSeeds notes the seeds that the run found dead, or moved to another host. It names only their origins, since the
// rest of a seed may hold a key.
func (s *Summary) readSeeds(ctx context.Context, from *store.Store) error {
	records, err := from.Seen(ctx, s.Source, s.caller.Seeds.urls...)
	for _, seen := range records {
		switch last := seen.Last; {
		case seen.Run != s.Run:
		case last.Outcome.Dead():
			s.DeadSeeds++
		case last.Outcome == model.Redirect && urls.HostKey(last.RedirectTo) != urls.HostKey(seen.URL):
			s.MovedTo = model.Union(s.MovedTo, []string{urls.Origin(last.RedirectTo)})
		}
	}
	return err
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
