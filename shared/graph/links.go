package graph

import (
	"context"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
)

// Link stands for all of one page's links to one other URL. Its JSON names are stable.
type Link struct {
	From string `json:"from"`
	Target
	Text     string `json:"text"`
	Nofollow bool   `json:"nofollow,omitzero"`
	Broken   bool   `json:"broken,omitzero"`
}

// Links passes on the links of each current page, in the order of the pages' URLs.
func Links(ctx context.Context, r query.Reader, emit func(Link) error) (Coverage, error) {
	return read(ctx, r, func(g *graph) error {
		return g.eachLink(ctx, r.Now, emit)
	})
}

// Broken passes on the broken links, with those to one URL together. Before that it calls count for every link.
func Broken(ctx context.Context, r query.Reader, count func(Link), emit func(Link) error) (Coverage, error) {
	return read(ctx, r, func(g *graph) error {
		broken := lsm.Scratch[Link](g.DB)
		err := g.eachLink(ctx, r.Now, func(l Link) error {
			count(l)
			if l.Broken {
				broken.Set(l.To+"\x00"+l.From, l)
			}
			return nil
		})
		if err != nil {
			return err
		}
		g.Flush()
		for _, l := range broken.All() {
			if err := emit(l); err != nil {
				return err
			}
		}
		return nil
	})
}

func (g *graph) eachLink(ctx context.Context, now time.Time, emit func(Link) error) error {
	t := g.newTargets()
	if err := t.addUnsettled(ctx, now); err != nil {
		return err
	}
	return g.eachPage(ctx, func(from string, doc *extract.Document) error {
		// Two spellings of a URL can have one target, and a link within the page leads nowhere.
		listed := map[string]bool{from: true}
		for i, l := range slices.Concat(doc.Links, doc.Nofollow) {
			target := t.of(l.URL)
			if listed[target.To] {
				continue
			}
			listed[target.To] = true
			link := Link{From: from, Target: target, Text: l.Text, Nofollow: i >= len(doc.Links), Broken: target.End().Dead()}
			if err := emit(link); err != nil {
				return err
			}
		}
		return nil
	})
}
