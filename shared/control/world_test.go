package control_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

// The site's /copy is found through the denied page with the same bytes, so that one holds the body.
// /members/echo is the other way round.
var pages = map[string]string{
	"/":             `Welcome <a href="/members/a">a</a> <a href="/members/twin">b</a> <a href="/open">c</a> <a href="/members/none">d</a>`,
	"/members/a":    `Secret text <a href="http://elsewhere.localhost/secret">out</a>`,
	"/members/twin": `Twice told <a href="/copy">copy</a>`,
	"/copy":         `Twice told <a href="/copy">copy</a>`,
	"/open":         `Open text <a href="/members/echo">echo</a> <a href="http://elsewhere.localhost/kept">out</a>`,
	"/members/echo": `Open text <a href="/members/echo">echo</a> <a href="http://elsewhere.localhost/kept">out</a>`,
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type world struct {
	*testing.T
	dir, site string
	backend   stage.Backend
	store     *store.Store
	// edits holds the pages that have changed, by path.
	edits sync.Map
}

func (w *world) page(path string) string {
	if body, ok := w.edits.Load(path); ok {
		return body.(string)
	}
	return pages[path]
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, dir: t.TempDir()}
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if body := w.page(r.URL.Path); body != "" {
			out.Header().Set("ETag", strconv.Quote(warc.Digest([]byte(body))))
			http.ServeContent(out, r, "page.html", time.Time{}, strings.NewReader("<html><body><p>"+body))
		} else {
			http.NotFound(out, r)
		}
	}))
	t.Cleanup(site.Close)
	folder, err := local.Open(w.dir, local.Options{Create: true, Volatile: true})
	must(t, err)
	t.Cleanup(func() { must(t, folder.Close()) })
	w.site, w.backend, w.store = site.URL, stage.Backend{
		Tables: folder.Tables, Bucket: folder.Bucket,
	}, store.New(folder.Tables, folder.Bucket)
	return w
}

func (w *world) seeds(source string, kind model.Kind, more ...string) seed.Request {
	in := seed.Request{Source: source, Kind: kind, Settings: config.Default()}
	in.Settings.Delay, in.Settings.Sitemaps = 0, false
	in.Read = func(yield func(string) error, _ func(seeds.Problem)) (err error) {
		for _, path := range append([]string{"/"}, more...) {
			err = errors.Join(err, yield(w.site+path))
		}
		return err
	}
	return in
}

func (w *world) crawl(source string, kind model.Kind, more ...string) {
	c, err := local.NewCrawler(w.Context(), w.backend, source, nil)
	must(w.T, err)
	defer c.Close()
	id, err := c.Start(w.Context(), w.seeds(source, kind, more...))
	must(w.T, err)
	must(w.T, c.Follow(w.Context(), id))
}

// files returns the text of a folder's packs, as another tool reads them.
func (w *world) files(folder string) string {
	names, err := filepath.Glob(filepath.Join(w.dir, folder, "*/*/*"))
	must(w.T, err)
	var all []byte
	for _, name := range names {
		data, err := os.ReadFile(name)
		must(w.T, err)
		if strings.HasSuffix(name, ".zst") {
			data, err = zstd.DecodeTo(nil, data)
		} else {
			if len(data) == 0 {
				continue
			}
			var zip io.Reader
			zip, err = gzip.NewReader(bytes.NewReader(data))
			must(w.T, err)
			data, err = io.ReadAll(zip)
		}
		must(w.T, err)
		all = append(all, data...)
	}
	return string(all)
}

func (w *world) reader(source string) query.Reader {
	s, err := w.store.Source(w.Context(), source)
	must(w.T, err)
	run, err := w.store.Run(w.Context(), s.LastRun())
	must(w.T, err)
	return query.Reader{Store: w.store, Run: run, Now: time.Now()}
}

// follow applies an export since a run, or with nil a full one, to an index of texts by URL.
func (w *world) follow(index map[string]string, since *int) map[string]string {
	must(w.T, w.reader("a").Export(w.Context(), query.Selection{Since: since}, func(row query.Row) error {
		if delete(index, row.URL); row.Change != query.Gone {
			index[row.URL] = row.Text
		}
		return nil
	}))
	return index
}

// expectInStep checks that an index from the end of a run can be brought up to date.
func (w *world) expectInStep(index map[string]string, run int) {
	w.Helper()
	if got, want := w.follow(maps.Clone(index), &run), w.follow(map[string]string{}, nil); !maps.Equal(got, want) {
		w.Errorf("an index that follows run %d has %q, and the export %q", run, got, want)
	}
}

// crawlWithHistory makes three runs, of which the second sees an edit. It returns an index of each.
func (w *world) crawlWithHistory() (indexes []map[string]string) {
	for _, kind := range []model.Kind{model.Crawl, model.RecrawlAll, model.RecrawlAll} {
		w.crawl("a", kind)
		indexes = append(indexes, w.follow(map[string]string{}, nil))
		w.edits.Store("/members/a", "Revised text")
	}
	return indexes
}

// export returns the outcomes of a full export, and checks that each page with content has its text and replays.
func (w *world) export(source string) map[string]model.Outcome {
	w.Helper()
	reader, got, replayed := w.reader(source), map[string]model.Outcome{}, map[string]string{}
	must(w.T, reader.StoredPages(w.Context(), func(page model.Page) error {
		record, err := w.store.Record(w.Context(), page.Stored)
		response, decodeErr := warc.Decode(record)
		replayed[page.Link.URL] = string(response.Body)
		return errors.Join(err, decodeErr)
	}))
	must(w.T, reader.Export(w.Context(), query.Selection{All: true}, func(row query.Row) error {
		path := strings.TrimPrefix(row.URL, w.site)
		if !strings.HasPrefix(path, "/members/") || row.Outcome != model.Skipped {
			got[path] = row.Outcome
		}
		if row.Outcome == model.OK &&
			(!strings.Contains(row.Text, w.page(path)[:7]) || !strings.HasSuffix(replayed[row.URL], w.page(path))) {
			w.Errorf("%s exports as %q and replays as %q", path, row.Text, replayed[row.URL])
		}
		return nil
	}))
	return got
}

func (w *world) expect(source string, want map[string]model.Outcome) {
	w.Helper()
	if got := w.export(source); !maps.Equal(got, want) {
		w.Errorf("source %s exports %v, want %v", source, got, want)
	}
}

// failing fails every write from some point on, as a killed process would.
type failing struct {
	store.Tables
	store.Bucket
	left *atomic.Int64
}

var errCut = errors.New("cut short")

func (f failing) Transact(ctx context.Context, writes []store.Write) error {
	if f.left.Add(-1) < 0 {
		return errCut
	}
	return f.Tables.Transact(ctx, writes)
}

func (f failing) Replace(ctx context.Context, key string, data []byte) error {
	if f.left.Add(-1) < 0 {
		return errCut
	}
	return f.Bucket.Replace(ctx, key, data)
}

func (f failing) Put(ctx context.Context, key string, data []byte) error {
	if f.left.Add(-1) < 0 {
		return errCut
	}
	return f.Bucket.Put(ctx, key, data)
}

func (f failing) Delete(ctx context.Context, keys []string) error {
	if f.left.Add(-1) < 0 {
		return errCut
	}
	return f.Bucket.Delete(ctx, keys)
}

// atEachWrite runs a test with ports that fail at the first write, at the second and so on, until cut
// says that the work it was given has finished.
func atEachWrite(t *testing.T, test func(w *world, cut func(work func(failing) error))) {
	for writes, finished := int64(0), false; !finished && !t.Failed(); writes++ {
		t.Run(fmt.Sprint(writes), func(t *testing.T) {
			w := newWorld(t)
			test(w, func(work func(failing) error) {
				ports := failing{w.backend.Tables, w.backend.Bucket, new(atomic.Int64)}
				ports.left.Store(writes)
				err := work(ports)
				if finished = err == nil; !finished && !errors.Is(err, errCut) {
					t.Fatal(err)
				}
			})
		})
	}
}

func (f failing) store() *store.Store { return store.New(f, f) }

// asIs is a renderer that returns each page unchanged.
type asIs struct{ browser.Renderer }

func (asIs) Render(_ context.Context, page browser.Page) (*browser.Result, error) {
	return &browser.Result{HTML: page.Body}, nil
}

// step runs the stages one message at a time, until done or an error.
func (w *world) step(backend stage.Backend, in seed.Request, done func() bool) error {
	queue := local.NewQueue()
	backend.Queue, backend.Tuning, backend.TrustSeeds, backend.Renderer = queue, model.LocalTuning(), true, asIs{}
	backend.Tuning.Gather, backend.OnRequest = 0, true
	backend.Only = func(source string) bool { return source == in.Source }
	backend.Credentials = func(_ context.Context, d config.Credentials) (config.Credentials, error) { return d, nil }
	stages := pipeline.New(backend)
	defer stages.Env.Close()
	id, err := stages.Seed.Open(w.Context(), in)
	for deadline := time.Now().Add(20 * time.Second); err == nil && !done(); {
		// The stages ignore some failed writes.
		if f, ok := backend.Tables.(failing); ok && f.left.Load() < 0 {
			return errCut
		} else if time.Now().After(deadline) {
			return errors.New("the crawl does not get there")
		}
		for _, name := range []model.Stage{model.Parse, model.Dedup, model.LinkExtract} {
			for _, m := range queue.Receive(name, 10) {
				err = errors.Join(err, stages.Handle(w.Context(), m))
			}
		}
		if tickets := queue.Receive(model.Fetch, 1); err == nil && len(tickets) > 0 {
			var visit func() error
			if visit, err = stages.Fetch.Begin(w.Context(), tickets); err == nil {
				err = visit()
			}
		}
		if err == nil && !done() {
			_, err = stages.Env.Finish(w.Context(), id)
		}
	}
	return err
}

func (w *world) hasRow(text string) func() bool {
	return func() bool { return strings.Contains(w.files("rows"), text) }
}

// expectWhole checks that each of the site's four texts is exported, and replays.
func (w *world) expectWhole(source string) {
	w.Helper()
	counts := map[model.Outcome]int{}
	for _, outcome := range w.export(source) {
		counts[outcome]++
	}
	delete(counts, model.Missing)
	if want := map[model.Outcome]int{model.OK: 4, model.Duplicate: 2}; !maps.Equal(counts, want) {
		w.Errorf("source %s exports %v, want %v", source, w.export(source), want)
	}
}

func (f failing) backend() stage.Backend { return stage.Backend{Tables: f, Bucket: f} }

// crawlThrough crawls up to the last page, and leaves the run open.
func (w *world) crawlThrough(f failing) error {
	return w.step(f.backend(), w.seeds("a", model.Crawl), w.hasRow(`"url":"`+w.site+"/copy"))
}
