package graph

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	damping = 0.85
	// tolerance is the change of all ranks together at which they are final. Each round shrinks the change by the
	// damping at least, so there are at most about 150.
	tolerance = 1e-10
)

// Ranked is a page with its PageRank. Its JSON names are stable.
type Ranked struct {
	URL  string  `json:"url"`
	Rank float64 `json:"rank"`
	// LinkedFrom counts the pages that pass rank to it.
	LinkedFrom int `json:"linked_from"`
}

// Rank returns the source's pages, the highest ranked first. The ranks add up to 1.
func Rank(ctx context.Context, r query.Reader) (pages []Ranked, _ Coverage, _ error) {
	coverage, err := read(ctx, r, func(g *graph) error {
		numbers := map[string]int32{}
		for e := range g.Entries() {
			if isPage(e.Result) && e.Page.Original == "" {
				numbers[e.URL], pages = int32(len(pages)), append(pages, Ranked{URL: e.URL})
			}
		}
		edges, err := g.edges(ctx, numbers)
		for i, rank := range pageRank(edges) {
			// Rounding makes equal ranks equal, whatever the order in which their shares were added.
			pages[i].Rank = math.Round(rank*1e14) / 1e14
			for _, to := range edges[i] {
				pages[to].LinkedFrom++
			}
		}
		return err
	})
	slices.SortStableFunc(pages, func(a, b Ranked) int { return cmp.Compare(b.Rank, a.Rank) })
	return pages, coverage, err
}

// SaveRanks has the source's later runs take the ranks for the pages' importance.
func SaveRanks(ctx context.Context, s *store.Store, source string, pages []Ranked) error {
	return s.PutRanks(ctx, source, fresh.NewRanks(
		model.Map(pages, func(p Ranked) string { return p.URL }),
		model.Map(pages, func(p Ranked) float64 { return p.Rank })))
}

// edges returns, for each numbered page, the other pages that it links to. A redirect stands for its target, and a
// duplicate for its original.
func (g *graph) edges(ctx context.Context, numbers map[string]int32) ([][]int32, error) {
	edges, t := make([][]int32, len(numbers)), g.newTargets()
	numberOf := func(url string) (n int32, found bool) {
		if n, found = numbers[url]; !found {
			end := t.of(url).End()
			n, found = numbers[cmp.Or(end.original, end.URL)]
		}
		return n, found
	}
	err := g.eachPage(ctx, func(url string, doc *extract.Document) error {
		from, found := numberOf(url)
		if !found {
			return nil
		}
		all := edges[from]
		for _, l := range doc.Links {
			if to, found := numberOf(l.URL); found && to != from {
				all = append(all, to)
			}
		}
		slices.Sort(all)
		edges[from] = slices.Clone(slices.Compact(all))
		return nil
	})
	return edges, err
}

// pageRank runs the power iteration. A page without links shares its rank among all pages.
func pageRank(edges [][]int32) []float64 {
	n := float64(len(edges))
	ranks, next := slices.Repeat([]float64{1 / n}, len(edges)), make([]float64, len(edges))
	for change := 1.0; change > tolerance; ranks, next = next, ranks {
		clear(next)
		passed := 0.0
		for from, targets := range edges {
			if len(targets) == 0 {
				continue
			}
			passed += damping * ranks[from]
			share := damping * ranks[from] / float64(len(targets))
			for _, to := range targets {
				next[to] += share
			}
		}
		change = 0
		for i := range next {
			next[i] += (1 - passed) / n
			change += math.Abs(next[i] - ranks[i])
		}
	}
	return ranks
}
