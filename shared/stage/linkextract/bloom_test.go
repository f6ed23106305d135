package linkextract

import (
	"strconv"
	"testing"
)

func TestTheFilterGrowsAndThenForgetsTheOldest(t *testing.T) {
	m, links := newLinkFilter(1), make([]string, firstFilter)
	for i := range links {
		links[i] = strconv.Itoa(i)
	}
	if m.has("0") {
		t.Fatal("an empty filter has a link")
	}
	m.add(links)
	for _, link := range links {
		if !m.has(link) || m.has("other "+link) {
			t.Fatalf("a full filter is wrong about %s", link)
		}
	}
	for n := 2; n <= maxFilters+1; n++ {
		m.room = 0
		m.add([]string{"one more"})
		if !m.has("one more") || m.has("0") != (n <= maxFilters) || len(m.filters) > maxFilters ||
			m.size > largestFilter {
			t.Errorf("after filter %d there are %d, the last for %d links, and the first link is known: %v", n,
				len(m.filters), m.size, m.has("0"))
		}
	}
}
