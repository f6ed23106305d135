package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/config"
)

func TestEveryRouteNeedsTheKey(t *testing.T) {
	w := newWorld(t, nil)
	for _, path := range []string{"/v2/scrape", "/v2/crawl/x?skip=1", "/v2/crawl/active", "/v1/scrape"} {
		for _, given := range []string{"", "Bearer ", "Bearer other", "Basic " + key} {
			if r := w.call("GET", path, nil, "Authorization", given); r.code != 401 {
				t.Errorf("%s with %q gave %d", path, given, r.code)
			}
		}
	}
}

func TestErrorsHaveTheirStatus(t *testing.T) {
	w := newWorld(t, map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /private", "/slow": "silence", "/a": "-> /b", "/b": "-> /a",
	})
	for _, c := range []struct {
		method, path string
		body         fields
		want         string
	}{
		{"POST", "/v2/search", nil, "404 NOT_FOUND"},
		{"GET", "/v2/crawl/unknown", nil, "404 NOT_FOUND"},
		{"POST", "/v2/scrape", fields{"url": strings.Repeat("a", 4<<20)}, "413 BAD_REQUEST"},
		{"POST", "/v2/scrape", fields{"url": "SITE/", "mobile": true}, "400 BAD_REQUEST"},
		{"POST", "/v2/scrape", fields{"url": "SITE/private"}, "403 DISALLOWED"},
		{"POST", "/v2/scrape", fields{"url": "SITE/a"}, "422 REDIRECT_LOOP"},
		{"POST", "/v2/map", fields{"url": "SITE/lost"}, "422 MISSING"},
		{"POST", "/v2/scrape", fields{"url": "SITE/slow", "timeout": 200}, "408 SCRAPE_TIMEOUT"},
	} {
		if r := w.call(c.method, c.path, c.body); fmt.Sprint(r.code, " ", r.Code) != c.want || r.Error == "" {
			t.Errorf("%s %.60s gave %d %s: %s; want %s", c.path, fmt.Sprint(c.body), r.code, r.Code, r.Error, c.want)
		}
	}
}

func TestAPrivateAddressNeedsTheSettingsFile(t *testing.T) {
	w := newWorld(t, map[string]string{"/": page("Home")}, func(s *config.Settings) { s.AllowPrivate = false })
	for _, path := range []string{"/v2/scrape", "/v2/map"} {
		if r := w.call("POST", path, fields{"url": "SITE/"}); r.code != 403 || r.Code != "PRIVATE_ADDRESS" {
			t.Errorf("%s gave %+v", path, r)
		}
	}
	w.equal("requests", w.requests())
}

func TestAScrapeGivesItsFormats(t *testing.T) {
	const latin = "<html><meta charset=latin1><title>Caf\xe9</title><p>Caf\xe9 <img src=cup.png alt=Cup><a href=/b>b</a>"
	w := newWorld(t, map[string]string{"/old": "-> /cafe", "/cafe": latin})
	d := data[document](w.call("POST", "/v2/scrape",
		fields{"url": "SITE/old#top", "formats": []string{"html", "rawHtml", "links", "images"}}))
	w.equal("metadata", []string{d.Metadata.SourceURL, d.Metadata.URL, d.Markdown}, "/old#top", "/cafe", "")
	w.equal("links and images", slices.Concat(d.Links, d.Images), "/b", "/cup.png")
	if !strings.Contains(d.HTML, "<p>Café") || d.RawHTML != strings.ReplaceAll(latin, "\xe9", "é") {
		t.Errorf("the html is %q, and the raw one %q", d.HTML, d.RawHTML)
	}
	w.equal("requests", w.requests(), "/cafe", "/old", "/robots.txt")
}

func TestAScrapeChoosesItsContent(t *testing.T) {
	w := newWorld(t, map[string]string{"/": page("Home")})
	for want, body := range map[string]fields{
		"false true": {},
		"true true":  {"onlyMainContent": false},
		"true false": {"onlyMainContent": false, "excludeTags": []string{"main"}},
	} {
		body["url"] = "SITE/"
		got := data[document](w.call("POST", "/v2/scrape", body)).Markdown
		if fmt.Sprint(strings.Contains(got, "menu"), strings.Contains(got, "paragraph")) != want {
			t.Errorf("%v gave %q", body, got)
		}
	}
}

func TestAnErrorPageIsADocument(t *testing.T) {
	w := newWorld(t, map[string]string{"/403": "status 403", "/410": "status 410"})
	for _, status := range []int{403, 404, 410} {
		d := data[document](w.call("POST", "/v2/scrape", fields{"url": fmt.Sprint("SITE/", status)}))
		if d.Metadata.StatusCode != status || d.Metadata.Error == "" {
			t.Errorf("%d gave %+v", status, d)
		}
	}
}

func TestAMapFetchesOnlyThePageAndTheSitemaps(t *testing.T) {
	w := newWorld(t, map[string]string{
		"/robots.txt": "Sitemap: SITE/index.xml",
		"/index.xml":  "<sitemapindex><sitemap><loc>SITE/pages.xml</loc></sitemap></sitemapindex>",
		"/pages.xml":  "<urlset><url><loc>SITE/listed</loc></url><url><loc>SITE/both</loc></url></urlset>",
		"/":           page("Home", "/both?from=home", "/both", "/a.zip", "/wp-login.php", "http://other.localhost/"),
	})
	for want, body := range map[string]fields{
		"/ /both /both?from=home /listed": {},
		"/ /both /listed":                 {"ignoreQueryParameters": true},
		"/ /both /both?from=home":         {"sitemap": "skip"},
		"/both /listed":                   {"sitemap": "only"},
		"/listed":                         {"search": "LIST"},
		"/":                               {"limit": 1},
	} {
		body["url"] = "SITE"
		var got []string
		for _, link := range w.call("POST", "/v2/map", body).Links {
			got = append(got, link.URL)
		}
		w.equal(fmt.Sprint(body), slices.Sorted(slices.Values(got)), strings.Fields(want)...)
	}
	w.equal("requests", slices.Compact(w.requests()), "/", "/index.xml", "/pages.xml", "/robots.txt")
}
