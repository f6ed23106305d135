package simulation

import (
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/stage/parse"
	"github.com/weftcrawl/weft/shared/urls"
	"github.com/weftcrawl/weft/shared/warc"
)

// checkPromises checks a crawl that should be complete.
func (w *world) checkPromises() {
	w.t.Helper()
	w.checkPolite()
	w.checkNothingTwice()
	if diff := cmp.Diff(w.web.outcomes(), w.export()); diff != "" {
		w.fatalf("promise 2: the export differs (-want +got):\n%s", diff)
	}
	last := w.lastRun()
	if last.Ending != model.Complete || last.Counts.Waiting() != 0 || last.Counts.Retrying != 0 {
		w.fatalf("promise 6: the last run ended as %q with %+v", last.Ending, last.Counts)
	}
}

// checkExplained runs `weft why` on every URL that a page links to.
func (w *world) checkExplained() {
	w.t.Helper()
	reader, want, asked := w.reader(), w.web.outcomes(), map[string]bool{}
	for from, outcome := range want {
		for _, url := range w.web.pages[from].links {
			if outcome != model.OK || asked[url] {
				continue
			}
			asked[url] = true
			explanation, err := reader.Why(w.t.Context(), url)
			if err != nil {
				w.fatalf("%v", err)
			}
			got, rule := explanation.Outcome, w.web.pages[url].refusedBy
			if got == model.Duplicate {
				got = model.OK
			}
			explained := got == want[url] && (got == model.OK || explanation.Reason != "")
			if rule != "" {
				explained = got == query.Refused && explanation.Rule == rule
			}
			if !explained || len(explanation.Chain) == 0 {
				w.fatalf("promise 5: %s should be %s%s, and why says %+v", url, want[url], rule, explanation)
			}
		}
	}
}

func (w *world) checkPolite() {
	w.t.Helper()
	last, readRobots := map[string]*request{}, map[string]bool{}
	for _, r := range w.web.log {
		host := urls.Host(r.url)
		if r.isRobots() {
			readRobots[host] = true
		} else if !readRobots[host] || strings.Contains(r.url, "/private") {
			w.fatalf("promise 1: %s was asked for before or against robots.txt", r.url)
		}
		if before := last[host]; before != nil {
			// A process that crashes before it saves a robots.txt loses the Crawl-delay, until it reads the file
			// again.
			delay := w.settings.Delay
			if !r.isRobots() {
				delay = max(delay, w.web.crawlDelays[host])
			}
			if gap := r.start.Sub(before.end); gap < delay {
				w.fatalf("promise 1: %s came %s after the end of %s", r.url, gap, before.url)
			}
		}
		last[host] = r
	}
}

// checkNothingTwice checks requests, rows, WARC records and counts against each other, within the latest round.
func (w *world) checkNothingTwice() {
	w.t.Helper()
	runs, last := w.runs()[w.round.runs:], map[string]*request{}
	for _, r := range w.requests() {
		before := last[r.url]
		last[r.url] = r
		if before != nil && before.status/100 == 3 && w.web.pages[r.url].returnedTo() {
			continue
		}
		if before != nil && !before.by.faulted.Load() && before.status != http.StatusBadGateway &&
			(!r.isRobots() || len(runs) == 1) {
			w.fatalf("promise 3: %s was asked for again, though no fault met the first request", r.url)
		}
	}

	ctx := w.t.Context()
	files, err := w.store.RowFiles(ctx, source)
	w.expect(err)
	rowsOf, contents, stored := map[string]int{}, map[string]int{}, map[model.Outcome]int{}
	for _, file := range files {
		rows, err := w.store.Rows(ctx, file)
		w.expect(err)
		for _, row := range rows {
			if row.Number <= w.round.runs {
				if row.Content != nil {
					contents[row.Digest]++
				}
				continue
			}
			if row.Outcome == model.Redirect && w.web.pages[row.URL].returnedTo() {
				continue
			}
			if !row.Unasked {
				rowsOf[row.URL]++
			}
			outcome := row.Outcome
			if row.Content != nil {
				contents[row.Digest]++
				record, err := w.folder.Bucket.ReadAt(ctx, row.WARC.Object, row.WARC.Offset, row.WARC.Length)
				w.expect(err)
				response, err := warc.Decode(record)
				if err != nil || string(response.Body) != w.web.pages[row.URL].body(row.URL) {
					w.fatalf("promise 2: the WARC record of %s does not hold its page: %v", row.URL, err)
				}
			} else if outcome == model.OK {
				outcome = model.Duplicate
			}
			stored[outcome]++
			if rowsOf[row.URL] > 1 || contents[row.Digest] > 1 {
				w.fatalf("promise 3: %s or its content is stored twice", row.URL)
			}
		}
	}
	var counts model.Counts
	for _, run := range runs {
		counts.Add(run.Counts)
	}
	if w.round.runs > 0 {
		// A page that has not changed stores no content, and is no duplicate.
		for _, outcomes := range []map[model.Outcome]int{counts.Outcomes, stored} {
			outcomes[model.OK] += outcomes[model.Duplicate]
			delete(outcomes, model.Duplicate)
		}
	}
	if !maps.Equal(counts.Outcomes, stored) || counts.Pages+counts.Listings != len(rowsOf) {
		w.fatalf("promise 3: the runs count %+v, but the rows are %v", counts, stored)
	}
}

func (w *world) reader() query.Reader {
	return query.Reader{Store: w.store, Run: w.lastRun(), Now: time.Now(), Expires: !w.onLaptop, Parse: parse.Stored}
}

// export returns each URL's outcome, with duplicates as ok.
func (w *world) export() map[string]model.Outcome {
	w.t.Helper()
	got, texts := map[string]model.Outcome{}, map[string]bool{}
	w.expect(w.reader().Export(w.t.Context(), query.Selection{All: true}, func(row query.Row) error {
		if got[row.URL] != "" {
			w.t.Errorf("promise 3: %s is exported twice", row.URL)
		}
		got[row.URL] = row.Outcome
		switch row.Outcome {
		case model.OK:
			if texts[row.Digest] || !strings.Contains(row.Text, w.web.pages[row.URL].text) {
				w.t.Errorf("%s is exported with the wrong text, or as a second copy: %q", row.URL, row.Text)
			}
			texts[row.Digest] = true
		case model.Duplicate:
			got[row.URL] = model.OK
		}
		return nil
	}))
	return got
}
