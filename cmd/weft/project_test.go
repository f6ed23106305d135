package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/weftcrawl/weft/shared/query"
)

// project is a user's folder, with a listener that serves every host under .localhost. In all that
// a test gives it or gets from it, @a stands for the origin of a.localhost, and likewise @b and @www.a.
type project struct {
	t    *testing.T
	dir  string
	port string

	mu    sync.Mutex
	pages map[string]http.HandlerFunc
	asked []*http.Request
}

var testHosts = []string{"www.a", "a", "b"}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{t: t, dir: t.TempDir(), pages: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.asked = append(p.asked, r)
		handler := p.pages[p.shorten("http://"+r.Host+r.RequestURI)]
		p.mu.Unlock()
		if handler == nil {
			handler = http.NotFound
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	p.port = server.URL[strings.LastIndex(server.URL, ":"):]
	p.write("weft.yaml", "")
	return p
}

func (p *project) expand(s string) string {
	for _, host := range testHosts {
		s = strings.ReplaceAll(s, "@"+host+"/", "http://"+host+".localhost"+p.port+"/")
	}
	return s
}

func (p *project) shorten(s string) string {
	for _, host := range testHosts {
		s = strings.ReplaceAll(s, "http://"+host+".localhost"+p.port+"/", "@"+host+"/")
	}
	return s
}

func (p *project) write(name, text string) string {
	path := filepath.Join(p.dir, name)
	if err := os.WriteFile(path, []byte(p.expand(text)), 0o600); err != nil {
		p.t.Fatal(err)
	}
	return path
}

func (p *project) handle(url string, handler http.HandlerFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pages[url] = handler
}

// serve answers with a body, and with headers given as names and values. An ETag is honoured.
func (p *project) serve(url string, status int, body string, header ...string) {
	p.handle(url, func(w http.ResponseWriter, r *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], p.expand(pair[1]))
		}
		if tag := w.Header().Get("ETag"); tag != "" && tag == r.Header.Get("If-None-Match") {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.WriteHeader(status)
		fmt.Fprint(w, p.expand(body))
	})
}

// page serves an article, whose text may be HTML.
func (p *project) page(url, text string, links ...string) {
	body := "<!doctype html><html lang=en><title>A page</title><article><p>" + text + "</p></article><nav>"
	for _, link := range links {
		body += `<a href="` + link + `">More</a>`
	}
	p.serve(url, http.StatusOK, body, "ETag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(body))))
}

func (p *project) args(line string) []string {
	args := strings.Fields(p.expand(line))
	if args[0] == "get" {
		args = append(args, "--config", filepath.Join(p.dir, "weft.yaml"))
	} else if args[0] != "extract" && args[0] != "robots" {
		args = append(args, "--data", filepath.Join(p.dir, "data"), "--config", filepath.Join(p.dir, "weft.yaml"))
	}
	return args
}

// weft runs a command line, which must exit with the given status, and returns stdout and stderr.
func (p *project) weft(status int, line string) (stdout, stderr string) {
	p.t.Helper()
	return p.weftUntil(p.t.Context(), status, line)
}

func (p *project) weftUntil(ctx context.Context, status int, line string) (stdout, stderr string) {
	p.t.Helper()
	var out, complaints lockedBuffer
	if got := run(ctx, p.args(line), &out, &complaints); got != status {
		p.t.Fatalf("weft %s: exit %d, want %d\n%s", line, got, status, complaints.String())
	}
	return p.shorten(out.String()), p.shorten(complaints.String())
}

type lockedBuffer struct {
	mu sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Buffer.Write(data)
}

func (p *project) requests() []*http.Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	asked := p.asked
	p.asked = nil
	return asked
}

// wantAsked checks the requests since the last look, in any order and without those for robots.txt. It
// leaves out /sitemap.xml too, unless that is wanted.
func (p *project) wantAsked(want ...string) {
	p.t.Helper()
	var got []string
	for _, r := range p.requests() {
		url := p.shorten("http://" + r.Host + r.RequestURI)
		if r.URL.Path != "/robots.txt" && (r.URL.Path != "/sitemap.xml" || slices.Contains(want, url)) {
			got = append(got, url)
		}
	}
	slices.Sort(got)
	wantEqual(p.t, "requests", got, slices.Sorted(slices.Values(want)))
}

func decodeLines[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var v T
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		values = append(values, v)
	}
	return values
}

// export returns the rows by URL.
func (p *project) export(flags string) map[string]query.Row {
	p.t.Helper()
	out, _ := p.weft(0, "export "+flags)
	rows := map[string]query.Row{}
	for _, row := range decodeLines[query.Row](p.t, out) {
		if _, twice := rows[row.URL]; twice {
			p.t.Errorf("%s is exported twice", row.URL)
		}
		rows[row.URL] = row
	}
	return rows
}

// wantRows checks each exported URL's outcome or, with --since, its change.
func (p *project) wantRows(flags string, want map[string]string) {
	p.t.Helper()
	got := map[string]string{}
	for url, row := range p.export(flags) {
		if got[url] = string(row.Outcome); row.Change != "" {
			got[url] = row.Change
		}
	}
	wantEqual(p.t, "export "+flags, got, want)
}

// stored returns the text of every file in the data folder, decompressed.
func (p *project) stored() string {
	var all strings.Builder
	err := filepath.WalkDir(filepath.Join(p.dir, "data"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		var r io.Reader = bytes.NewReader(data)
		if strings.HasSuffix(path, ".gz") {
			r, err = gzip.NewReader(r)
		} else if strings.HasSuffix(path, ".zst") {
			r, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		}
		if err == nil {
			_, err = io.Copy(&all, r)
		}
		return err
	})
	if err != nil {
		p.t.Fatal(err)
	}
	return p.shorten(all.String())
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if lacking, negated := strings.CutPrefix(part, "!"); strings.Contains(text, lacking) == negated {
			t.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}
