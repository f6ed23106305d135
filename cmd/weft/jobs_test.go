package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// apiProcess is weft serve --api in a process of its own, which may reach loopback.
type apiProcess struct {
	tb      testing.TB
	address string
	kill    func()
}

func startAPIProcess(tb testing.TB, dir string, delay time.Duration) apiProcess {
	settings := filepath.Join(dir, "weft.yaml")
	if err := os.WriteFile(settings, fmt.Appendf(nil, "defaults: {allow_private: true, delay: %s}", delay), 0o600); err != nil {
		tb.Fatal(err)
	}
	firstLine, kill := startProcess(tb, "serve", "--api", "--port", "0", "--data", filepath.Join(dir, "data"), "--config", settings)
	return apiProcess{tb, firstLine(), kill}
}

// call posts a body to a route, or gets the route if the body is "". The answer must be a success.
func (a apiProcess) call(route, body string, answer any) {
	request, err := http.NewRequestWithContext(a.tb.Context(), http.MethodPost, a.address+route, strings.NewReader(body))
	if err != nil {
		a.tb.Fatal(err)
	}
	if body == "" {
		request.Method = http.MethodGet
	}
	request.Header.Set("Authorization", "Bearer "+testKey)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		a.tb.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // a part does not decode
	if err := json.Unmarshal(text, answer); err != nil || response.StatusCode != http.StatusOK {
		a.tb.Fatalf("%s gave %s: %s", route, response.Status, text)
	}
}

// strictHost fails the test on a request that comes before robots.txt, against it, or within the delay after another.
type strictHost struct {
	t     *testing.T
	delay time.Duration

	mu         sync.Mutex
	readRobots bool
	// free is when the next request may come.
	free time.Time
}

func (h *strictHost) take(r *http.Request) {
	h.mu.Lock()
	h.readRobots = h.readRobots || r.URL.Path == "/robots.txt"
	if time.Now().Before(h.free) || !h.readRobots || strings.HasSuffix(r.URL.Path, "/private") {
		h.t.Errorf("the request for %s%s is not polite", r.Host, r.URL)
	}
	const answering = 2 * time.Millisecond
	h.free = time.Now().Add(answering + h.delay)
	h.mu.Unlock()
	time.Sleep(answering)
}

func TestFiftyJobsOutliveTheServer(t *testing.T) {
	t.Parallel()
	const jobs, hosts, pages, delay = 50, 5, 6, 20 * time.Millisecond
	strict := map[string]*strictHost{}
	for i := range hosts {
		strict[fmt.Sprintf("h%d.localhost", i)] = &strictHost{t: t, delay: delay}
	}
	// No page is served until all jobs have been taken, so that they all run at once.
	begin, served := make(chan struct{}), make(chan struct{}, 10*jobs*pages)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-begin
		strict[strings.Split(r.Host, ":")[0]].take(r)
		switch name := path.Base(r.URL.Path); name {
		case "robots.txt":
			fmt.Fprint(w, "User-agent: *\nDisallow: /*/private\n")
		case "sitemap.xml":
			http.NotFound(w, r)
		default:
			fmt.Fprintf(w, "<!doctype html><title>A page</title><p>This is %s. <a href=private>No</a>", r.URL)
			for i := 1; i < pages; i++ {
				fmt.Fprintf(w, " <a href=p%d>More</a>", i)
			}
			served <- struct{}{}
		}
	}))
	t.Cleanup(site.Close)
	release := sync.OnceFunc(func() { close(begin) })
	t.Cleanup(release)

	dir, port := t.TempDir(), site.URL[strings.LastIndex(site.URL, ":"):]
	server, seeds := startAPIProcess(t, dir, delay), map[string]string{}
	for i := range jobs {
		var job struct{ ID string }
		seed := fmt.Sprintf("http://h%d.localhost%s/job%d/", i%hosts, port, i)
		server.call("v2/crawl", `{"url": "`+seed+`"}`, &job)
		seeds[job.ID] = seed
	}
	release()
	for range jobs * pages / 2 {
		<-served
	}
	server.kill()

	server = startAPIProcess(t, dir, delay)
	for id, seed := range seeds {
		var job struct {
			Status string
			Data   []struct{ Metadata struct{ SourceURL string } }
		}
		for server.call("v2/crawl/"+id, "", &job); job.Status == "scraping"; server.call("v2/crawl/"+id, "", &job) {
			time.Sleep(50 * time.Millisecond)
		}
		got := []string{job.Status}
		for _, document := range job.Data {
			got = append(got, strings.Replace(document.Metadata.SourceURL, seed, "/", 1))
		}
		slices.Sort(got)
		wantEqual(t, seed, strings.Join(got, " "), "/ /p1 /p2 /p3 /p4 /p5 completed")
	}
}

// BenchmarkScrape reports the time that a scrape through the API takes beyond a direct request for the same page.
func BenchmarkScrape(b *testing.B) {
	const paragraph = `<p>A weaver passes the weft over and under the warp, as <a href="/loom">the loom</a> allows. ` +
		"Each row is beaten into place before the next begins, so that the cloth stays even.</p>\n"
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, "<!doctype html><title>%s</title><article>%s</article>", r.URL.Path, strings.Repeat(paragraph, 200))
	}))
	defer site.Close()
	server := startAPIProcess(b, b.TempDir(), 0)
	scrape := func(url string) {
		var answer struct{ Data struct{ Markdown string } }
		server.call("v2/scrape", `{"url": "`+url+`"}`, &answer)
		if !strings.Contains(answer.Data.Markdown, "A weaver") {
			b.Fatalf("the page is %q", answer.Data.Markdown)
		}
	}
	direct := func(url string) {
		response, err := http.Get(url)
		if err != nil {
			b.Fatal(err)
		}
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
	}
	timed := func(get func(string), url string) float64 {
		began := time.Now()
		get(url)
		return time.Since(began).Seconds() * 1000
	}
	scrape(site.URL + "/first") // reads robots.txt
	var own, added []float64
	for b.Loop() {
		url := fmt.Sprintf("%s/%d", site.URL, len(own))
		own = append(own, timed(direct, url))
		added = append(added, timed(scrape, url)-own[len(own)-1])
	}
	slices.Sort(own)
	slices.Sort(added)
	b.ReportMetric(own[len(own)/2], "direct-ms")
	b.ReportMetric(added[len(added)/2], "added-ms")
	b.ReportMetric(added[len(added)*95/100], "added-p95-ms")
}
