package simulation

import (
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// page is what a simulated server has at a URL.
type page struct {
	status   int // 0 for 200
	text     string
	links    []string
	redirect string
	// detour is where a request without a cookie is sent, and setsCookie makes the page set one.
	detour     string
	setsCookie bool
	// loops is set on the page by which a crawl enters a loop of redirects.
	loops bool
	// failures is how many requests get a 502 first.
	failures int
	// hangs makes those requests hang instead.
	hangs bool
	// until, if set, is when the page stops giving status and gives 200.
	until time.Time
	// xml makes the text the whole body.
	xml bool
	// mime, if set, is the type of a page whose text is its whole body.
	mime string
	// crashes names the stage that the page crashes.
	crashes model.Stage
	// slow makes its parse reach the time limit.
	slow bool
	// refusedBy names the rule that should keep the URL out.
	refusedBy string
	// direct, if set, is what a request gets unless it comes through the proxy.
	direct *page
}

// proxyHeader marks a request that comes through the proxy.
const proxyHeader = "Via"

// web is a set of simulated sites, with the log of their requests.
type web struct {
	pages map[string]page
	// crawlDelays is what each host's robots.txt asks for.
	crawlDelays map[string]time.Duration
	seeds       []string
	// generate, if set, answers for the URLs that pages does not have.
	generate func(url string) (page, bool)

	mu    sync.Mutex
	log   []*request
	asked map[string]int
}

type request struct {
	url        string
	start, end time.Time
	status     int
	by         *life
	method     string
	proxied    bool
	// sent is the request's body, and size the length of the response's.
	sent string
	size int
}

func (r *request) isRobots() bool { return strings.HasSuffix(r.url, "/robots.txt") }

func newWeb() *web {
	return &web{pages: map[string]page{}, crawlDelays: map[string]time.Duration{}, asked: map[string]int{}}
}

// addSite adds a seeded site whose pages form a binary tree, and returns its origin.
func (w *web) addSite(name string, pages int, crawlDelay time.Duration) string {
	origin := "http://" + name + ".localhost"
	at := func(i int) string {
		if i == 0 || i >= pages {
			return origin + "/"
		}
		return fmt.Sprintf("%s/p/%d", origin, i)
	}
	for i := range pages {
		w.pages[at(i)] = page{text: at(i), links: []string{at(0), at(2*i + 1), at(2*i + 2)}}
	}
	rules := "User-agent: *\nDisallow: /private\n"
	w.crawlDelays[urls.Host(origin+"/")] = crawlDelay
	if crawlDelay > 0 {
		rules += fmt.Sprintf("Crawl-delay: %.0f\n", crawlDelay.Seconds())
	}
	w.pages[origin+"/robots.txt"] = page{text: rules}
	w.seeds = append(w.seeds, at(0))
	return origin
}

func (w *web) page(url string) page {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pages[url]
}

// edit gives a page a new text.
func (w *web) edit(url, text string) {
	p := w.pages[url]
	p.text = text
	w.pages[url] = p
}

// link adds a page, and a link to it.
func (w *web) link(from, to string, p page) {
	linking := w.pages[from]
	linking.links = append(linking.links, to)
	w.pages[from], w.pages[to] = linking, p
}

// addOddities gives a site a disallowed page, a 404, a page that fails once, a redirect and a duplicate.
func (w *web) addOddities(origin string) {
	front := origin + "/"
	w.link(front, origin+"/private/pay", page{text: "never asked for"})
	w.link(front, origin+"/lost", page{status: http.StatusNotFound})
	w.link(front, origin+"/flaky", page{text: origin + " is flaky", failures: 1})
	w.link(front, origin+"/old", page{redirect: origin + "/new"})
	w.pages[origin+"/new"] = page{text: "the same on every site"}
	w.link(front, origin+"/copy", w.pages[origin+"/new"])
}

// returnedTo reports whether a crawl asks for the page again after its redirect.
func (p page) returnedTo() bool { return p.loops || p.detour != "" }

func (p page) body(url string) string {
	if p.xml || p.mime != "" || strings.HasSuffix(url, "/robots.txt") {
		return p.text
	}
	body := "<!doctype html><html lang=en><title>A page</title><p>" + p.text + "</p>"
	for _, link := range p.links {
		body += `<a href="` + link + `">More</a>`
	}
	return body
}

// outcomes walks the sites as a crawl should, and returns what it should find. Duplicates count as ok.
func (w *web) outcomes() map[string]model.Outcome {
	want := map[string]model.Outcome{}
	for todo := w.seeds; len(todo) > 0; todo = todo[1:] {
		url := todo[0]
		switch p := w.pages[url]; {
		case want[url] != "" || p.refusedBy != "":
		case strings.HasPrefix(urls.PathQuery(url), "/private"):
			want[url] = model.Disallowed
		case p.failures >= frontier.MaxTries || p.crashes != "",
			w.pages[frontier.RobotsURL(urls.Origin(url))].failures >= frontier.MaxTries:
			want[url] = model.Failed
		case p.loops:
			want[url], todo = model.Failed, append(todo[:len(todo):len(todo)], p.redirect)
		case p.detour != "":
			want[url], todo = model.OK, append(todo[:len(todo):len(todo)], p.detour)
		case p.redirect != "":
			want[url], todo = model.Redirect, append(todo[:len(todo):len(todo)], p.redirect)
		case p.status == http.StatusNotFound:
			want[url] = model.Missing
		case p.status == http.StatusGone && p.until.IsZero():
			want[url] = model.Gone
		default:
			want[url], todo = model.OK, append(todo[:len(todo):len(todo)], p.links...)
		}
	}
	return want
}

// transport is one process's network.
type transport struct{ *process }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	life, w, url := t.life.Load(), t.world.web, r.URL.String()
	if err := life.check(); err != nil {
		return nil, err
	}
	logged := &request{url: url, start: time.Now(), by: life, method: r.Method}
	logged.proxied = r.Header.Get(proxyHeader) != ""
	if r.Body != nil {
		sent, _ := io.ReadAll(r.Body)
		logged.sent = string(sent)
	}
	w.mu.Lock()
	w.log = append(w.log, logged)
	w.asked[url]++
	p, known := w.pages[url]
	if !known && w.generate != nil {
		p, known = w.generate(url)
	}
	failing := w.asked[url] <= p.failures
	w.mu.Unlock()
	if p.direct != nil && !logged.proxied {
		p = *p.direct
	}
	if !p.until.IsZero() && !logged.start.Before(p.until) {
		p.status = 0
	}
	latency := t.world.between(20*time.Millisecond, 300*time.Millisecond, url)
	if failing && p.hangs {
		latency, logged.status = time.Hour, http.StatusBadGateway
	}

	// A crash closes the process's connections.
	select {
	case <-time.After(latency):
	case <-life.ctx.Done():
	case <-r.Context().Done():
	}
	logged.end = time.Now()
	if p.crashes == model.Fetch {
		life.die()
	}
	if err := life.check(); err != nil {
		return nil, err
	} else if err := r.Context().Err(); err != nil {
		return nil, err
	}

	response := &http.Response{
		StatusCode: max(p.status, http.StatusOK), ContentLength: -1,
		Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}},
	}
	body := p.body(url)
	etag := fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(body)))
	if p.xml {
		response.Header.Set("Content-Type", "application/xml")
	}
	if p.mime != "" {
		response.Header.Set("Content-Type", p.mime)
	}
	if p.setsCookie {
		response.Header.Set("Set-Cookie", "seen=1")
	}
	switch {
	case !known:
		response.StatusCode = http.StatusNotFound
	case failing:
		response.StatusCode = http.StatusBadGateway
	case p.detour != "" && r.Header.Get("Cookie") == "":
		response.StatusCode = http.StatusFound
		response.Header.Set("Location", p.detour)
	case p.redirect != "":
		response.StatusCode = http.StatusMovedPermanently
		response.Header.Set("Location", p.redirect)
	case p.status == 0 && r.Header.Get("If-None-Match") == etag:
		response.StatusCode, body = http.StatusNotModified, ""
	case p.status == 0:
		response.Header.Set("ETag", etag)
	}
	if r.Method == http.MethodHead {
		body = ""
	}
	logged.status, logged.size, response.Body = response.StatusCode, len(body), io.NopCloser(strings.NewReader(body))
	return response, nil
}
