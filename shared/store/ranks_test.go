package store_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/weftcrawl/weft/shared/fresh"
)

func TestRanksAreReplacedAndDeletedWhole(t *testing.T) {
	s := open(t)
	for _, n := range []int{100_001, 3} {
		urls, values := make([]string, n), make([]float64, n)
		for i := range n {
			urls[i], values[i] = fmt.Sprint("http://a.example/", i), float64(i+1)
		}
		must(t, s.PutRanks(t.Context(), "a", fresh.NewRanks(urls, values)))
		ranks, err := s.Ranks(t.Context(), "a")
		if err != nil || len(ranks) != n {
			t.Fatalf("read %d of %d ranks: %v", len(ranks), n, err)
		}
		for i, url := range urls {
			if got, want := float64(ranks.Of(url, 0)), values[i]/values[n/2]; math.Abs(got/want-1) > 0.01 {
				t.Fatalf("%s has %v, want %v", url, got, want)
			}
		}
	}
	must(t, s.DeleteItems(t.Context(), "a"))
	if ranks, err := s.Ranks(t.Context(), "a"); err != nil || len(ranks) > 0 {
		t.Errorf("%d ranks are left: %v", len(ranks), err)
	}
}
