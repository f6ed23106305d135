package catalog

import (
	"cmp"
	"strings"

	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/urls"
)

// standing decides which of two alike pages is the original: never one with a higher value than its copy.
type standing int

const (
	ordinary standing = iota
	// displaced is a page whose canonical link names its own path, but with another scheme, host or final slash, as
	// on a mirror or after a redirect.
	displaced
	// alias is a page whose canonical link names another path.
	alias
	unindexed
	standings
)

func standingOf(url string, r Result, c *content) standing {
	if r.Noindex() {
		return unindexed
	}
	return standingUnder(cmp.Or(c.Canonical, url), url)
}

// standingUnder returns the standing of a URL whose page has the given canonical URL.
func standingUnder(canonical, url string) standing {
	path := func(url string) string { return strings.TrimSuffix(urls.PathQuery(url), "/") }
	switch {
	case canonical == url:
		return ordinary
	case path(canonical) == path(url):
		return displaced
	}
	return alias
}

// judgeStanding classifies the queued pages of one standing. An original that must yield to one of them moves to a later
// queue, and its copies are classified again. Each round but the last takes away such an original, so the rounds end.
func (p nearPass) judgeStanding(s standing) {
	again := func(url string) {
		p.orphans.Set(url, true)
		p.enqueue(url, p.near.likenesses.Get(url))
	}
	for more := true; more; {
		queue, yielding := p.queues[s], lsm.Scratch[bool](p.DB)
		p.queues[s] = lsm.Scratch[candidate](p.DB)
		p.judgeQueue(queue, yielding)
		more = false
		for url := range yielding.All() {
			p.dropOriginal(url, p.near.likenesses.Get(url), again)
			again(url)
			more = true
		}
		queue.Drop()
		yielding.Drop()
	}
}

// judgeQueue classifies pages a batch at a time, and lists the originals that must yield to them.
func (p nearPass) judgeQueue(queue lsm.Map[candidate], yielding lsm.Map[bool]) {
	var batch []candidate
	drain := func() {
		p.judge(batch)
		for _, page := range batch {
			if page.Like != "" && p.near.likenesses.Get(page.Like).Standing > page.Standing {
				yielding.Set(page.Like, true)
			}
		}
		batch = batch[:0]
	}
	p.Flush()
	for _, page := range queue.All() {
		batch = append(batch, page)
		if len(batch) == nearBatch {
			drain()
		}
	}
	if len(batch) > 0 {
		drain()
	}
	p.Flush()
}
