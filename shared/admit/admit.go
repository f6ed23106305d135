// Package admit decides which links a run takes in, and names the rule that refuses each of the others. linkextract and
// `weft why` both use it, so they cannot disagree. It may import model, the rules and store.
package admit

import (
	"context"
	"fmt"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// Names of rules. Package urls names the patterns and the built-in filters.
const (
	Scope         = model.RuleScope
	MaxDepth      = "max_depth"
	RedirectChain = "redirect_chain"
	SitemapDepth  = "sitemap_depth"
	ArticlePages  = "article_pages"
	Unstorable    = "url_length"
	extension     = "extension"
)

const (
	maxRedirects    = 10
	maxSitemapDepth = 5
	// MaxArticlePages bounds what next_page joins.
	MaxArticlePages = 100
	// MaxHostName is the longest name that DNS allows.
	MaxHostName = 253
	// maxSeedLength bounds seeds, which the built-in filters do not check.
	maxSeedLength = 8192
	cachedKeys    = 20_000
)

// Rules are one run's rules. They are safe for concurrent use.
type Rules struct {
	store    *store.Store
	source   string
	settings config.Settings
	patterns *urls.Patterns
	// fetched is the content types that are fetched: those wanted, and HTML for its links.
	fetched []string
	// known caches the scope keys that exist. A missing key is not cached, since it may be added at any time.
	known *lru.Cache[string, struct{}]
}

// New compiles the rules of a source under the given settings.
func New(s *store.Store, source string, settings config.Settings) (*Rules, error) {
	patterns, err := urls.NewPatterns(settings.Include, settings.Exclude)
	if err != nil {
		return nil, err
	}
	known, err := lru.New[string, struct{}](cachedKeys)
	return &Rules{
		store: s, source: source, settings: settings, patterns: patterns, known: known,
		fetched: append(slices.Clone(settings.Types), "html"),
	}, err
}

// Judge returns, for each link, the first rule that refuses it. The user's rules come before the built-in ones, and
// max_depth comes last, so that it is named only where a higher limit would help. A sitemap, a feed or an attachment
// outside the scope is admitted, and marked Aside in links.
func (r *Rules) Judge(ctx context.Context, links []model.Link, now time.Time) ([]urls.Refusal, error) {
	refusals := make([]urls.Refusal, len(links))
	var open []int
	var list []string
	for i, link := range links {
		refusals[i] = r.patterns.Excluded(link.URL)
		if refusals[i].Rule == "" && !link.Seed && !link.Asset && !link.Errand && !link.Probe && link.After == "" {
			open, list = append(open, i), append(list, link.URL)
		}
	}
	inside, err := r.inScope(ctx, list)
	if err != nil {
		return nil, err
	}
	for n, i := range open {
		// A page that next_page leads to is exempt from include.
		if links[i].Part == 0 {
			refusals[i] = r.patterns.NotIncluded(links[i].URL)
		}
		if refusals[i].Rule == "" && !inside[n] {
			refusals[i] = urls.Refusal{Rule: Scope, Detail: scopeDetails[r.settings.Scope]}
		}
		links[i].Aside = r.wantedAside(links[i], refusals[i].Rule)
		if links[i].Aside {
			refusals[i] = urls.Refusal{}
		}
	}
	for i, link := range links {
		if refusals[i].Rule == "" {
			refusals[i] = r.limits(link, now)
		}
	}
	return refusals, nil
}

// UsersOwn reports whether a rule comes from the user's settings.
func UsersOwn(rule string) bool {
	return slices.Contains([]string{"exclude", "include", Scope, MaxDepth}, rule)
}

var scopeDetails = map[string]string{
	config.ScopePrefix: "outside the seeds' folders (scope: prefix)",
	config.ScopeHost:   "not on a seed's host (scope: host)",
	config.ScopeDomain: "not in a seed's domain (scope: domain)",
}

func (r *Rules) limits(link model.Link, now time.Time) urls.Refusal {
	switch {
	case len(link.URL) > maxSeedLength || len(urls.Host(link.URL)) > MaxHostName:
		return urls.Refusal{Rule: Unstorable, Detail: "the URL or its host name is too long"}
	case link.Listing && link.Hops > maxSitemapDepth:
		return urls.Refusal{
			Rule: SitemapDepth, Detail: fmt.Sprintf("behind more than %d sitemap indexes or redirects", maxSitemapDepth),
		}
	case link.Hops > maxRedirects:
		return urls.Refusal{
			Rule: RedirectChain, Detail: fmt.Sprintf("behind more than %d redirects in a row", maxRedirects),
		}
	case link.Part >= MaxArticlePages:
		return urls.Refusal{Rule: ArticlePages, Detail: fmt.Sprintf("an article has at most %d pages", MaxArticlePages)}
	case link.Asset && !r.settings.Assets:
		return urls.Refusal{Rule: model.RuleAsset, Detail: "assets is off"}
	case link.Probe && !r.settings.CheckLinks:
		return urls.Refusal{Rule: model.RuleProbe, Detail: "check_links is off"}
	case link.Seed, link.After != "":
		return urls.Refusal{}
	}
	// Sitemaps, assets and probes are wanted whatever their extension.
	refusal := urls.Builtin(link.URL, r.fetched, now)
	exempt := refusal.Rule == extension && (link.Listing || link.Asset || link.Probe)
	if refusal.Rule != "" && !exempt {
		return refusal
	}
	if refusal := r.action(link); refusal.Rule != "" {
		return refusal
	}
	if link.Depth > r.settings.MaxDepth && !link.Probe {
		return urls.Refusal{
			Rule: MaxDepth, Detail: fmt.Sprintf("at depth %d, and max_depth is %d", link.Depth, r.settings.MaxDepth),
		}
	}
	return urls.Refusal{}
}
