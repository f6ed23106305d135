package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

const defaultMapLimit = 5000

type mapLink struct {
	URL         string `json:"url"`
	Title       string `json:"title,omitzero"`
	Description string `json:"description,omitzero"`
}

// mapSite lists the links of a page and of its site's sitemaps. Its run includes no link, so it fetches only those, and
// stores all that they lead to as refused.
func (s service) mapSite(w http.ResponseWriter, in *http.Request) (any, error) {
	r, err := s.read(w, in, inMap)
	if err != nil {
		return nil, err
	}
	r.settings.Include, r.settings.MaxDepth = []string{"^$"}, 1
	g, err := s.await(in.Context(), r, jobs.Map)
	if err != nil {
		return nil, err
	}
	found := newSiteMap(r)
	if err := found.collect(in.Context(), g); err != nil {
		return nil, err
	}
	if !found.answered {
		return nil, g.whyNothing(in.Context(), r)
	}
	response := success{"links": found.links}
	if g.job.State == jobs.Cancelled {
		response["warning"] = "the timeout came before all sitemaps were read; give a longer one for more"
	}
	return response, nil
}

// siteMap is the links that a map returns.
type siteMap struct {
	*request
	words []string
	// hosts has those of the request's URL and of its redirects' target, without "www.".
	hosts []string
	links []mapLink
	// listed has the index of each link, by its URL, or by what precedes the query if queries are ignored.
	listed map[string]int
	// answered is set once the site has given a page or a link, whether or not the request wants it.
	answered bool
}

func newSiteMap(r *request) *siteMap {
	r.limit = cmp.Or(r.limit, defaultMapLimit)
	return &siteMap{
		request: r, words: strings.Fields(strings.ToLower(r.search)), hosts: []string{site(r.urls[0])},
		links: []mapLink{}, listed: map[string]int{},
	}
}

func (m *siteMap) collect(ctx context.Context, g reading) error {
	list, _ := g.lists()
	list = slices.DeleteFunc(slices.Clone(list), func(e entry) bool { return e.Depth > 0 || e.Outcome != model.OK })
	err := g.each(ctx, list, func(d document) bool {
		m.hosts, m.answered = append(m.hosts, site(d.Metadata.URL)), true
		if !m.settings.SitemapsOnly {
			m.add(mapLink{d.Metadata.URL, d.Metadata.Title, d.Metadata.Description})
		}
		return true
	})
	if err != nil || len(m.links) >= m.limit {
		return err
	}
	for refused, err := range g.reader.Store.AllRefused(ctx, g.job.Run.ID.Source) {
		for _, link := range refused {
			m.answered = true
			if link.Rule == model.RuleInclude && m.isPage(link.URL) {
				m.add(mapLink{URL: link.URL})
			}
		}
		if err != nil || len(m.links) >= m.limit {
			return err
		}
	}
	return nil
}

// isPage reports whether a URL is on the site, and passes the built-in rules of a crawl.
func (m *siteMap) isPage(url string) bool {
	host := site(url)
	onSite := slices.ContainsFunc(m.hosts, func(own string) bool {
		return host == own || m.subdomains && strings.HasSuffix(host, "."+own)
	})
	return onSite && urls.Builtin(url, m.settings.Types, time.Now()).Rule == "" && new(urls.Patterns).Action(url).Rule == ""
}

func (m *siteMap) add(link mapLink) {
	text := strings.ToLower(link.URL + " " + link.Title)
	if slices.ContainsFunc(m.words, func(word string) bool { return !strings.Contains(text, word) }) {
		return
	}
	key := link.URL
	if m.ignoreQueries {
		key, _, _ = strings.Cut(key, "?")
	}
	switch i, listed := m.listed[key]; {
	case listed && len(link.URL) < len(m.links[i].URL):
		m.links[i] = link
	case !listed && len(m.links) < m.limit:
		m.listed[key], m.links = len(m.links), append(m.links, link)
	}
}

func site(url string) string { return strings.TrimPrefix(urls.Host(url), "www.") }
