package export

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

const homePage = `<!doctype html><title>Home</title><link rel="stylesheet" href="/site.css"><script src="https://cdn.example/app.js"></script><h1>The ferry</h1>`

// awkwardURLs are those whose search keys differ most from their spelling.
func awkwardURLs() []string {
	return []string{
		"https://www.z.example/A/b?z=1&a=2", "http://www2.b.example:8080/", "http://127.0.0.1:81/100%", "http://[::1]:82/x",
		"https://m.example/a%20b?q={%22x%22}", "https://m.example/caf%C3%A9[x]?a|b", "https://wwwx.example/?",
	}
}

// archived returns a source with each kind of record, and enough of them for several index blocks.
func archived(t testing.TB) Source {
	response := func(url string, status int, body string, header ...string) warc.Response {
		r := warc.Response{ID: warc.ID(url + body), URL: url, Date: noon().Add(123456), Status: status, Body: []byte(body), Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}}
		for pair := range slices.Chunk(header, 2) {
			r.Header.Set(pair[0], pair[1])
		}
		return r
	}
	on := func(days int, r warc.Response) []byte {
		r.Date = r.Date.AddDate(0, 0, days)
		return warc.Encode(r)
	}
	revisit := func(url, of string) []byte {
		return warc.EncodeRevisit(response(url, 200, homePage), warc.Original{ID: warc.ID(of + homePage), URL: of, Date: noon().Add(123456)})
	}
	var purged bytes.Buffer
	member := gzip.NewWriter(&purged)
	_, err := io.WriteString(member, "WARC/1.1\r\nWARC-Type: metadata\r\nWARC-Target-URI: https://a.example/purged\r\nContent-Length: 0\r\n\r\n\r\n\r\n")
	must(t, err)
	must(t, member.Close())

	first := slices.Concat(
		revisit("https://z.example/copy", "https://a.example/"),
		purged.Bytes(),
		revisit("https://a.example/orphan", "https://a.example/purged"),
		on(0, response("https://a.example/news", 200, "Monday")),
		on(0, response("https://a.example/site.css", 200, "h1 { color: rgb(1, 2, 3) }", "Content-Type", "text/css")),
		on(0, response("https://cdn.example/app.js", 200, `document.title = "Scripted"`, "Content-Type", "text/javascript")),
		on(0, response("https://a.example/old", 301, "", "Location", "/news")),
		on(0, response("https://a.example/missing", 404, "No such page", "Content-Type", "text/\x1b\xff\" {", "X-Long", strings.Repeat("x", 70_000))),
	)
	second := slices.Concat(
		on(0, response("https://a.example/", 200, homePage)),
		on(0, response("urn:rendered:https://a.example/", 200, "Rendered")),
		on(1, response("https://a.example/news", 200, "Tuesday")),
		on(2, response("https://a.example/news", 304, "")),
	)
	for _, url := range awkwardURLs() {
		second = append(second, on(0, response(url, 200, url))...)
	}
	for i := range 4 * blockLines {
		url := fmt.Sprintf("https://%c.example/%d", 'a'+i%26, i)
		second = append(second, on(0, response(url, 200, url))...)
	}
	s := rowsOf(page("https://a.example/", "Home\n\x1b"), query.Row{URL: "https://a.example/missing"})
	s.WARC = func(emit func(io.Reader) error) error {
		return each[io.Reader](iotest.OneByteReader(bytes.NewReader(first)), strings.NewReader(""), iotest.DataErrReader(bytes.NewReader(second)))(emit)
	}
	return s
}

func unzip(t *testing.T, data []byte) map[string]string {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	files := map[string]string{}
	for _, f := range r.File {
		equal(t, f.Name+"'s method", f.Method, zip.Store)
		entry, err := f.Open()
		must(t, err)
		text, err := io.ReadAll(entry)
		must(t, err)
		files[f.Name] = string(text)
	}
	return files
}

func gunzip(t *testing.T, data string) string {
	r, err := gzip.NewReader(strings.NewReader(data))
	must(t, err)
	text, err := io.ReadAll(r)
	must(t, err)
	return string(text)
}

func TestWACZPackage(t *testing.T) {
	for _, s := range []Source{archived(t), rowsOf()} {
		files := unzip(t, exported(t, "wacz", s))
		var manifest struct {
			Profile   string
			Version   string `json:"wacz_version"`
			Created   time.Time
			Resources []resource
		}
		must(t, json.Unmarshal([]byte(files[packagePath]), &manifest))
		equal(t, "the manifest", []any{manifest.Profile, manifest.Version, len(manifest.Resources)}, []any{"data-package", "1.1.1", len(files) - 2})
		for _, r := range manifest.Resources {
			equal(t, r.Path, []any{r.Hash, r.Bytes}, []any{warc.Digest([]byte(files[r.Path])), int64(len(files[r.Path]))})
		}
		var digest resource
		must(t, json.Unmarshal([]byte(files["datapackage-digest.json"]), &digest))
		equal(t, "the digest", digest, resource{Path: packagePath, Hash: warc.Digest([]byte(files[packagePath]))})
		if text := gunzip(t, files[archivePath]); !strings.HasPrefix(text, "WARC/1.1\r\nWARC-Type: warcinfo\r\n") {
			t.Errorf("the archive begins %.40q", text)
		}
	}
}

func TestWACZIndexAndPages(t *testing.T) {
	files := unzip(t, exported(t, "wacz", archived(t)))
	equal(t, "pages", files["pages/pages.jsonl"], `{"format":"json-pages-1.0","id":"pages","title":"All Pages"}`+"\n"+
		`{"id":"`+warc.Digest([]byte("https://a.example/"))[7:39]+`","url":"https://a.example/","ts":"2026-03-04T12:00:00.25Z","title":"Home\n\u001b"}`+"\n")

	type entry struct {
		URL, MIME, Status string
		Offset, Length    json.Number
	}
	follow := func(line, file string) (e entry, text string) {
		must(t, json.Unmarshal([]byte(strings.SplitN(line, " ", 3)[2]), &e))
		offset, _ := e.Offset.Int64()
		length, _ := e.Length.Int64()
		return e, gunzip(t, files[file][offset:offset+length])
	}
	var lines []string
	for _, line := range slices.Collect(strings.Lines(files["indexes/index.idx"]))[1:] {
		_, block := follow(line, blocksPath)
		equal(t, "a block's key", strings.Fields(line)[:2], strings.Fields(block)[:2])
		lines = slices.AppendSeq(lines, strings.Lines(block))
	}
	if !slices.IsSorted(lines) {
		t.Error("the index is not sorted")
	}
	listed := map[string]string{}
	for _, line := range lines {
		e, record := follow(line, archivePath)
		if strings.Count(record, "WARC-Type") != 1 || !strings.Contains(record, "WARC-Target-URI: "+e.URL+"\r\n") {
			t.Fatalf("%s leads to %.200q", line, record)
		}
		listed[e.URL] += fmt.Sprintf("%s %s %s;", strings.Fields(line)[1], e.Status, e.MIME)
	}
	equal(t, "lines", len(lines), 9+len(awkwardURLs())+4*blockLines)
	for url, want := range map[string]string{
		"https://a.example/news":          "20260304120000250 200 text/html;20260305120000250 200 text/html;",
		"https://z.example/copy":          "20260304120000250 200 warc/revisit;",
		"https://a.example/old":           "20260304120000250 301 text/html;",
		"urn:rendered:https://a.example/": "20260304120000250 200 text/html;",
		"https://a.example/orphan":        "",
		"https://a.example/purged":        "",
	} {
		equal(t, url, listed[url], want)
	}
}

func TestSearchKeys(t *testing.T) {
	var got []string
	for _, url := range append(awkwardURLs(), "urn:rendered:https://a.example/A") {
		got = append(got, searchKey(url))
	}
	equal(t, "keys", got, []string{
		"example,z)/a/b?a=2&z=1", "example,b:8080)/", "1,0,0,127:81)/100%", "[::1]:82)/x",
		"example,m)/a%20b?q={%22x%22}", "example,m)/caf%c3%a9[x]?a|b", "example,wwwx)/", "urn:rendered:https://a.example/A",
	})
}

func TestADamagedWARCCostsTheRestOfItsObject(t *testing.T) {
	record := warc.Encode(warc.Response{URL: "https://a.example/", Date: noon(), Status: 200, Body: []byte(homePage)})
	flipped := bytes.Clone(record)
	flipped[len(flipped)-6] ^= 1
	for name, damaged := range map[string][]byte{"cut": record[:len(record)-20], "checksum": flipped, "not gzip": []byte(homePage)} {
		s := rowsOf()
		s.WARC = each[io.Reader](bytes.NewReader(slices.Concat(record, damaged)), bytes.NewReader(record))
		var out bytes.Buffer
		if err := Write("wacz", "", &out, s); !errors.Is(err, store.ErrDamaged) || !strings.Contains(err.Error(), fmt.Sprint("at byte ", len(record))) {
			t.Errorf("%s: %v", name, err)
		}
		equal(t, name, strings.Count(gunzip(t, unzip(t, out.Bytes())[archivePath]), homePage), 2)
	}

	s := rowsOf()
	s.WARC = each(io.MultiReader(bytes.NewReader(record[:40]), iotest.ErrReader(io.ErrClosedPipe)))
	if err := Write("wacz", "", io.Discard, s); !errors.Is(err, io.ErrClosedPipe) || errors.Is(err, store.ErrDamaged) {
		t.Errorf("a failed download: %v", err)
	}
}

func TestIntactRowsOutliveDamage(t *testing.T) {
	s := Source{Rows: func(emit func(query.Row) error) error {
		return errors.Join(emit(page("https://a.example/", "Home")), store.ErrDamaged)
	}}
	var out bytes.Buffer
	path := filepath.Join(t.TempDir(), "pages.jsonl")
	for _, err := range []error{Write("jsonl", "", &out, s), Write("jsonl", path, nil, s)} {
		equal(t, "damage", errors.Is(err, store.ErrDamaged), true)
	}
	written, err := os.ReadFile(path)
	must(t, err)
	equal(t, "rows", []int{strings.Count(out.String(), "\n"), bytes.Count(written, []byte("\n"))}, []int{1, 1})
}

func TestOldRevisitsAreExportedMended(t *testing.T) {
	response := warc.Response{ID: warc.ID("copy"), URL: "https://a.example/copy", Date: noon(), Status: 200, Body: []byte(homePage)}
	revisit := gunzip(t, string(warc.EncodeRevisit(response, warc.Original{URL: "https://a.example/", Date: noon()})))
	var stored bytes.Buffer
	member := gzip.NewWriter(&stored)
	_, err := strings.NewReplacer("/revisit/", "/revisits/", "WARC-Truncated: length\r\n", "").WriteString(member, revisit)
	must(t, errors.Join(err, member.Close()))
	response.URL = "https://a.example/"
	s := rowsOf()
	s.WARC = each[io.Reader](bytes.NewReader(slices.Concat(warc.EncodeInfo(warc.Info{}), stored.Bytes(), warc.Encode(response))))

	files := unzip(t, exported(t, "wacz", s))
	equal(t, "warcinfo records", strings.Count(gunzip(t, files[archivePath]), "WARC-Type: warcinfo"), 1)
	var indexed []string
	for line := range strings.Lines(gunzip(t, files[blocksPath])) {
		var at struct {
			Offset int `json:",string"`
			Length int `json:",string"`
		}
		must(t, json.Unmarshal([]byte(strings.SplitN(line, " ", 3)[2]), &at))
		indexed = append(indexed, gunzip(t, files[archivePath][at.Offset:][:at.Length]))
	}
	equal(t, "records", indexed, []string{gunzip(t, string(warc.Encode(response))), revisit})
}
