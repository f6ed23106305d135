package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

func noon() time.Time { return time.Date(2026, 3, 4, 12, 0, 0, 250e6, time.UTC) }

func hostileTexts() []string {
	return []string{
		"plain", `=HYPERLINK("http://a.example","x")`, "a\n---\nlayout: evil\n---\n", "---", "a ------- b", `\---`, "...\n",
		"\x1b]0;title\a\x1b[2J", "\u009b31m\u0085\x7f", "\u202egnp.exe\u2066\u200f\u061c", "line\r\nbreak\rmore\u2028end", "nul\x00",
		`"quoted", 'single' \ # : {a: b} [c] &d *e !!f | > %`, "<script>&amp;</script>", "\ufeff\ufffe\uffff", "Ünï 日本語 🚢", "null", "1e3",
	}
}

func page(url, text string) query.Row {
	return query.Row{
		URL: url, Source: "news", Run: 1, Outcome: model.OK, Status: 200, FetchedAt: noon(),
		Content: &model.Content{Title: text, Text: text, Markdown: text, Fields: map[string]any{"author": text}},
	}
}

func hostileRows() (rows []query.Row) {
	for i, text := range hostileTexts() {
		rows = append(rows, page(fmt.Sprint("https://a.example/", i), text))
	}
	return rows
}

// fullRow has a value in every column.
func fullRow() query.Row {
	return query.Row{
		URL: "https://a.example/", Source: "news", Run: 2, Depth: 3, Via: "https://a.example/via", Outcome: model.OK,
		Reason: "why", Status: 200, ContentType: "text/html", FetchedAt: noon(), Digest: "sha256:00",
		DuplicateOf: "https://a.example/same", RedirectTo: "https://a.example/to", NearDuplicateOf: "https://a.example/near",
		Partial: true, OptOuts: []string{"noindex", "ai-train=no"}, Change: "new",
		Content: &model.Content{
			Title: "Title", Lang: "en", Text: "Text", Markdown: "# Text", Fields: map[string]any{"tags": []any{"a", "b"}, "price": -1.5},
			Canonical: "https://a.example/own", Published: "2026-01-02", Modified: "2026-01-03",
			Author: "Ada", Description: "About", PageType: "article",
		},
	}
}

func fullRecord() query.Record {
	return query.Record{URL: "https://a.example/", Source: "jobs", Run: 1, FetchedAt: noon(), Key: "7", Change: "new", Fields: map[string]any{"title": "=cook"}}
}

func each[T any](items ...T) func(func(T) error) error {
	return func(emit func(T) error) error {
		for _, item := range items {
			if err := emit(item); err != nil {
				return err
			}
		}
		return nil
	}
}

func rowsOf(rows ...query.Row) Source {
	return Source{Name: "news", Rows: each(rows...), WARC: each[io.Reader]()}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%.3000s", what, diff)
	}
}

func exported(t testing.TB, format string, s Source) []byte {
	t.Helper()
	var out bytes.Buffer
	must(t, Write(format, "", &out, s))
	return out.Bytes()
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

func expectInert(t *testing.T, text string) {
	t.Helper()
	steers := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) && r != '\n' && r != '\t' }
	if !utf8.ValidString(text) || strings.ContainsFunc(text, steers) {
		t.Errorf("not safe in a terminal: %q", text)
	}
}

func TestJSONLKeepsTextAndSteersNoTerminal(t *testing.T) {
	text := string(exported(t, "jsonl", rowsOf(hostileRows()...)))
	expectInert(t, text)
	var got []query.Row
	for line := range strings.Lines(text) {
		var row query.Row
		must(t, json.Unmarshal([]byte(line), &row))
		got = append(got, row)
	}
	equal(t, "rows", got, hostileRows())
	if !strings.Contains(text, "<script>&amp;") || !strings.Contains(text, "日本語 🚢") {
		t.Error("harmless text is escaped")
	}
	equal(t, "a record", string(exported(t, "jsonl", Source{Records: each(fullRecord())})),
		`{"url":"https://a.example/","source":"jobs","run":1,"fetched_at":"2026-03-04T12:00:00.25Z","key":"7","change":"new","fields":{"title":"=cook"}}`+"\n")
}

func TestColumnsAreTheJSONFields(t *testing.T) {
	for value, cells := range map[any][]cell{new(fullRow()): rowCells(fullRow()), new(fullRecord()): recordCells(fullRecord())} {
		table := map[string]any{}
		for _, c := range cells {
			table[c.name] = c.value
		}
		// A page's records are exported as rows of their own, and never within its row. Nor is url_fields.
		hidden := map[string]bool{"": true, "-": true, "records": true, "url_fields": true}
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value).Elem()) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !hidden[name] && table[name] == nil {
				t.Errorf("%T has no column for %s", value, name)
			}
		}
		equal(t, "values", viaJSON(t, table), viaJSON(t, value))
	}
}

func viaJSON(t testing.TB, v any) (plain any) {
	text, err := json.Marshal(v)
	must(t, err)
	must(t, json.Unmarshal(text, &plain))
	return plain
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	must(t, os.WriteFile(file, nil, 0o600))
	for _, c := range []struct {
		format, path string
		unit         Unit
		terminal     bool
		want         string
	}{
		{"csv", "", Records, true, ""},
		{"parquet", "", Records, false, ""},
		{"wacz", file, Pages, true, ""},
		{"markdown", dir, Chunks, false, "cannot hold chunks: with --chunks"},
		{"markdown", filepath.Join(dir, "new", "tree"), Pages, true, ""},
		{"xml", "", Pages, false, "jsonl, csv, parquet, markdown, wacz"},
		{"parquet", "", Pages, true, "binary"},
		{"wacz", "", Pages, true, "binary"},
		{"markdown", "", Pages, false, "name it with --out"},
		{"markdown", dir, Records, false, "use one of jsonl, csv, parquet"},
		{"wacz", file, Records, false, "cannot hold records"},
		{"markdown", dir, Chunks, false, "cannot hold chunks: with --chunks"},
		{"markdown", file, Pages, false, "is a file"},
		{"csv", dir, Pages, false, "is a folder"},
		{"csv", filepath.Join(dir, "absent", "x.csv"), Pages, false, "there is no folder"},
	} {
		err := Check(c.format, c.path, c.unit, c.terminal)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestAFailedExportLeavesTheOldFile(t *testing.T) {
	broken := errors.New("the bucket went away")
	s := rowsOf()
	s.Rows = func(emit func(query.Row) error) error {
		return errors.Join(emit(page("https://a.example/", strings.Repeat("x", 1<<20))), broken)
	}
	for _, format := range slices.DeleteFunc(Formats(), func(name string) bool { return name == "markdown" }) {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "out"), []byte("old"), 0o600))
		if err := Write(format, filepath.Join(dir, "out"), nil, s); !errors.Is(err, broken) {
			t.Errorf("%s: %v", format, err)
		}
		equal(t, format, filesIn(t, dir), map[string]string{"out": "old"})
	}
}

func TestReplacingKeepsTheLinkAndTheMode(t *testing.T) {
	dir, s := t.TempDir(), rowsOf(fullRow())
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	must(t, os.WriteFile(file, []byte("old"), 0o600))
	must(t, os.Symlink("file", link))
	must(t, Write("jsonl", link, nil, s))
	equal(t, "the file", readFile(t, file), string(exported(t, "jsonl", s)))
	info, err := os.Stat(file)
	must(t, err)
	equal(t, "its mode", info.Mode(), os.FileMode(0o600))
}

func TestOpenFilesAreWrittenAsTheyAre(t *testing.T) {
	if _, err := os.Stat("/dev/fd"); err != nil {
		t.Skip(err)
	}
	s := rowsOf(fullRow())
	want := string(exported(t, "jsonl", s))

	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	must(t, errors.Join(Write("jsonl", fmt.Sprint("/dev/fd/", w.Fd()), nil, s), w.Close()))
	got, err := io.ReadAll(r)
	must(t, err)
	equal(t, "the pipe", string(got), want)

	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	_, err = log.WriteString("earlier\n")
	must(t, errors.Join(err, Write("jsonl", fmt.Sprint("/dev/fd/", log.Fd()), nil, s)))
	equal(t, "a redirected stdout", readFile(t, log.Name()), "earlier\n"+want)
}
