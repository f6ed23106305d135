package simulation

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// subdomains returns a web with a domain's own site, and the given number of subdomains.
func subdomains(hosts, pages int) *web {
	w := newWeb()
	w.addSite("www.big", pages, 0)
	for i := range hosts {
		w.addSite(fmt.Sprintf("s%d.big", i), pages, 0)
	}
	return w
}

// mostHostsInOneDelay is the most hosts to which a request started within less than one delay.
func (w *world) mostHostsInOneDelay() (most int) {
	for i, first := range w.web.log {
		hosts := map[string]bool{}
		for _, r := range w.web.log[i:] {
			if r.start.Sub(first.start) < w.settings.Delay {
				hosts[urls.Host(r.url)] = true
			}
		}
		most = max(most, len(hosts))
	}
	return most
}

func TestPerDomainHoldsThroughFaults(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, crawl func(*world)) {
		for seed, perDomain := range []int{8, 3, 1} {
			f := faults{atRandom: 0.01 * float64(seed), repeat: 0.3, skew: time.Second * time.Duration(seed%2)}
			simulate(t, uint64(seed), f, subdomains(2*perDomain+4, 2), func(w *world) {
				w.settings.PerDomain = perDomain
				crawl(w)
				w.checkPromises()
				if most := w.mostHostsInOneDelay(); most > perDomain || most < perDomain-1 {
					w.fatalf("per_domain is %d, and %d hosts were asked within one delay", perDomain, most)
				}
			})
		}
	})
}

func TestPerDomainHoldsAcrossSources(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, subdomains(11, 3), func(w *world) {
		w.settings.PerDomain = 4
		c := w.newAWS()
		c.upload("one.txt", w.web.seeds[:6])
		c.upload("two.txt", w.web.seeds[6:])
		c.finish()
		for _, name := range []string{"one", "two"} {
			if counts := w.runsOf(name)[0].Counts; counts.Pages != 18 {
				w.fatalf("source %s has %d of its 18 pages", name, counts.Pages)
			}
		}
		if most := w.mostHostsInOneDelay(); most > 4 {
			w.fatalf("%d hosts were asked within one delay", most)
		}
	})
}

func TestLargeHostsDoNotKeepADomainToThemselves(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, crawl func(*world)) {
		sites := newWeb()
		for i := range 4 {
			sites.addSite(fmt.Sprintf("s%d.big", i), 150, 0)
		}
		simulate(t, 1, faults{}, sites, func(w *world) {
			w.settings.PerDomain, w.settings.MaxPages = 3, 450
			crawl(w)
			asked := map[string]int{}
			for _, r := range w.web.log {
				asked[urls.Host(r.url)]++
			}
			for i := range 4 {
				if n := asked[fmt.Sprintf("s%d.big.localhost", i)]; n < 30 {
					w.fatalf("the hosts' shares of the requests are %v", asked)
				}
			}
		})
	})
}

func TestHostsWithTheirOwnDomainsTakeNoTurns(t *testing.T) {
	t.Parallel()
	sites := newWeb()
	for i := range 20 {
		sites.addSite(fmt.Sprint("www.own", i), 2, 0)
	}
	simulate(t, 1, faults{}, sites, func(w *world) {
		w.crawlOnLaptop()
		domain, err := w.store.Domain(t.Context(), "own1.localhost")
		if most := w.mostHostsInOneDelay(); most != 20 || err != nil || domain.Exists() {
			w.fatalf("%d hosts were asked within one delay, and the record of a domain is %+v: %v", most, domain, err)
		}
	})
}

func TestSitemapsAreBounded(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, crawl func(*world)) {
		for name, limit := range map[string]func(*world){
			"max_pages":          func(w *world) { w.settings.MaxPages = 2 },
			"max_pages_per_host": func(w *world) { w.settings.MaxPagesPerHost = 2 },
		} {
			sites := newWeb()
			origin := sites.addSite("a", 1, 0)
			sites.pages[origin+"/robots.txt"] = page{text: "Sitemap: " + origin + "/map.xml"}
			index := "<sitemapindex>"
			for i := range 40 {
				url := fmt.Sprint(origin, "/map", i, ".xml")
				index += "<sitemap><loc>" + url + "</loc></sitemap>"
				sites.pages[url] = page{xml: true, text: "<urlset><url><loc>" + origin + "/listed</loc></url></urlset>"}
			}
			sites.pages[origin+"/map.xml"] = page{xml: true, text: index + "</sitemapindex>"}
			sites.pages[origin+"/listed"] = page{text: "only the sitemaps name this"}
			simulate(t, 1, faults{}, sites, func(w *world) {
				limit(w)
				crawl(w)
				maps := 0
				for _, r := range w.web.log {
					if strings.HasSuffix(r.url, ".xml") {
						maps++
					}
				}
				rows := w.export()
				if maps > 10 || rows[origin+"/listed"] != model.OK || rows[origin+"/map39.xml"] != model.Pending {
					w.fatalf("with %s 2, %d sitemaps were asked for, and the rows are %v", name, maps, rows)
				}
			})
		}
	})
}
