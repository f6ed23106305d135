package admit_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

const docs = "https://example.org/docs/"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *store.Store {
	folder, err := local.Open(t.TempDir(), local.Options{Create: true, Crawls: true, Volatile: true})
	must(t, err)
	t.Cleanup(func() { must(t, folder.Close()) })
	return store.New(folder.Tables, folder.Bucket)
}

// seeded returns the rules of a new source whose one seed is docs.
func seeded(t *testing.T, settings config.Settings) *admit.Rules {
	rules, err := admit.New(newStore(t), "a", settings)
	must(t, errors.Join(err, rules.Extend(t.Context(), urls.SeedKeys(docs))))
	return rules
}

// expect judges the links in one call, and compares the names of the rules that refuse them.
func expect(t *testing.T, rules *admit.Rules, want map[model.Link]string) {
	t.Helper()
	var links []model.Link
	for link := range want {
		links = append(links, link)
	}
	refusals, err := rules.Judge(t.Context(), links, time.Now())
	must(t, err)
	for i, link := range links {
		link.Aside = false
		if got := refusals[i]; got.Rule != want[link] || (got.Rule != "") != (got.Detail != "") {
			t.Errorf("%+v: got %+v, want rule %q", link, got, want[link])
		}
	}
}

func TestEachScopeAdmitsMoreThanTheLast(t *testing.T) {
	outward := []string{docs + "a/b", "https://example.org/blog/", "https://shop.example.org/", "https://example.com/docs/"}
	for widest, scope := range []string{config.ScopePrefix, config.ScopeHost, config.ScopeDomain, config.ScopeWeb} {
		t.Run(scope, func(t *testing.T) {
			settings := config.Default()
			settings.Scope = scope
			want := map[model.Link]string{}
			for i, url := range outward {
				want[model.Link{URL: url}] = ""
				if i > widest {
					want[model.Link{URL: url}] = admit.Scope
				}
			}
			expect(t, seeded(t, settings), want)
		})
	}
}

func TestLimitsAndTheirExemptions(t *testing.T) {
	const outside = "https://example.com/"
	expect(t, seeded(t, config.Default()), map[model.Link]string{
		{URL: docs, Depth: 50}:                              "",
		{URL: docs, Depth: 51}:                              admit.MaxDepth,
		{URL: docs, Hops: 10}:                               "",
		{URL: docs, Hops: 11}:                               admit.RedirectChain,
		{URL: docs, Listing: true, Hops: 5}:                 "",
		{URL: docs, Listing: true, Hops: 6}:                 admit.SitemapDepth,
		{URL: docs, Part: admit.MaxArticlePages - 1}:        "",
		{URL: docs, Part: admit.MaxArticlePages}:            admit.ArticlePages,
		{URL: docs + "a.zip"}:                               "extension",
		{URL: docs + "a.zip", Listing: true}:                "",
		{URL: docs + "a.css", Asset: true}:                  model.RuleAsset,
		{URL: outside + "a.zip", Seed: true}:                "",
		{URL: outside, After: "hash", Depth: 51}:            "",
		{URL: docs + strings.Repeat("a", 8192), Seed: true}: admit.Unstorable,
	})
	settings := config.Default()
	settings.Assets = true
	expect(t, seeded(t, settings), map[model.Link]string{{URL: outside + "a.css", Asset: true}: ""})
}

func TestTheFirstRuleThatRefusesIsNamed(t *testing.T) {
	settings := config.Default()
	settings.Include, settings.Exclude = []string{"guide"}, []string{"draft"}
	expect(t, seeded(t, settings), map[model.Link]string{
		{URL: "https://example.com/draft.zip", Depth: 51}: "exclude",
		{URL: "https://example.com/other.zip", Depth: 51}: "include",
		{URL: "https://example.com/guide.zip", Depth: 51}: admit.Scope,
		{URL: docs + "guide.zip", Depth: 51}:              "extension",
		{URL: docs + "guide", Depth: 51}:                  admit.MaxDepth,
		{URL: docs + "guide"}:                             "",
		{URL: docs + "draft", Seed: true}:                 "exclude",
		{URL: docs + "other", Seed: true}:                 "",
		{URL: docs + "other", Part: 1}:                    "",
	})
}

func TestASitemapOutsideTheScopeIsReadOnlyForItsLinks(t *testing.T) {
	links := []model.Link{{URL: docs + "sitemap.xml", Listing: true}, {URL: "https://example.com/sitemap.xml", Listing: true}}
	refusals, err := seeded(t, config.Default()).Judge(t.Context(), links, time.Now())
	must(t, err)
	if refusals[0].Rule+refusals[1].Rule != "" || links[0].Aside || !links[1].Aside {
		t.Errorf("got %+v for %+v", refusals, links)
	}
}

func TestAWiderScopeReachesOtherWorkersButNotOtherSources(t *testing.T) {
	s, rules := newStore(t), map[string]*admit.Rules{}
	for name, source := range map[string]string{"writer": "a", "reader": "a", "other": "b"} {
		var err error
		rules[name], err = admit.New(s, source, config.Default())
		must(t, err)
	}
	expect(t, rules["reader"], map[model.Link]string{{URL: docs}: admit.Scope})
	must(t, rules["writer"].Extend(t.Context(), append(urls.SeedKeys(docs), urls.SeedKeys(docs)...)))
	expect(t, rules["reader"], map[model.Link]string{{URL: docs}: ""})
	expect(t, rules["other"], map[model.Link]string{{URL: docs}: admit.Scope})
}

func TestOnlyTheExactOriginOfASeedIsTrusted(t *testing.T) {
	rules := seeded(t, config.Default())
	must(t, rules.Extend(t.Context(), []string{urls.OriginKey(docs)}))
	for url, want := range map[string]bool{
		"https://example.org/blog/": true, "http://example.org/docs/": false,
		"https://example.org:8443/docs/": false, "https://shop.example.org/docs/": false,
	} {
		if got, err := rules.SeedOrigin(t.Context(), url); got != want || err != nil {
			t.Errorf("%s: got %v, %v", url, got, err)
		}
	}
}
