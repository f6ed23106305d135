package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/api"
	"github.com/weftcrawl/weft/shared/backend"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/stage/stagetest"
)

const key = "the-key"

// fields is a request's body.
type fields map[string]any

// world is the API on a data folder, and a site.
type world struct {
	*testing.T
	api, site string

	mu    sync.Mutex
	asked []string
}

// newWorld serves pages by their paths. "-> PATH" redirects, "status N" is an error, and SITE stands for the site's URL.
func newWorld(t *testing.T, pages map[string]string, change ...func(*config.Settings)) *world {
	t.Parallel()
	w := &world{T: t}
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) { w.answer(out, in, pages) }))
	t.Cleanup(site.Close)
	w.site = site.URL

	settings := config.Default()
	settings.Delay, settings.AllowPrivate = 0, true
	for _, f := range change {
		f(&settings)
	}
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	ctx, stop := context.WithCancel(context.Background())
	b := stagetest.Must(backend.Open(ctx, backend.Location{Folder: t.TempDir()}, backend.ToServe, func(string) {}, log))
	server := api.New(api.Options{Key: key, Settings: settings, Reader: b.Reader, Log: log})
	worker := stagetest.Must(backend.NewServer(ctx, b, backend.Duties{Jobs: &jobs.Options{Key: key, Payload: server.Payload}}))
	var running sync.WaitGroup
	running.Go(func() { _ = worker.Run(ctx) })
	web := httptest.NewServer(server.Handler(worker.Jobs))
	t.Cleanup(func() {
		server.Close()
		web.Close()
		stop()
		running.Wait()
		worker.Close()
		_ = b.Close()
	})
	w.api = web.URL
	return w
}

func (w *world) answer(out http.ResponseWriter, in *http.Request, pages map[string]string) {
	w.mu.Lock()
	w.asked = append(w.asked, in.RequestURI)
	w.mu.Unlock()
	text, found := pages[in.RequestURI]
	var status int
	_, noStatus := fmt.Sscanf(text, "status %d", &status)
	switch _, noCookie := in.Cookie("pass"); {
	case !found:
		http.NotFound(out, in)
	case noStatus == nil:
		out.WriteHeader(status)
	case text == "silence":
		<-in.Context().Done()
	case strings.HasPrefix(text, "cookie -> "):
		http.SetCookie(out, &http.Cookie{Name: "pass", Value: "1"})
		http.Redirect(out, in, strings.TrimPrefix(text, "cookie -> "), http.StatusFound)
	case in.RequestURI == "/gated" && noCookie != nil:
		http.Redirect(out, in, "/gate", http.StatusFound)
	case strings.HasPrefix(text, "-> "):
		http.Redirect(out, in, text[3:], http.StatusMovedPermanently)
	default:
		mime, _, _ := strings.Cut(http.DetectContentType([]byte(text)), ";")
		out.Header().Set("Content-Type", mime)
		_, _ = io.WriteString(out, strings.ReplaceAll(text, "SITE", "http://"+in.Host))
	}
}

func (w *world) requests() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(slices.Values(w.asked))
}

func page(title string, links ...string) string {
	text := "<html><title>" + title + "</title><nav>The menu"
	for _, link := range links {
		text += `<a href="` + link + `">link</a>`
	}
	return text + "</nav><main><p>This paragraph is all about " + title + ", and it is the main content.</p></main>"
}

type document struct {
	Markdown, HTML, RawHTML, Warning string
	Links, Images                    []string
	Metadata                         struct {
		SourceURL, URL, Title, Error string
		StatusCode                   int
	}
}

// reply has the fields of every route's response.
type reply struct {
	code                               int
	Success                            bool
	ID, URL, Status, Next, Code, Error string
	Completed, Total                   int
	Data                               json.RawMessage
	InvalidURLs, RobotsBlocked         []string
	Links                              []struct{ URL, Title string }
	Errors                             []struct{ URL, Code, Error string }
}

func data[T any](r reply) (decoded T) {
	_ = json.Unmarshal(r.Data, &decoded)
	return decoded
}

// call sends a request with the key, and with headers given as names and values in turn.
func (w *world) call(method, url string, body fields, headers ...string) (r reply) {
	w.Helper()
	text := bytes.ReplaceAll(stagetest.Must(json.Marshal(body)), []byte("SITE"), []byte(w.site))
	if strings.HasPrefix(url, "/") {
		url = w.api + url
	}
	in := stagetest.Must(http.NewRequestWithContext(w.Context(), method, url, bytes.NewReader(text)))
	in.Header.Set("Authorization", "Bearer "+key)
	for pair := range slices.Chunk(headers, 2) {
		in.Header.Set(pair[0], pair[1])
	}
	in.Host = in.Header.Get("Host")
	response, err := http.DefaultClient.Do(in)
	if err != nil {
		w.Fatal(err)
	}
	defer response.Body.Close()
	text = bytes.ReplaceAll(stagetest.Must(io.ReadAll(response.Body)), []byte(w.site), nil)
	if err := json.Unmarshal(text, &r); err != nil || r.Success != (response.StatusCode == http.StatusOK) {
		w.Fatalf("%s %s gave %d: %.200s", method, url, response.StatusCode, text)
	}
	r.code = response.StatusCode
	return r
}

// finish starts a job, and returns its URL and its first page once it has completed.
func (w *world) finish(path string, body fields) (string, reply) {
	w.Helper()
	started := w.call("POST", path, body)
	if !started.Success {
		w.Fatalf("the job was refused: %s", started.Error)
	}
	for {
		if r := w.call("GET", started.URL, nil); r.Status == "completed" {
			return started.URL, r
		} else if r.Status != "scraping" {
			w.Fatalf("the job gave %+v", r)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// outline returns the sorted "source url status" of a page's documents.
func outline(r reply) (lines []string) {
	for _, d := range data[[]document](r) {
		lines = append(lines, fmt.Sprint(d.Metadata.SourceURL, " ", d.Metadata.URL, " ", d.Metadata.StatusCode))
	}
	slices.Sort(lines)
	return lines
}

func (w *world) equal(what string, got []string, want ...string) {
	w.Helper()
	if !slices.Equal(got, want) {
		w.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}
