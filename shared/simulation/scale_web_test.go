package simulation

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/extract"
)

// fanOut is how many new pages a page leads to. The first so many are also every page's menu.
const fanOut = 10

// wideWeb is a web too large to store, so each page is generated when it is requested. It checks politeness as the
// requests arrive.
type wideWeb struct {
	sites map[string]*wideSite
	seeds []string
	// pageBytes is about the size of a page, or 0 for pages that only parseLinks can read.
	pageBytes int
	// ahead, if set, is how many pages the home page leads to. Every other page then leads to one new
	// page, as it does on average in a long crawl.
	ahead int
	// intercept, if set, may answer a request in the site's place.
	intercept func(*http.Request) *http.Response

	mu                  sync.Mutex
	pages, twice, early int
}

type wideSite struct {
	number int
	asked  []bool
	busy   bool
	last   time.Time
	// chain makes each page lead to the next one only.
	chain bool
}

// newWideWeb has a host for each size, which is its number of pages.
func newWideWeb(sizes []int, pageBytes int) *wideWeb {
	w := &wideWeb{sites: map[string]*wideSite{}, pageBytes: pageBytes}
	for i, size := range sizes {
		host := fmt.Sprintf("www.site-%d.localhost", i)
		w.sites[host] = &wideSite{number: i, asked: make([]bool, size)}
		w.seeds = append(w.seeds, "http://"+host+"/")
	}
	return w
}

const articlePath = "/articles/a-title-of-the-usual-length-"

// serve responds after the given latency. A request is early if it comes within a second of the host's last response.
func (w *wideWeb) serve(r *http.Request, latency time.Duration) *http.Response {
	if w.intercept != nil {
		if response := w.intercept(r); response != nil {
			return response
		}
	}
	site := w.sites[r.URL.Host]
	n, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, articlePath))
	isPage := err == nil || r.URL.Path == "/"

	w.mu.Lock()
	if site.busy || time.Since(site.last) < time.Second {
		w.early++
	}
	site.busy = true
	if isPage {
		w.pages++
		if site.asked[n] {
			w.twice++
		}
		site.asked[n] = true
	}
	w.mu.Unlock()
	time.Sleep(latency)
	w.mu.Lock()
	site.busy, site.last = false, time.Now()
	w.mu.Unlock()

	status, body := http.StatusOK, ""
	switch {
	case isPage:
		body = w.page(r.URL.Host, site, n)
	case r.URL.Path == "/robots.txt":
		body = "User-agent: *\nDisallow: /private\n"
	default:
		status = http.StatusNotFound
	}
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}, "Etag": {fmt.Sprintf(`"%016x"`, n)}}
	return &http.Response{
		StatusCode: status, Header: header, ContentLength: -1, Body: io.NopCloser(strings.NewReader(body)),
	}
}

func (w *wideWeb) served() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pages
}

// page is a fifth text and the rest markup, and gzip brings it to about a fifth of its size.
func (w *wideWeb) page(host string, site *wideSite, n int) string {
	var b strings.Builder
	links := func(after, count int, format string) {
		for i := after + 1; i <= after+count && i < len(site.asked); i++ {
			fmt.Fprintf(&b, format, "http://"+host+articlePath+strconv.Itoa(i))
		}
	}
	fmt.Fprintf(&b, "<!doctype html><html lang=en><title>Page %d of %s</title>", n, host)
	after, count := n*fanOut, fanOut
	switch {
	case site.chain:
		after, count = n, 1
	case w.ahead > 0 && n == 0:
		count = w.ahead
	case w.ahead > 0:
		after, count = n+w.ahead-1, 1
	}
	if w.pageBytes == 0 {
		links(after, count, "\n%s")
		return b.String()
	}
	rng := rand.New(rand.NewPCG(uint64(site.number), uint64(n)))
	b.WriteString("<nav>")
	links(0, fanOut, `<a href="%s">Menu</a>`)
	b.WriteString("</nav><article>")
	for b.Len() < w.pageBytes/5 {
		b.WriteString("<p>")
		for range 60 {
			b.WriteString(strconv.FormatInt(int64(rng.IntN(1+rng.IntN(3000)))*7919+50_000, 36) + " ")
		}
		b.WriteString("</p>")
	}
	links(after, count, `<a href="%s">Read on</a>`)
	b.WriteString("</article>")
	for b.Len() < w.pageBytes {
		fmt.Fprintf(&b, `<div class="widget column-%d" data-id="%x"><span class="icon icon-small"></span></div>`,
			rng.IntN(12), rng.Uint64())
	}
	return b.String()
}

// parseLinks stands in for the parser where its CPU time would rule out a large crawl.
func parseLinks(in extract.Input, _ extract.Options) (*extract.Document, error) {
	lines := strings.Split(string(in.Body), "\n")
	doc := &extract.Document{Type: "html", Text: in.URL}
	for _, url := range lines[1:] {
		doc.Links = append(doc.Links, extract.Link{URL: url})
	}
	return doc, nil
}
