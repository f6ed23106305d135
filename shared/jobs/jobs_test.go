package jobs_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/stagetest"
	"github.com/weftcrawl/weft/shared/store"
)

func TestACrawlGivesItsPagesAndIsNoSource(t *testing.T) {
	t.Parallel()
	w, s := serve(t, t.TempDir(), jobs.Options{}), newSite(t, nil)
	spec := crawl(s.URL + "/chain/3")
	spec.Request = []byte(`{"formats":["links"]}`)
	job := w.await(w.start(spec), jobs.Completed)
	if job.Completed != 4 || job.Total != 4 || !bytes.Equal(job.Request, spec.Request) {
		t.Errorf("the job has %d of %d pages, for %s", job.Completed, job.Total, job.Request)
	}
	results := w.results(job.ID)
	if len(results) != 4 || !strings.Contains(results[0].Markdown, "This is /chain/3") {
		t.Errorf("the results are %+v", results)
	}
	if names := stagetest.Must(w.backend.SourceNames(t.Context())); len(names) > 0 {
		t.Errorf("the sources are %v", names)
	}
}

func TestJobsShareRobotsUnlessTheyHaveHeaders(t *testing.T) {
	t.Parallel()
	w, s := serve(t, t.TempDir(), jobs.Options{}), newSite(t, nil)
	keyed := scrape(s.URL + "/c")
	keyed.Settings.Credentials.Headers = map[string]string{"X-Key": "k"}
	got := model.Map([]jobs.Spec{scrape(s.URL + "/a"), scrape(s.URL + "/b"), scrape(s.URL + "/private"), keyed}, w.outcomes)
	if want := []string{"ok", "ok", "disallowed", "ok"}; !slices.Equal(got, want) {
		t.Errorf("the outcomes are %q", got)
	}
	if want := []string{"/robots.txt", "/a", "/b", "/robots.txt k", "/c k"}; !slices.Equal(s.requests(), want) {
		t.Errorf("the requests are %q", s.requests())
	}
}

func TestAJobsSeedIsNotTrusted(t *testing.T) {
	t.Parallel()
	w, s := serve(t, t.TempDir(), jobs.Options{}), newSite(t, nil)
	guarded := scrape(s.URL + "/a")
	guarded.Settings.AllowPrivate = false
	if got := w.outcomes(guarded); got != "skipped" || len(s.requests()) > 0 {
		t.Errorf("the outcome is %s, after %q", got, s.requests())
	}
	// Neither job's robots.txt decides for the other.
	if got := w.outcomes(scrape(s.URL+"/b")) + " " + w.outcomes(guarded); got != "ok skipped" || slices.Contains(s.requests(), "/a") {
		t.Errorf("the outcomes are %s, after %q", got, s.requests())
	}
}

func TestAJobReachesNoSecretOfTheServer(t *testing.T) {
	t.Parallel()
	w := serve(t, t.TempDir(), jobs.Options{})
	s := newSite(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.RawQuery != "" || r.Header.Get("Cookie") != "" {
			t.Errorf("the site got %s with %v", r.URL, r.Header)
		}
		return false
	})
	spec := scrape(s.URL + "/a")
	spec.Settings.Credentials.Params = map[string]string{"key": "the server's"}
	spec.Settings.Credentials.Cookies = "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tthe-servers\n"
	w.outcomes(spec)
	spec.Settings.Credentials.Headers = map[string]string{"X-Key": "${env:PATH}"}
	if _, err := w.Start(t.Context(), spec); !errors.Is(err, jobs.ErrBadSpec) {
		t.Errorf("a header with a reference gave %v", err)
	}
}

func TestAScrapeGoesBetweenTheVisitsOfACrawl(t *testing.T) {
	t.Parallel()
	w, s := serve(t, t.TempDir(), jobs.Options{}), newSite(t, nil)
	long := crawl(s.URL + "/")
	long.Settings.Delay = 60 * time.Millisecond
	for i := range 1000 {
		long.URLs = append(long.URLs, fmt.Sprintf("%s/page/%d", s.URL, i))
	}
	id := w.start(long)
	s.awaitRequest(t, "/robots.txt")
	if got := w.outcomes(scrape(s.URL + "/a")); got != "ok" {
		t.Errorf("the outcome is %s", got)
	}
	if active := stagetest.Must(w.Active(t.Context())); len(active) != 1 || active[0].ID != id || active[0].Total < 1001 {
		t.Errorf("the active jobs are %+v", active)
	}
	stagetest.Must(w.Cancel(t.Context(), id))
	w.await(id, jobs.Cancelled)
	// The host forgets the job, and with it the job's delay.
	eventually(t, "the host has no delay", func() bool {
		return stagetest.Must(w.backend.Store.Hosts(t.Context(), "127.0.0.1"))[0].SharedDelay() == 0
	})
}

func TestAJobDoesNotWaitPastItsPatience(t *testing.T) {
	t.Parallel()
	w := serve(t, t.TempDir(), jobs.Options{})
	s := newSite(t, func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	})
	if job := w.await(w.start(crawl(s.URL+"/")), jobs.Completed); job.Run.Ending != model.OutOfTime {
		t.Errorf("the run ended with %q", job.Run.Ending)
	}
}

func TestOneJobFailsAlone(t *testing.T) {
	t.Parallel()
	w, s := serve(t, t.TempDir(), jobs.Options{}), newSite(t, nil)
	bad := crawl(s.URL + "/chain/1")
	bad.Settings.Include = []string{"("}
	if job := w.await(w.start(bad), jobs.Failed); !strings.Contains(job.Error, "regexp") {
		t.Errorf("the error is %q", job.Error)
	}
	if got := w.outcomes(scrape(s.URL + "/a")); got != "ok" {
		t.Errorf("the next job's outcome is %s", got)
	}
}

func TestBoundsAndIdempotency(t *testing.T) {
	t.Parallel()
	hold, release := holding(t, "/a")
	w, s := serve(t, t.TempDir(), jobs.Options{MaxOpen: 1, MaxKept: 2}), newSite(t, hold)
	refused := func(why string) {
		t.Helper()
		if _, err := w.Start(t.Context(), scrape(s.URL+"/c")); !errors.Is(err, jobs.ErrTooMany) || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want too many that are %s", err, why)
		}
	}
	keyed := scrape(s.URL + "/a")
	keyed.IdempotencyKey = "once"
	id := w.start(keyed)
	if again := w.start(keyed); again != id {
		t.Errorf("one key gave jobs %s and %s", id, again)
	}
	refused("running")
	release()
	w.await(id, jobs.Completed)
	w.outcomes(scrape(s.URL + "/b"))
	refused("kept")
}

func TestHeadersSurviveARestartWithTheSameKey(t *testing.T) {
	t.Parallel()
	for key, want := range map[string]jobs.State{"first": jobs.Completed, "second": jobs.Failed} {
		hold, release := holding(t, "/chain/1")
		dir, s, secret := t.TempDir(), newSite(t, hold), rand.Text()
		w, spec := serve(t, dir, jobs.Options{Key: "first"}), crawl(s.URL+"/chain/2")
		spec.Settings.Credentials.Headers = map[string]string{"X-Key": secret}
		id := w.start(spec)
		s.awaitRequest(t, "/chain/1 "+secret)
		w.stop()
		for name, data := range readFiles(t, dir) {
			if bytes.Contains(data, []byte(secret)) {
				t.Errorf("%s holds the header", name)
			}
		}
		release()
		w = serve(t, dir, jobs.Options{Key: key})
		job := w.await(id, want)
		if fetched := slices.Contains(s.requests(), "/chain/0 "+secret); fetched != (want == jobs.Completed) {
			t.Errorf("with the %s key, the requests are %q", key, s.requests())
		}
		if want == jobs.Failed && !strings.Contains(job.Error, "another key") {
			t.Errorf("the error is %q", job.Error)
		}
	}
}

func readFiles(t *testing.T, dir string) map[string][]byte {
	files := map[string][]byte{}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name], err = os.ReadFile(name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAJobIsKeptOverARestartAndLeavesNothingWhenItExpires(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/chain/large" {
			return false
		}
		w.Header().Set("Set-Cookie", "a=b")
		fmt.Fprint(w, "<!doctype html><a href=/chain/1>in</a> <a href=/outside>out</a>")
		for range 10_000 {
			fmt.Fprint(w, rand.Text(), " ")
		}
		return true
	})
	dir, brief := t.TempDir(), jobs.Options{KeepBrief: 50 * time.Millisecond}
	w := serve(t, dir, brief)
	kept := w.await(w.start(crawl(s.URL+"/chain/large")), jobs.Completed).ID
	w.stop()

	brief.Keep = brief.KeepBrief
	w = serve(t, dir, brief)
	large := len(readFiles(t, filepath.Join(dir, "staged")))
	gone := w.start(crawl(s.URL + "/chain/large"))
	eventually(t, "the job is deleted", func() bool { return !stagetest.Must(w.backend.Store.Job(t.Context(), gone)).Exists() })
	if _, err := w.Get(t.Context(), gone); !errors.Is(err, jobs.ErrNotFound) {
		t.Errorf("the expired job gave %v", err)
	}
	if results := w.results(kept); len(results) != 3 {
		t.Errorf("the other job has %d results", len(results))
	}
	w.stop()

	folder := stagetest.Must(local.Open(dir, local.Options{}))
	defer folder.Close()
	left := model.Map(stagetest.Must(folder.Bucket.List(t.Context(), "", "", 1000)), func(o store.Object) string { return o.Key })
	for _, table := range []store.Table{store.Frontier, store.Seen} {
		err := folder.Tables.Keys(t.Context(), table, []string{""}, func(keys []store.Key) error {
			left = append(left, model.Map(keys, func(k store.Key) string { return k.Part + " " + k.Sort })...)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if all := strings.Join(left, "\n"); strings.Contains(all, gone) || !strings.Contains(all, kept) {
		t.Errorf("after job %s, the folder has:\n%s", gone, all)
	}
	if now := len(readFiles(t, filepath.Join(dir, "staged"))); now != large || large == 0 {
		t.Errorf("the folder had %d large objects, and has %d", large, now)
	}
}
