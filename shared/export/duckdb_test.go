//go:build integration

package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weftcrawl/weft/shared/query"

	"github.com/weftcrawl/weft/shared/model"
)

// tool returns the path of an independent reader: what the variable names, or a path in the checkout.
func tool(t *testing.T, variable, usual string) string {
	path, err := filepath.Abs(cmp.Or(os.Getenv(variable), filepath.Join("..", "..", usual)))
	must(t, err)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v: run make integration-tools, or set %s", err, variable)
	}
	return path
}

// query exports s to a file named out, and returns DuckDB's output.
func askDuckDB(t *testing.T, format string, s Source, sql string) (rows []map[string]any) {
	t.Helper()
	dir := t.TempDir()
	must(t, Write(format, filepath.Join(dir, "out"), nil, s))
	duckdb := exec.CommandContext(t.Context(), tool(t, "WEFT_DUCKDB", ".tools/duckdb/bin/duckdb"), "-init", os.DevNull, "-c",
		"SET autoinstall_known_extensions = false; COPY ("+sql+") TO 'result.json' (ARRAY)")
	duckdb.Dir = dir
	if out, err := duckdb.CombinedOutput(); err != nil {
		t.Fatalf("duckdb: %v\n%s", err, bytes.TrimSpace(out))
	}
	must(t, json.Unmarshal([]byte(readFile(t, dir, "result.json")), &rows))
	return rows
}

func TestDuckDBReadsParquet(t *testing.T) {
	rows := append(hostileRows(), fullRow(), query.Row{URL: "https://a.example/later", Source: "news", Outcome: model.Pending})
	const everything = `SELECT * REPLACE (strftime(make_timestamp(epoch_us(fetched_at)), '%Y-%m-%dT%H:%M:%S.%gZ') AS fetched_at) FROM read_parquet('out')`
	var got []query.Row
	text, err := json.Marshal(askDuckDB(t, "parquet", rowsOf(rows...), everything))
	must(t, err)
	must(t, json.Unmarshal(text, &got))
	rows[len(rows)-1].Content = &model.Content{} // a null title is enough for encoding/json to allocate one
	equal(t, "rows", got, rows)

	equal(t, "types", askDuckDB(t, "parquet", rowsOf(), `SELECT string_agg(column_name || ' ' || column_type, ', ') AS types
		FROM (DESCRIBE FROM read_parquet('out')) WHERE column_type <> 'VARCHAR'`), []map[string]any{{
		"types": "run INTEGER, depth INTEGER, status INTEGER, fetched_at TIMESTAMP WITH TIME ZONE, partial BOOLEAN, opt_outs VARCHAR[], fields JSON",
	}})
	equal(t, "records, over several row groups", askDuckDB(t, "parquet", Source{Records: each(slices.Repeat([]query.Record{fullRecord()}, 2*groupRows+1)...)},
		`SELECT fields->>'title' AS title, count(*) AS n FROM read_parquet('out') WHERE key = '7' GROUP BY ALL`),
		[]map[string]any{{"title": "=cook", "n": float64(2*groupRows + 1)}})
}

func TestDuckDBReadsCSV(t *testing.T) {
	var want []map[string]any
	for _, row := range hostileRows() {
		want = append(want, map[string]any{"url": row.URL, "status": 200.0, "title": spreadsheetText(row.Title)})
	}
	equal(t, "rows", askDuckDB(t, "csv", rowsOf(hostileRows()...), `SELECT url, status, title FROM read_csv('out')`), want)
}
