package api

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

const defaultCrawlLimit = 10_000

// settleCrawl turns the options that bound a crawl into settings.
func (r *request) settleCrawl() error {
	s, seed := &r.settings, r.urls[0]
	allowed := min(s.MaxPages, s.MaxPagesPerHost)
	if r.limit > allowed {
		return fmt.Errorf("limit: this server allows %d pages at most", allowed)
	}
	s.MaxPages = cmp.Or(r.limit, min(defaultCrawlLimit, allowed))
	if err := cmp.Or(r.addPatterns("include", r.include), r.addPatterns("exclude", r.exclude)); err != nil {
		return err
	}
	switch {
	case r.external:
		s.Scope = config.ScopeWeb
	case r.subdomains:
		s.Scope = config.ScopeDomain
	case r.wholeHost:
		s.Scope = config.ScopeHost
	default:
		s.Scope = config.ScopePrefix
		// To a client /blog means what is below it, while a prefix scope would take it for a page in the folder /.
		// The pattern has no anchor, as /blog may redirect to /en/blog/.
		if urls.MayBeFolder(seed) && len(s.Include) == 0 {
			s.Include = []string{urls.OnPath(regexp.QuoteMeta(urls.PathQuery(seed)) + "/")}
		}
	}
	if r.ignoreQueries {
		if strings.Contains(seed, "?") {
			return errors.New("ignoreQueryParameters: it leaves out every URL with a query, so give a url without one")
		}
		s.Exclude = append(s.Exclude, `\?`)
	}
	patterns, err := urls.NewPatterns(nil, s.Exclude)
	if err == nil && patterns.Excluded(seed).Rule != "" {
		err = errors.New("url: excludePaths or the server's exclude leaves it out, so the crawl would be empty")
	}
	return err
}

func (r *request) addPatterns(key string, patterns []string) error {
	if len(patterns) > maxPatterns {
		return fmt.Errorf("%sPaths: use %d at most", key, maxPatterns)
	}
	// They are checked as the client wrote them, so that an error quotes its own text.
	if err := config.Add(new(config.Settings), key, patterns...); err != nil {
		return fmt.Errorf("%sPaths: %w", key, err)
	}
	if !r.wholeURL {
		patterns = model.Map(patterns, urls.OnPath)
	}
	return config.Add(&r.settings, key, patterns...)
}
