package crawler

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/store"
)

// randomRun makes rows for some of a few URLs, which share bodies and texts, name each other as next pages or as
// canonical, and may say noindex or not be kept.
func randomRun(dice *rand.Rand, id model.RunID, at time.Time) (rows []model.Row) {
	urls := 2 + int(id.Source[len(id.Source)-1])%9
	url := func(i int) string { return fmt.Sprintf("https://example.org/%d", i*i*7%113) }
	for _, i := range dice.Perm(urls)[dice.IntN(urls/2):] {
		row := model.Row{
			RunID: id, Link: model.Link{URL: url(i), Seed: dice.IntN(5) == 0},
			Result: model.Result{Outcome: model.OK, FetchedAt: at},
		}
		switch n := dice.IntN(16); {
		case n < 4:
			row.Outcome = []model.Outcome{model.Gone, model.Failed, model.Blocked, model.Skipped}[n]
			row.Unasked = dice.IntN(2) == 0
		case n < 6 && i%4 != 3:
			// No more than three redirects follow each other.
			row.Outcome, row.RedirectTo = model.Redirect, url(i+1)
		default:
			row.Digest = fmt.Sprint("sha256:", i+dice.IntN(3)/2)
			if dice.IntN(3) > 0 {
				row.Next = url([]int{(i + 1) % urls, dice.IntN(urls)}[dice.IntN(2)])
			}
			row.OptOuts = [][]string{nil, nil, nil, nil, {"noai"}, {"noai", "noindex"}}[dice.IntN(6)]
			row.Unkept = dice.IntN(6) == 0
			// A run derives a body's content once at most.
			if dice.IntN(4) > 0 && !slices.ContainsFunc(rows, func(r model.Row) bool { return r.Digest == row.Digest }) {
				content := model.Content{
					Title: fmt.Sprint(row.Digest, " in run ", id.Number), Text: []string{"text", "text", "other"}[dice.IntN(3)],
					Canonical: []string{"", url(i / 3 * 3), url(1), strings.Replace(url(2), "https", "http", 1) + "/"}[dice.IntN(4)],
				}
				row.Content, _ = json.Marshal(content)
				row.Identity = content.Identity(row.URL)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// ring is an article whose last page names its first as the next.
func ring(id model.RunID, at time.Time, pages int) (rows []model.Row) {
	url := func(i int) string { return fmt.Sprint("https://example.org/", i%pages) }
	for i := range pages {
		result := model.Result{Outcome: model.OK, FetchedAt: at, Digest: url(i), Next: url(i + 1)}
		rows = append(rows, model.Row{
			RunID: id, Link: model.Link{URL: url(i)}, Result: result, Content: []byte(`{"title":""}`),
		})
	}
	return rows
}

func TestTheSavedQueryGivesThePagesOfExport(t *testing.T) {
	duckdb, err := filepath.Abs(cmp.Or(os.Getenv("WEFT_DUCKDB"), "../../.tools/duckdb/bin/duckdb"))
	must(t, err)
	if _, err := os.Stat(duckdb); err != nil {
		t.Skipf("%v: run make integration-tools, or set WEFT_DUCKDB", err)
	}
	folder, err := local.Open(t.TempDir(), local.Options{Create: true, Crawls: true, Volatile: true})
	must(t, err)
	defer folder.Close()
	s, dice, now, dir := store.New(folder.Tables, folder.Bucket), rand.New(rand.NewPCG(1, 2)), time.Now().UTC(), t.TempDir()
	sources := sourcesOf(t, "defaults: {retention: 350d}\nsources: {s1: {retention: 150d}, s2: {retention: 1000d}, s3: {retention: 150d}}")

	var want []string
	for i := range 300 {
		run := &model.Run{ID: model.RunID{Source: fmt.Sprint("s", i)}, Settings: sources.Defaults}
		if own, ok := sources.Named[run.ID.Source]; ok {
			run.Settings = own
		}
		for age := 4; age >= 0; age-- {
			run.ID.Number++
			at := now.AddDate(0, 0, -100*age)
			rows := randomRun(dice, run.ID, at)
			if i == 0 {
				rows = ring(run.ID, at, 100)
			}
			must(t, s.PutRows(t.Context(), &model.Segment{Run: run.ID, ID: "g"}, rows))
		}
		reader := query.Reader{Store: s, Run: run, Now: now, Expires: true}
		must(t, reader.Export(t.Context(), query.Selection{}, func(row query.Row) error {
			want = append(want, fmt.Sprintf("%s %s %s.", row.Source, row.URL, row.Title))
			return nil
		}))
	}
	objects, err := folder.Bucket.List(t.Context(), store.RowsPrefix, "", 10_000)
	must(t, err)
	for _, o := range objects {
		body, _, err := folder.Bucket.Open(t.Context(), o.Key)
		must(t, err)
		data, err := io.ReadAll(body)
		must(t, cmp.Or(err, body.Close()))
		write(t, filepath.Join(dir, o.Key), string(data))
	}

	view, err := os.ReadFile("all_rows.duckdb.sql")
	must(t, err)
	query := exec.Command(duckdb, "-init", os.DevNull, "-bail", "-list", "-noheader")
	query.Dir, query.Stdin = dir, strings.NewReader(fmt.Sprintf(
		"SET autoinstall_known_extensions = false;\n%sSELECT source || ' ' || url || ' ' || title || '.' FROM (\n%s);", view, currentPagesQuery(sources)))
	out, err := query.CombinedOutput()
	if err != nil {
		t.Fatalf("duckdb: %v\n%s", err, out)
	}
	got := strings.Split(strings.TrimSpace(string(out)), "\n")
	slices.Sort(got)
	slices.Sort(want)
	if len(want) < 300 || !slices.Equal(want, got) {
		t.Errorf("export gives %d pages, and the query differs:\n%s", len(want), gocmp.Diff(want, got))
	}
	for _, column := range rowColumns() {
		if !strings.Contains(string(view), " "+column[0]+": ") {
			t.Errorf("DuckDB's view lacks the column %s", column[0])
		}
	}
}
