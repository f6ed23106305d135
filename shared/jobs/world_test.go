package jobs_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/backend"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/stage/stagetest"
)

// world is a server on a data folder.
type world struct {
	*jobs.Manager
	t       *testing.T
	backend *backend.Backend
	stop    func()
}

func serve(t *testing.T, dir string, o jobs.Options) *world {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	b := stagetest.Must(backend.Open(ctx, backend.Location{Folder: dir}, backend.ToServe, func(string) {}, log))
	server := stagetest.Must(backend.NewServer(ctx, b, backend.Duties{Jobs: &o}))
	ended := make(chan error)
	go func() { ended <- server.Run(ctx) }()
	w := &world{Manager: server.Jobs, t: t, backend: b}
	w.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("the server ended with %v", err)
		}
		server.Close()
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(w.stop)
	return w
}

func crawl(url string) jobs.Spec {
	s := config.Default()
	s.Delay, s.AllowPrivate, s.Sitemaps = 0, true, false
	return jobs.Spec{Kind: jobs.Crawl, URLs: []string{url}, Settings: s}
}

func scrape(url string) jobs.Spec {
	spec := crawl(url)
	spec.Kind, spec.Settings = jobs.Scrape, spec.Settings.ForSeedsOnly()
	return spec
}

func (w *world) start(spec jobs.Spec) string {
	return stagetest.Must(w.Start(w.t.Context(), spec)).ID
}

// await waits for a job's end, and checks its state.
func (w *world) await(id string, want jobs.State) jobs.Job {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), time.Minute)
	defer cancel()
	job, err := w.Wait(ctx, id)
	if err != nil || job.State != want {
		w.t.Fatalf("the job is %s (%s, %v), want %s", job.State, job.Error, err, want)
	}
	return job
}

func (w *world) results(id string) (all []query.Result) {
	stagetest.Must(w.Results(w.t.Context(), id, query.Cursor{}, func(r query.Result) bool {
		all = append(all, r)
		return true
	}))
	return all
}

// outcomes runs a job, and returns its results' outcomes.
func (w *world) outcomes(spec jobs.Spec) string {
	w.t.Helper()
	id := w.start(spec)
	w.await(id, jobs.Completed)
	return strings.Join(model.Map(w.results(id), func(r query.Result) string { return string(r.Outcome) }), " ")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never: %s", what)
		}
	}
}

// site serves chains of pages: /chain/N links to /chain/N-1. It logs each request's path and X-Key.
type site struct {
	*httptest.Server
	mu  sync.Mutex
	log []string
}

// newSite returns a site whose handler, if there is one, may answer first.
func newSite(t *testing.T, first func(http.ResponseWriter, *http.Request) (answered bool)) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.log = append(s.log, strings.TrimSpace(r.URL.Path+" "+r.Header.Get("X-Key")))
		s.mu.Unlock()
		if first != nil && first(w, r) {
			return
		}
		if r.URL.Path == "/robots.txt" {
			fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
			return
		}
		n, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/chain/"))
		fmt.Fprintf(w, `<!doctype html><title>%s</title><p>This is %[1]s. <a href="/chain/%d">More</a>`, r.URL.Path, cmp.Or(n, 1)-1)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// holding returns a handler that keeps requests for a path waiting until release.
func holding(t *testing.T, path string) (handler func(http.ResponseWriter, *http.Request) bool, release func()) {
	released, release := context.WithCancel(t.Context())
	return func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == path {
			select {
			case <-released.Done():
			case <-r.Context().Done():
			}
		}
		return false
	}, release
}

func (s *site) awaitRequest(t *testing.T, line string) {
	t.Helper()
	eventually(t, "a request for "+line, func() bool { return slices.Contains(s.requests(), line) })
}
