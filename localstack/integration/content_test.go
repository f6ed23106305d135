//go:build integration

package integration_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/store"
)

// article is a page for the rules of source paper. Its next page may be "".
func article(title, text, next string) http.HandlerFunc {
	if next != "" {
		next = `<a class=next href="` + next + `">Next</a>`
	}
	return file("text/html", fmt.Sprintf(`<!doctype html><html lang=en><title>%s</title><link rel=stylesheet href=/style.css>
<span class=byline>Ada Quill</span><article><p>%s<p class=ad>Buy boots.<p class=legal>All rights reserved.</article>
<aside><p>Also in this paper: %[1]s.</aside>%[3]s`, title, text, next))
}

// pdf is a document of one line, with the table of offsets that readers go by.
func pdf(text string) http.HandlerFunc {
	stream := "BT /F 12 Tf 72 720 Td (" + text + ") Tj ET"
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
		fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(stream), stream),
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
	}
	body, table := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return file("application/pdf", fmt.Sprintf("%s%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", body,
		table, len(objects)+1, len(body)))
}

func TestContentRulesAndReparse(t *testing.T) {
	t.Parallel()
	const source, host, style = "paper", "paper.localhost", "article { color: teal }"
	var explanation string
	for day := range 60 {
		explanation += fmt.Sprintf("On day %d the river stood at %d inches. ", day, day*day)
	}
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/{$}", page("front", "saga", "report", "reprint", "minutes.pdf"))
		sites.Handle(host+"/saga", article("Winter", "The snow came.", "saga-2"))
		sites.Handle(host+"/saga-2", article("Winter, part 2", "The river froze.", ""))
		sites.Handle(host+"/report", article("Flood", explanation+"Read 5 times.", ""))
		sites.Handle(host+"/reprint", article("Flood", explanation+"Read 8 times.", ""))
		sites.Handle(host+"/minutes.pdf", pdf("The crane is sold."))
		sites.Handle(host+"/style.css", file("text/css", style))
	})
	c := startPair(t, source, 0, w.url(host+"/")).finish(t)
	field := func(path, name string) any { return c.rows[w.url(host+path)][name] }
	words := func(path string) string { return strings.Join(strings.Fields(fmt.Sprint(field(path, "text"))), " ") }
	expectEqual(t, "the joined article", words("/saga"), "The snow came. The river froze.")
	expectEqual[any](t, "its fields", field("/saga", "fields"), map[string]any{"author": "Ada Quill"})
	expectEqual(t, "the PDF's text", words("/minutes.pdf"), "The crane is sold.")
	expectEqual[any](t, "near-duplicates", field("/report", "near_duplicates"), []string{
		w.url(host + "/report"), w.url(host + "/reprint"),
	})
	var archive []byte
	for name, data := range stack.objects(t, store.WARCPrefix+source+"/") {
		archive = append(archive, unpacked(t, name, data)...)
	}
	if !bytes.Contains(archive, []byte(style)) {
		t.Error("the style sheet is not in the WARC objects")
	}

	rules := filepath.Join(t.TempDir(), "weft.yaml")
	must(t, os.WriteFile(rules, []byte("sources:\n  paper:\n    contact: ops@example.org\n    content: {select: aside, next_page: a.next}\n"), 0o644))
	asked := len(w.stack.asked(host))
	stack.run(t, weft, "reparse", "--source", source, "--config", rules, "--data", c.data)
	stack.weft(t, 0, "reparse", "--source", source, "--config", rules)
	c.compare(t)
	expectEqual(t, "the article under the new rules", words("/saga"),
		"Also in this paper: Winter. Also in this paper: Winter, part 2.")
	expectEqual(t, "requests, after the reparse", len(w.stack.asked(host)), asked)
}

func TestRecords(t *testing.T) {
	t.Parallel()
	const source, host = "jobs", "jobs.localhost"
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.HandleFunc(host+"/list", func(w http.ResponseWriter, r *http.Request) {
			items := map[string]string{
				"1": `{"id": 1, "title": "cook"}, {"title": "no key"}`, "2": `{"id": 2, "title": "pilot"}`,
			}[r.URL.Query().Get("page")]
			file("application/json", `{"items": [`+items+`]}`)(w, r)
		})
	})
	c := startPair(t, source, 0, w.url(host+"/list?page=1")).finish(t)
	for _, where := range [][]string{{"--stack", stackName}, {"--data", c.data}} {
		stdout, _ := stack.run(t, weft, append([]string{"export", "--records", "--source", source}, where...)...)
		var got []string
		for _, r := range jsonLines[query.Record](t, stdout) {
			got = append(got, fmt.Sprint(r.URL, " ", r.Key, " ", r.Fields))
		}
		expectEqual(t, "records with "+where[0], got, []string{
			w.url(host + "/list?page=1 1 map[id:1 title:cook]"), w.url(host + "/list?page=2 2 map[id:2 title:pilot]"),
		})
	}
	expectEqual(t, "the verdict", c.run.Audit.Result, model.Success)
}
