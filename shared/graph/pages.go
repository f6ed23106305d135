package graph

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/parse"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

const (
	// pagesAhead is how many pages are read at once, to use every core and to hide the latency of the bucket.
	pagesAhead = 16
	// parseMemory bounds what parsing them holds.
	parseMemory = 256 << 20
)

// page is a page whose links are being found. Its other fields may be read once done is closed.
type page struct {
	url  string
	done chan struct{}
	doc  *extract.Document
	err  error
}

// eachPage passes on the links of every current page, duplicates too, in the order of the pages' URLs.
func (g *graph) eachPage(ctx context.Context, each func(url string, doc *extract.Document) error) error {
	bodies, err := g.locateBodies(ctx)
	if err != nil {
		return err
	}
	parser, err := parse.NewLinkParser(g.run)
	if err != nil {
		return err
	}
	finder := linkFinder{g.store, parser, budget.New(parseMemory)}
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var ahead []*page
	passOn := func(keep int) (err error) {
		for ; len(ahead) > keep && err == nil; ahead = ahead[1:] {
			err = g.await(ahead[0], each)
		}
		return err
	}
	for e := range g.Entries() {
		if !isPage(e.Result) {
			continue
		}
		p, at := &page{url: e.URL, done: make(chan struct{})}, bodies.Get(e.Result.Digest)
		ahead = append(ahead, p)
		readers.Go(func() {
			defer close(p.done)
			p.doc, p.err = finder.find(ctx, p.url, e.Result.ContentType, at)
		})
		if err := passOn(pagesAhead); err != nil {
			return err
		}
	}
	return passOn(0)
}

// await passes on a page once its links are found, or counts it as unread.
func (g *graph) await(p *page, each func(string, *extract.Document) error) error {
	<-p.done
	if err := cmp.Or(g.Err(), g.Tolerate(p.err)); err != nil {
		return err
	}
	if p.doc == nil {
		g.coverage.Unread++
		g.coverage.FirstUnread = cmp.Or(g.coverage.FirstUnread, p.url)
		return nil
	}
	g.coverage.Pages++
	return each(p.url, p.doc)
}

// locateBodies returns the place of the latest stored response for each digest.
func (g *graph) locateBodies(ctx context.Context) (lsm.Map[model.Extent], error) {
	bodies := lsm.Scratch[model.Extent](g.DB)
	files, err := g.store.RowFiles(ctx, g.run.ID.Source)
	if err != nil {
		return bodies, err
	}
	err = g.store.EachRows(ctx, files, func(_ string, rows []model.Row, err error) error {
		for _, row := range rows {
			if row.Stored && row.Digest != "" {
				bodies.Set(row.Digest, row.WARC)
			}
		}
		return g.Tolerate(err)
	})
	g.Flush()
	return bodies, err
}

// linkFinder finds the links of stored responses. It is safe for concurrent use.
type linkFinder struct {
	store  *store.Store
	parse  parse.LinkParser
	memory *budget.Budget
}

// find returns a document that has only links, or nil if the response is not stored or cannot be parsed.
func (f linkFinder) find(ctx context.Context, url, contentType string, at model.Extent) (*extract.Document, error) {
	if kind := extract.TypeOf(contentType, nil); kind == "image" || kind == "video" {
		return &extract.Document{}, nil
	}
	if at.Length == 0 {
		return nil, nil
	}
	record, err := f.store.Record(ctx, at)
	if err != nil {
		return nil, err
	}
	response, err := warc.Decode(record)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w: %w", at.Object, store.ErrDamaged, err)
	}
	in, claim := stage.ParserInput(url, response), f.memory.Claim()
	defer claim.Release()
	if err := claim.Take(ctx, extract.Memory(in), 0); err != nil {
		return nil, err
	}
	doc, _ := f.parse(in) // the page counts as unread, and the others go on
	return doc, nil
}
