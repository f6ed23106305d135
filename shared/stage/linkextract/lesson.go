package linkextract

import (
	"context"
	"maps"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/trap"
	"github.com/weftcrawl/weft/shared/urls"
)

// fewURLs is the number of pages and new links next to a seed from which nothing is learnt. Most hosts of a wide crawl
// have no more, and then cost no record.
const fewURLs = 4

// lesson is what one step learns about traps.
type lesson struct {
	// pages holds the step's pages by host, and refused the URLs of their links that other rules refuse.
	pages   map[string][]*model.Page
	refused map[string]bool
	records map[string]*store.Traps
}

func newLesson(found *findings, admitted []model.Link) *lesson {
	l := &lesson{pages: map[string][]*model.Page{}, refused: map[string]bool{}, records: map[string]*store.Traps{}}
	for i := range found.pages {
		if page := &found.pages[i]; trap.Teaches(page) {
			host := urls.Host(page.Link.URL)
			l.pages[host] = append(l.pages[host], page)
		}
	}
	links := map[string]int{}
	for _, link := range admitted {
		links[urls.Host(link.URL)]++
	}
	maps.DeleteFunc(l.pages, func(host string, pages []*model.Page) bool {
		deep := slices.ContainsFunc(pages, func(p *model.Page) bool { return p.Link.Depth+p.Link.Turns > 1 })
		return !deep && len(pages)+links[host] <= fewURLs
	})
	for _, link := range found.refused {
		l.refused[link.URL] = true
	}
	return l
}

func (l *lesson) read(ctx context.Context, j *job, hosts []string) error {
	records, err := j.env.Store.Traps(ctx, j.plan.ID.Source, hosts...)
	for _, record := range records {
		l.records[record.Host] = record
	}
	return err
}

func (l *lesson) learn(host string, doubt func(string, model.Doubt)) {
	for _, page := range l.pages[host] {
		l.records[host].Learn(page, func(url string) bool { return !l.refused[url] }, doubt)
	}
}

// doubt learns from all pages, and sets the Doubt of the links that only barren pages have, or that have a token.
func (l *lesson) doubt(found *findings, links []model.Link) {
	doubts, times := map[string]model.Doubt{}, map[string]int{}
	for host := range l.pages {
		l.learn(host, func(url string, d model.Doubt) { doubts[url], times[url] = d, times[url]+1 })
	}
	listed := map[string]bool{}
	for _, page := range found.pages {
		if page.Result.Rule == model.RuleListing {
			for _, link := range page.Links {
				listed[link.URL] = true
			}
		}
	}
	for i := range links {
		link := &links[i]
		link.Doubt = model.Doubt{}
		if !link.Plain() || link.Asset || listed[link.URL] {
			continue
		}
		if times[link.URL] >= found.times(*link) {
			link.Doubt = doubts[link.URL]
		}
		link.Doubt.Token = trap.HasToken(link.URL)
	}
}

func (l *lesson) cuts(link model.Link) string {
	if link.Doubt == (model.Doubt{}) || l.records[urls.Host(link.URL)] == nil {
		return ""
	}
	return l.records[urls.Host(link.URL)].Cuts(link)
}

// save stores what was learnt. It follows the step's last transaction, which only one copy of the step can commit: a
// copy that found its own pages in the memory would take them for barren. A crash in between loses one step's lesson.
func (l *lesson) save(ctx context.Context, j *job) error {
	hosts := slices.Sorted(maps.Keys(l.pages))
	return j.env.Retry(ctx, func(attempt int) error {
		if attempt > 0 {
			if err := l.read(ctx, j, hosts); err != nil {
				return err
			}
			for _, host := range hosts {
				l.learn(host, func(string, model.Doubt) {})
			}
		}
		var tx store.Tx
		for _, host := range hosts {
			tx.PutTraps(j.plan.ID.Source, l.records[host])
		}
		applied, err := j.env.Store.CommitEach(ctx, &tx)
		if err != nil {
			return err
		}
		var left []string
		for i, host := range hosts {
			if !applied[i] {
				left = append(left, host)
			}
		}
		if hosts = left; len(left) > 0 {
			return store.ErrConflict
		}
		return nil
	})
}
