package simulation

import (
	"fmt"
	"strings"
	"testing"
)

func TestKeyInASeedReachesOnlyTheSite(t *testing.T) {
	t.Parallel()
	const key = "k9Xw27Qm41Zt85Lp"
	eachBackend(t, func(t *testing.T, crawl func(*world)) {
		for n := range 16 {
			web := newWeb()
			seed, next := "http://a.localhost/?api_key="+key, "http://a.localhost/next?api_key="+key
			web.seeds, web.pages[seed] = []string{seed}, page{text: "the key is " + key}
			web.link(seed, next, page{text: "the second page"})
			simulate(t, 1, faults{write: n, fault: crashBefore + fault(n%2)}, web, func(w *world) {
				crawl(w)
				files, err := w.store.RowFiles(t.Context(), source)
				var stored string
				for _, file := range files {
					rows, err := w.store.Rows(t.Context(), file)
					w.expect(err)
					for _, row := range rows {
						stored += fmt.Sprintln(row.Link, row.Result, string(row.Content))
					}
				}
				if err != nil || web.asked[next] == 0 || strings.Count(stored, "\n") != 2 ||
					strings.Contains(stored, key) {
					w.fatalf("asked for %v, and stored %s: %v", web.asked, stored, err)
				}
			})
		}
	})
}
