package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
)

// maxRedirects bounds the redirects between two pages of an article.
const maxRedirects = 10

// articles joins the pages that name each other as next.
type articles struct {
	// sequels has an entry for each original page that has content and names a next page.
	sequels lsm.Map[sequel]
	// dependents has, under each URL, the pages whose sequel was found through it.
	dependents lsm.Map[bool]
	members    lsm.Map[member]
}

func newArticles(db *lsm.DB) articles {
	return articles{lsm.Named[sequel](db, "sequels"), lsm.Named[bool](db, "dependents"), lsm.Named[member](db, "members")}
}

// sequel is the page that follows another.
type sequel struct {
	// To is the original of the next page's body, or "" if there is no such content.
	To string
	// Through lists the URLs that lead to To, including redirects. It is empty for a page that names no next page.
	Through []string
	// Rank is that of the page before.
	Rank string
}

// member is a page's role in its article. A later page has only Head, and the first page has the other fields.
type member struct {
	Head    string
	Parts   []string
	Partial bool
}

// original returns the URL under which a fetch result's content is exported, or "" if it has none.
func (s *step) original(a Result) string {
	if b := s.bodies.Get(a.body()); b.Content != nil {
		return s.originalOf(b)
	}
	return ""
}

func (s *step) findSequel(url string) sequel {
	a := s.results.Get(url)
	if a.Next == "" || s.original(a) != url {
		return sequel{}
	}
	q := sequel{Through: []string{a.Next}, Rank: a.rank(url)}
	next := s.results.Get(a.Next)
	for next.Outcome == model.Redirect && len(q.Through) <= maxRedirects {
		q.Through = append(q.Through, next.RedirectTo)
		next = s.results.Get(next.RedirectTo)
	}
	q.To = s.original(next)
	if q.To != "" {
		q.Through = append(q.Through, q.To)
	}
	return q
}

// joinArticles recomputes the sequels that depend on a changed URL, and then the articles that contain them.
func (s *step) joinArticles() {
	if !s.state.Articles {
		return
	}
	affected, touched := lsm.Scratch[bool](s.DB), lsm.Scratch[bool](s.DB)
	defer affected.Drop()
	defer touched.Drop()
	for url := range s.urls.All() {
		affected.Set(url, true)
		for page := range s.articles.dependents.Scan(terminated(url)) {
			affected.Set(page, true)
		}
	}
	s.Flush()
	for url := range affected.All() {
		old, now := s.articles.sequels.Get(url), s.findSequel(url)
		if len(old.Through)+len(now.Through) == 0 {
			continue
		}
		for _, through := range old.Through {
			s.articles.dependents.Delete(terminated(through) + url)
		}
		for _, through := range now.Through {
			s.articles.dependents.Set(terminated(through)+url, true)
		}
		s.articles.sequels.Set(url, now)
		touched.Set(url, true)
		touched.Set(cmp.Or(old.To, url), true)
	}
	s.Flush()
	done := map[xxh3.Uint128]bool{}
	for url := range touched.All() {
		if done[xxh3.HashString128(url)] {
			continue
		}
		pages := s.articles.around(url)
		members := join(pages)
		for url := range pages {
			done[xxh3.HashString128(url)] = true
			s.articles.members.Set(url, members[url])
			s.urls.Set(url, nil)
		}
	}
}

// around returns the pages that sequels connect with a URL, in either direction.
func (a articles) around(url string) map[string]sequel {
	pages := map[string]sequel{}
	for queue := []string{url}; len(queue) > 0; queue = queue[1:] {
		url := queue[0]
		if _, met := pages[url]; met || url == "" {
			continue
		}
		pages[url] = a.sequels.Get(url)
		queue = append(queue, pages[url].To)
		for page := range a.dependents.Scan(terminated(url)) {
			queue = append(queue, page)
		}
	}
	return pages
}

// join makes articles of pages. An article begins at a page that no other names as its next, in
// whatever order they were found. Pages that form a ring begin at the first of them.
func join(pages map[string]sequel) map[string]member {
	named := map[string]int{}
	for url, q := range pages {
		if q.To != url {
			named[q.To] = 1
		}
	}
	order := slices.SortedFunc(maps.Keys(pages), func(a, b string) int {
		return cmp.Or(cmp.Compare(named[a], named[b]), cmp.Compare(pages[a].Rank, pages[b].Rank))
	})
	members := map[string]member{}
	for _, head := range order {
		if _, taken := members[head]; taken || len(pages[head].Through) == 0 {
			continue
		}
		var article member
		members[head] = article
		for q := pages[head]; len(q.Through) > 0; q = pages[q.To] {
			_, taken := members[q.To]
			article.Partial = q.To == "" || len(article.Parts)+1 == admit.MaxArticlePages
			if article.Partial || taken {
				break
			}
			members[q.To], article.Parts = member{Head: head}, append(article.Parts, q.To)
		}
		members[head] = article
	}
	return members
}
