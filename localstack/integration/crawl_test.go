//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	weft = "bin/weft"
	// delay is the default in testdata/weft.yaml.
	delay = 50 * time.Millisecond
	// someFailed is weft's exit status when a crawl is done, but not with every URL.
	someFailed = 3
)

// rows is an export by URL, without the fields in which two crawls may differ.
type rows map[string]map[string]any

// export runs weft export --all, on --stack NAME or --data DIR.
func export(t *testing.T, source string, where ...string) rows {
	t.Helper()
	stdout, _ := stack.run(t, weft, append([]string{"export", "--all", "--source", source}, where...)...)
	all := rows{}
	for _, row := range jsonLines[map[string]any](t, stdout) {
		url, _ := row["url"].(string)
		if all[url] != nil {
			t.Errorf("the export has %s twice", url)
		}
		for _, field := range []string{"fetched_at", "run", "via", "depth"} {
			delete(row, field)
		}
		all[url] = row
	}
	all.groupNearDuplicates()
	return all
}

// groupNearDuplicates replaces near_duplicate_of, which follows the order of fetching, with the
// sorted URLs of the row's group.
func (r rows) groupNearDuplicates() {
	copies := map[string][]string{}
	for url, row := range r {
		if original, ok := row["near_duplicate_of"].(string); ok {
			copies[original] = append(copies[original], url)
			delete(row, "near_duplicate_of")
		}
	}
	for original, urls := range copies {
		group := slices.Sorted(slices.Values(append(urls, original)))
		for _, url := range group {
			r[url]["near_duplicates"] = group
		}
	}
}

// expectOutcomes checks that the rows are those of the given addresses on the web, and no others.
func (r rows) expectOutcomes(t *testing.T, w *web, outcomes map[string]model.Outcome) {
	t.Helper()
	got, want := map[string]any{}, map[string]any{}
	for url, row := range r {
		got[url] = row["outcome"]
	}
	for address, outcome := range outcomes {
		want[w.url(address)] = string(outcome)
	}
	expectEqual(t, "outcomes", got, want)
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%.5000s", what, diff)
	}
}

// jsonLines decodes a command's output.
func jsonLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var v T
		must(t, json.Unmarshal([]byte(line), &v))
		values = append(values, v)
	}
	return values
}

// record reads a run, which may not exist yet.
func (d *deployment) record(t *testing.T, source string, number int) *model.Run {
	t.Helper()
	run, err := d.store.Run(t.Context(), model.RunID{Source: source, Number: number})
	must(t, err)
	return run
}

func (d *deployment) awaitEnd(t *testing.T, source string, number int, want model.Ending) *model.Run {
	t.Helper()
	var run *model.Run
	await(t, fmt.Sprintf("run %d of source %s to end", number, source), func() bool {
		run = d.record(t, source, number)
		return run.Exists() && !run.Open()
	})
	if run.Ending != want {
		t.Errorf("%s ended with %q, want %q", run.ID, run.Ending, want)
	}
	return run
}

// awaitRun waits for a source's first run to be complete.
func awaitRun(t *testing.T, source string) *model.Run {
	t.Helper()
	return stack.awaitEnd(t, source, 1, model.Complete)
}

// crawlPair is a crawl of the same seeds, with the same settings, in both backends at once.
type crawlPair struct {
	source string
	// data is the laptop's folder.
	data       string
	waitLaptop func() (stdout, stderr string)

	// The rest is set by finish.
	run       *model.Run
	rows      rows
	laptopLog string
}

// startPair uploads a seeds file, and gives the same one to weft crawl.
func startPair(t *testing.T, source string, laptopExit int, seeds ...string) *crawlPair {
	t.Helper()
	c, name := &crawlPair{source: source, data: t.TempDir()}, filepath.Join(t.TempDir(), source+".txt")
	must(t, os.WriteFile(name, []byte(strings.Join(seeds, "\n")+"\n"), 0o644))
	c.waitLaptop = stack.start(t, laptopExit, weft, "crawl", "--source", source, "--seeds", name, "--data", c.data,
		"--user-agent", laptopAgent)
	stack.upload(t, source, seeds...)
	return c
}

// finish waits for both crawls, and checks that they give the same rows.
func (c *crawlPair) finish(t *testing.T) *crawlPair {
	t.Helper()
	stdout, stderr := c.waitLaptop()
	c.laptopLog, c.run = stdout+stderr, awaitRun(t, c.source)
	c.compare(t)
	rows := 0
	for url := range c.rows {
		// With assets a robots.txt has a row too, for its WARC record.
		if !strings.HasSuffix(url, "/robots.txt") {
			rows++
		}
	}
	if c.run.Counts.Settled() != rows {
		t.Errorf("the run counts %d settled URLs, and the export has %d", c.run.Counts.Settled(), rows)
	}
	return c
}

// compare reads the stack's rows, and checks that the laptop has the same.
func (c *crawlPair) compare(t *testing.T) {
	t.Helper()
	c.rows = export(t, c.source, "--stack", stackName)
	laptop := export(t, c.source, "--data", c.data)
	expectEqual(t, "the stack's URLs against the laptop's", slices.Sorted(maps.Keys(c.rows)), slices.Sorted(maps.Keys(laptop)))
	for url, row := range c.rows {
		expectEqual(t, "the stack's row against the laptop's for "+url, row, laptop[url])
		if t.Failed() {
			break
		}
	}
}

// laptopFiles returns the content of each file under a folder of the laptop's data.
func (c *crawlPair) laptopFiles(t *testing.T, folder string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	must(t, filepath.WalkDir(filepath.Join(c.data, folder), func(name string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = os.ReadFile(name)
		}
		return err
	}))
	return files
}
