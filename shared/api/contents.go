package api

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/urls"
)

// contents is a job's table of contents. A run has a result for each URL, redirects included, while a client wants a
// document for each URL that was asked for, from wherever that leads. The table depends only on the order of the
// results, which never changes, so it is the same when it is built again.
type contents struct {
	view
	// crawl gives a page one document, however many URLs lead to it.
	crawl bool
	// spelling has the Spellings by their canonical URLs.
	spelling map[string]string

	// mu guards the rest. The lists only grow.
	mu   sync.Mutex
	next query.Cursor
	// results has the latest result of each URL, and count is the number of all.
	results map[string]*result
	count   int
	// waiting has the URLs that were asked for, by the target of their redirects that has no result yet.
	waiting map[string][]string
	// documents lists what is shown as a document, and problems what has no content. A 404 is in both.
	documents, problems []entry
	// addedBy has the span of documents that a result has added, by the cursor that follows the result.
	addedBy map[query.Cursor][2]int
}

// result is a query.Result without its content, and where to read it again.
type result struct {
	query.Row
	rule    string
	listing bool
	at      query.Cursor
	number  int
	shown   bool
}

// entry is a URL that was asked for, with the result at the end of its redirects.
type entry struct {
	source string
	*result
}

func newContents(job jobs.Job) (*contents, error) {
	c := &contents{
		crawl: job.Kind == jobs.Crawl, spelling: map[string]string{}, results: map[string]*result{},
		waiting: map[string][]string{}, addedBy: map[query.Cursor][2]int{},
	}
	err := json.Unmarshal(job.Request, &c.view)
	for _, typed := range c.Spellings {
		if url, err := seeds.Parse(typed); err == nil {
			c.spelling[urls.Untracked(url)] = typed
		}
	}
	return c, err
}

// update reads the results that have been stored since the last call, and returns how many URLs have one.
func (c *contents) update(ctx context.Context, reader query.Reader) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _, err := reader.Tail(ctx, c.next, func(r query.Result) bool {
		before := len(c.documents)
		c.add(r)
		if len(c.documents) > before {
			c.addedBy[r.Next] = [2]int{before, len(c.documents)}
		}
		c.next, c.count = r.Next, c.count+1
		return true
	})
	return len(c.results), err
}

func (c *contents) add(r query.Result) {
	url := urls.Untracked(r.URL)
	sources := c.waiting[url]
	delete(c.waiting, url)
	if c.results[url] == nil && (r.Stored.Hops == 0 || c.wasAsked(url)) {
		sources = slices.Insert(sources, 0, url)
	}
	r.Content = nil
	c.results[url] = &result{Row: r.Row, rule: r.Stored.Rule, listing: r.Stored.Listing, at: c.next, number: c.count}

	url, end := c.follow(url)
	if end == nil {
		c.waiting[url] = append(c.waiting[url], sources...)
		return
	}
	for _, source := range sources {
		c.enter(entry{source, end})
	}
}

// follow returns the result at the end of a URL's redirects, or else the URL whose result is to come. A URL that its
// redirects lead back to is asked again.
func (c *contents) follow(url string) (string, *result) {
	var passed []string
	for {
		r := c.results[url]
		switch {
		case r == nil:
			return url, nil
		case r.Outcome != model.Redirect:
			return url, r
		case slices.Contains(passed, url):
			return c.loopStart(passed[slices.Index(passed, url):]), nil
		}
		passed, url = append(passed, url), urls.Untracked(r.RedirectTo)
	}
}

// loopStart returns the URL of a loop that was asked first.
func (c *contents) loopStart(loop []string) string {
	return slices.MinFunc(loop, func(a, b string) int { return c.results[a].FetchedAt.Compare(c.results[b].FetchedAt) })
}

func (c *contents) enter(e entry) {
	// A crawl meets sitemaps and files that it was never meant to keep.
	passedOver := e.rule == model.RuleListing || e.rule == model.RuleTypes || e.rule == model.RuleScope
	if c.crawl && (e.shown || passedOver) {
		return
	}
	e.shown = true
	if typed := c.spelling[e.source]; typed != "" {
		e.source = typed
	}
	hasBody := e.Outcome == model.OK || e.rule == model.RuleListing
	// A site may also deny a page, or say that it is missing, with status 200.
	answered := !e.listing && (e.Status >= http.StatusBadRequest || e.Outcome.Dead() || e.Outcome == model.Blocked)
	if hasBody || answered {
		c.documents = append(c.documents, e)
	}
	if !hasBody {
		c.problems = append(c.problems, e)
	}
}

// lists returns the documents and the problems so far.
func (c *contents) lists() (documents, problems []entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.documents, c.problems
}

// documentsOf returns the documents that a result has added.
func (c *contents) documentsOf(r query.Result) []entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	span := c.addedBy[r.Next]
	return c.documents[span[0]:span[1]]
}

// stranded returns the URLs whose redirects lead to no result so far.
func (c *contents) stranded() (list []entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, target := range slices.Sorted(maps.Keys(c.waiting)) {
		for _, source := range c.waiting[target] {
			row := c.results[source].Row
			row.Reason = "it redirects to " + target + ", which was not fetched"
			list = append(list, entry{cmp.Or(c.spelling[source], source), &result{Row: row}})
		}
	}
	return list
}
