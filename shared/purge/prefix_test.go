package purge_test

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
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"weft/shared/config"
	"weft/shared/crawl"
	"weft/shared/local"
	"weft/shared/purge"
	"weft/shared/render"
	"weft/shared/report"
	"weft/shared/seeds"
	"weft/shared/stage"
	"weft/shared/store"
	"weft/shared/warc"
)

const prefix = "127.0.0.1/members/"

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
	home      stage.Home
	store     *store.Store
}

func newWorld(t *testing.T) *world {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, ok := pages[r.URL.Path]; ok {
			w.Header().Set("ETag", `"1"`)
			http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader("<html><body><p>"+body))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(site.Close)
	w := &world{T: t, dir: t.TempDir(), site: site.URL}
	folder, err := local.Open(w.dir, local.Options{Create: true, Volatile: true})
	must(t, err)
	t.Cleanup(func() { must(t, folder.Close()) })
	w.home, w.store = stage.Home{Tables: folder.Tables, Bucket: folder.Bucket}, store.New(folder.Tables, folder.Bucket)
	return w
}

func (w *world) seeds(source string, kind crawl.Kind, more ...string) stage.Seeds {
	in := stage.Seeds{Source: source, Kind: kind, Settings: config.Default()}
	in.Settings.Delay, in.Settings.Sitemaps = 0, false
	in.Read = func(yield func(string) error, _ func(seeds.Problem)) (err error) {
		for _, path := range append([]string{"/"}, more...) {
			err = errors.Join(err, yield(w.site+path))
		}
		return err
	}
	return in
}

func (w *world) crawl(source string, kind crawl.Kind, more ...string) {
	c, err := local.NewCrawler(w.Context(), w.home, source, nil)
	must(w.T, err)
	defer c.Close()
	id, err := c.Start(w.Context(), w.seeds(source, kind, more...))
	must(w.T, err)
	must(w.T, c.Follow(w.Context(), id))
}

func (w *world) target() purge.Target { return purge.Target{URL: w.site + "/members/"} }

func (w *world) purge() purge.Result {
	must(w.T, stage.New(w.home).Deny(w.Context(), prefix, false))
	result, err := purge.Prefix(w.Context(), w.store, w.target(), false)
	must(w.T, err)
	return result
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

func (w *world) expectGone(gone bool) {
	w.Helper()
	for folder, texts := range map[string][]string{
		"warc": {"Secret", "Twice", w.site + "/members/"}, "rows": {"Secret", "Twice", `"url":"` + w.site + "/members/none"}, "links": {"secret"},
	} {
		for _, text := range texts {
			if strings.Contains(w.files(folder), text) == gone {
				w.Errorf("%q under %s: gone is %t", text, folder, !gone)
			}
		}
	}
}

// export returns the outcomes of a full export, and checks that each page with content has its text and replays.
func (w *world) export(source string) map[string]crawl.Outcome {
	w.Helper()
	s, err := w.store.Source(w.Context(), source)
	must(w.T, err)
	run, err := w.store.Run(w.Context(), s.LastRun())
	must(w.T, err)
	reader, got, replayed := report.Reader{Store: w.store, Run: run, Now: time.Now()}, map[string]crawl.Outcome{}, map[string]string{}
	must(w.T, reader.StoredPages(w.Context(), func(page crawl.Page) error {
		record, err := w.store.Record(w.Context(), page.Stored)
		response, decodeErr := warc.Decode(record)
		replayed[page.Link.URL] = string(response.Body)
		return errors.Join(err, decodeErr)
	}))
	must(w.T, reader.Export(w.Context(), report.Selection{All: true}, func(row report.Row) error {
		path := strings.TrimPrefix(row.URL, w.site)
		if strings.HasPrefix(row.Reason, crawl.RuleRemoved) && !strings.HasPrefix(path, "/members/") {
			got[path] = crawl.Pending
		} else if !strings.HasPrefix(path, "/members/") || row.Outcome != crawl.Skipped {
			got[path] = row.Outcome
		}
		if row.Outcome == crawl.OK && (!strings.Contains(row.Text, pages[path][:7]) || !strings.HasSuffix(replayed[row.URL], pages[path])) {
			w.Errorf("%s exports as %q and replays as %q", path, row.Text, replayed[row.URL])
		}
		return nil
	}))
	return got
}

func (w *world) expect(source string, want map[string]crawl.Outcome) {
	w.Helper()
	if got := w.export(source); !maps.Equal(got, want) {
		w.Errorf("source %s exports %v, want %v", source, got, want)
	}
}

func (w *world) expectPurged(sources ...string) {
	w.Helper()
	w.expectGone(true)
	if !strings.Contains(w.files("links"), "/kept") {
		w.Error("a refused link of another page is gone")
	}
	for _, source := range sources {
		w.expect(source, map[string]crawl.Outcome{"/": crawl.OK, "/open": crawl.OK, "/copy": crawl.Pending})
		w.crawl(source, crawl.Crawl)
		w.expect(source, map[string]crawl.Outcome{"/": crawl.OK, "/open": crawl.OK, "/copy": crawl.OK})
	}
}

func TestPurge(t *testing.T) {
	w := newWorld(t)
	w.crawl("a", crawl.Crawl)
	w.crawl("a", crawl.RecrawlAll)
	w.crawl("b", crawl.Crawl)
	w.expectGone(false)
	if r := w.purge(); r.URLs != 8 || r.Waiting != 2 || r.Rows != 9 || r.Links == 0 || r.Open != nil {
		t.Errorf("the purge reports %+v", r)
	}
	if r := w.purge(); r.URLs+r.Waiting+r.Rows+r.Links != 0 {
		t.Errorf("a second purge reports %+v", r)
	}
	w.expectPurged("a", "b")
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
				ports := failing{w.home.Tables, w.home.Bucket, new(atomic.Int64)}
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

func TestPurgeCutShortAtEachWrite(t *testing.T) {
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		w.crawl("a", crawl.Crawl)
		cut(func(f failing) error {
			_, err := purge.Prefix(w.Context(), f.store(), w.target(), false)
			return err
		})
		w.purge()
		w.expectPurged("a")
	})
}

// asIs stands in for a browser on pages without scripts.
type asIs struct{ render.Renderer }

func (asIs) Render(_ context.Context, page render.Page) (*render.Result, error) {
	return &render.Result{HTML: page.Body}, nil
}

// step runs the stages one message at a time, until done or an error.
func (w *world) step(home stage.Home, in stage.Seeds, done func() bool) error {
	queue := local.NewQueue()
	home.Queue, home.Pace, home.TrustSeeds, home.Renderer = queue, crawl.LocalPace(in.Source), true, asIs{}
	home.Pace.Gather = 0
	home.Door = func(_ context.Context, d config.Door) (config.Door, error) { return d, nil }
	stages := stage.New(home)
	defer stages.Close()
	_, err := stages.Seed(w.Context(), in)
	for deadline := time.Now().Add(time.Minute); err == nil && !done(); {
		if time.Now().After(deadline) {
			return errors.New("the crawl does not get there")
		}
		for _, name := range []crawl.Stage{crawl.Parse, crawl.Dedup, crawl.LinkExtract} {
			for _, m := range queue.Receive(name, 10) {
				err = errors.Join(err, stages.Handle(w.Context(), m))
			}
		}
		if tickets := queue.Receive(crawl.Fetch, 1); err == nil && len(tickets) > 0 {
			var visit func() error
			if visit, err = stages.BeginFetch(w.Context(), tickets); err == nil {
				err = visit()
			}
		}
	}
	return err
}

func (w *world) hasRow(text string) func() bool {
	return func() bool { return strings.Contains(w.files("rows"), text) }
}

func TestPurgeOfRenderedPagesInAnOpenRun(t *testing.T) {
	w := newWorld(t)
	in := w.seeds("a", crawl.Crawl)
	in.Settings.Render = config.RenderAlways
	must(t, w.step(w.home, in, w.hasRow("Secret")))
	if n := strings.Count(w.files("warc"), "Secret"); n != 2 {
		t.Fatalf("the page has %d records, want a plain and a rendered one", n)
	}
	if r := w.purge(); !slices.Equal(r.Open, []string{"a"}) || strings.Contains(w.files("warc")+w.files("rows"), "Secret") {
		t.Errorf("the purge reports %+v, or has left the page", r)
	}
}

// What a killed crawl has staged must not come back when it resumes, and must not cost the other pages anything.
func TestPurgeOfACrawlCutShortAtEachWrite(t *testing.T) {
	t.Parallel()
	atEachWrite(t, func(w *world, cut func(func(failing) error)) {
		cut(func(f failing) error {
			return w.step(stage.Home{Tables: f, Bucket: f}, w.seeds("a", crawl.Crawl), w.hasRow(`"url":"`+w.site+"/copy"))
		})
		w.purge()
		staged, err := w.store.Objects(w.Context(), store.StagedPrefix, "a")
		must(w.T, err)
		for _, o := range staged {
			pages, err := w.store.ReadStaged(w.Context(), o.Key)
			must(w.T, err)
			for _, page := range pages {
				if strings.Contains(page.Link.URL, "/members/") && len(page.Record)+len(page.Content) > 0 {
					w.Errorf("%s still holds %s", o.Key, page.Link.URL)
				}
			}
		}
		w.crawl("a", crawl.Crawl)
		if strings.Contains(w.files("warc")+w.files("rows"), "Secret") {
			w.Error("the resumed crawl has stored a purged page")
		}
		must(w.T, stage.New(w.home).Deny(w.Context(), prefix, true))
		w.crawl("a", crawl.Crawl, slices.Collect(maps.Keys(pages))...)
		w.expectWhole("a")
	})
}

// expectWhole checks that each of the site's four texts is exported, and replays.
func (w *world) expectWhole(source string) {
	w.Helper()
	counts := map[crawl.Outcome]int{}
	for _, outcome := range w.export(source) {
		counts[outcome]++
	}
	delete(counts, crawl.Missing)
	if want := map[crawl.Outcome]int{crawl.OK: 4, crawl.Duplicate: 2}; !maps.Equal(counts, want) {
		w.Errorf("source %s exports %v, want %v", source, w.export(source), want)
	}
}
