package simulation

import (
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/warc"
)

// A long Crawl-delay gives b's robots.txt a segment of its own.
func TestArchiveKeepsRequestsAndRobots(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, crawl func(*world)) {
		simulate(t, 1, faults{repeat: 0.5}, smallWeb(), func(w *world) {
			w.settings.Assets = true
			crawl(w)
			files, err := w.store.RowFiles(t.Context(), source)
			w.expect(err)
			robots, pages := 0, 0
			for _, file := range files {
				rows, err := w.store.Rows(t.Context(), file)
				w.expect(err)
				for _, row := range rows {
					if (row.Request.Length > 0) != (row.WARC.Length > 0) {
						w.fatalf("%s has the records %v", row.URL, row.Extents())
					}
					if !strings.HasSuffix(row.URL, "/robots.txt") {
						pages++
						continue
					}
					record, err := w.store.Record(t.Context(), row.WARC)
					w.expect(err)
					kept, err := warc.Decode(record)
					if err != nil || string(kept.Body) != w.web.pages[row.URL].text {
						w.fatalf("%s is kept as %q: %v", row.URL, kept.Body, err)
					}
					robots++
				}
			}
			counts := w.lastRun().Counts
			if robots != 2 || pages != len(w.web.outcomes()) || counts.Outcomes[model.Skipped] != 0 {
				w.fatalf("%d robots.txt files and %d pages, with the outcomes %v", robots, pages, counts.Outcomes)
			}
		})
	})
}
