package catalog

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/weftcrawl/weft/shared/neardup"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
)

// nearBatch is how many pages are compared with the stored originals at once.
const nearBatch = 1 << 15

// near records which pages are near-duplicates. A page keeps its role until its fingerprint or its original's changes.
type near struct {
	likenesses lsm.Map[likeness]
	// bands lists the originals' numbers under the values of their bands, and originals has their URLs.
	bands     lsm.Map[bool]
	originals lsm.Map[string]
	// copies has, under each original, the pages that are like it.
	copies lsm.Map[bool]
}

func newNear(db *lsm.DB) near {
	return near{
		lsm.Named[likeness](db, "likenesses"), lsm.Named[bool](db, "bands"),
		lsm.Named[string](db, "originals"), lsm.Named[bool](db, "copies"),
	}
}

// likeness is the role of a page with a fingerprint. An original has a Number, and a near-duplicate has Like.
type likeness struct {
	Fingerprint neardup.Fingerprint `cbor:"p"`
	// Born sorts the pages by when they first had a fingerprint.
	Born     string   `cbor:"b"`
	Number   int      `cbor:"n,omitzero"`
	Like     string   `cbor:"l,omitzero"`
	Standing standing `cbor:"s,omitzero"`
}

type candidate struct {
	URL string `cbor:"u"`
	likeness
}

// nearPass classifies the pages whose fingerprints have changed, and their former near-duplicates.
type nearPass struct {
	*step
	// orphans has the pages that are classified again because of another page.
	changed, orphans lsm.Map[bool]
	queues           *[standings]lsm.Map[candidate]
}

func newNearPass(s *step) nearPass {
	p := nearPass{s, lsm.Scratch[bool](s.DB), lsm.Scratch[bool](s.DB), new([standings]lsm.Map[candidate])}
	for i := range p.queues {
		p.queues[i] = lsm.Scratch[candidate](s.DB)
	}
	return p
}

func bandKey(band uint64) string { return string(binary.BigEndian.AppendUint64(nil, band)[3:]) }

// note records a page's current content, which is nil if the page is not to be compared.
func (p nearPass) note(url string, a Result, c *content) {
	l, now := p.near.likenesses.Get(url), likeness{}
	if c != nil && len(c.Fingerprint) > 0 {
		now = likeness{Fingerprint: c.Fingerprint, Standing: standingOf(url, a, c), Number: l.Number,
			Born: cmp.Or(l.Born, number(a.Since)+timeKey(a.First))}
	}
	if bytes.Equal(l.Fingerprint, now.Fingerprint) && l.Standing == now.Standing {
		return
	}
	p.changed.Set(url, true)
	if l.Like != "" {
		p.near.copies.Delete(terminated(l.Like) + url)
	}
	if l.Number > 0 {
		p.dropOriginal(url, l, func(page string) { p.orphans.Set(page, true) })
	}
	if len(now.Fingerprint) == 0 {
		p.near.likenesses.Delete(url)
		return
	}
	p.enqueue(url, now)
}

// dropOriginal ends a page's role as an original, and passes on each of its copies.
func (p nearPass) dropOriginal(url string, l likeness, orphaned func(url string)) {
	p.near.originals.Delete(number(l.Number))
	for band := range l.Fingerprint.Bands() {
		p.near.bands.Delete(bandKey(band) + number(l.Number))
	}
	for page := range p.near.copies.Scan(terminated(url)) {
		p.near.copies.Delete(terminated(url) + page)
		orphaned(page)
	}
}

// enqueue puts former originals first, so that an edit never swaps one with its copy.
func (p nearPass) enqueue(url string, l likeness) {
	turn := "1"
	if l.Number > 0 {
		turn = "0"
	}
	l.Number, l.Like = 0, ""
	p.queues[l.Standing].Set(turn+l.Born+url, candidate{url, l})
}

func (p nearPass) judgeAll() {
	for url := range p.orphans.All() {
		if !p.changed.Get(url) {
			p.enqueue(url, p.near.likenesses.Get(url))
		}
	}
	p.changed.Drop()
	for s := range standings {
		p.judgeStanding(s)
		p.queues[s].Drop()
	}
	p.Flush()
}

// posting is a band of a page in a batch.
type posting struct {
	band uint64
	page int
}

func (p nearPass) judge(batch []candidate) {
	var postings []posting
	for i, page := range batch {
		for band := range page.Fingerprint.Bands() {
			postings = append(postings, posting{band, i})
		}
	}
	slices.SortFunc(postings, func(a, b posting) int { return cmp.Or(cmp.Compare(a.band, b.band), a.page-b.page) })
	index := neardup.NewIndex()
	urls, listed := p.loadOriginals(index, postings)
	for i := range batch {
		page := &batch[i]
		if original, found := index.Add(page.Fingerprint); found {
			page.Like = urls[original]
			p.near.copies.Set(terminated(page.Like)+page.URL, true)
		} else {
			p.state.Originals++
			page.Number = p.state.Originals
			p.near.originals.Set(number(page.Number), page.URL)
		}
		urls = append(urls, page.URL)
		p.near.likenesses.Set(page.URL, page.likeness)
	}
	crowd := 0
	for i, at := range postings {
		if i == 0 || at.band != postings[i-1].band {
			crowd = listed[at.band]
		}
		if n := batch[at.page].Number; n > 0 && crowd < neardup.Crowd {
			p.near.bands.Set(bandKey(at.band)+number(n), true)
			crowd++
		}
	}
	p.Flush()
}

// loadOriginals gives the index the stored originals that share a band with the batch. It returns
// their URLs in that order, and how many are listed under each band that has any.
func (p nearPass) loadOriginals(index *neardup.Index, postings []posting) (urls []string, listed map[uint64]int) {
	listed = map[uint64]int{}
	var numbers []string
	for i, at := range postings {
		if i > 0 && at.band == postings[i-1].band {
			continue
		}
		for n := range p.near.bands.Scan(bandKey(at.band)) {
			numbers = append(numbers, n)
			listed[at.band]++
		}
	}
	slices.Sort(numbers)
	for _, n := range slices.Compact(numbers) {
		url := p.near.originals.Get(n)
		index.AddOriginal(p.near.likenesses.Get(url).Fingerprint)
		urls = append(urls, url)
	}
	return urls, listed
}
