package chromium

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/httpclient"
)

// recorder collects what a page has loaded, for its archive. It is safe for concurrent use.
type recorder struct {
	mu     sync.Mutex
	assets []string
	loaded []browser.Exchange
}

// addAsset notes a script or a style. Many pages share those, so the crawl fetches and stores each of them once.
func (r *recorder) addAsset(url string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.assets, url) {
		r.assets = append(r.assets, url)
	}
}

// addData keeps the first response to each request for data.
func (r *recorder) addData(request httpclient.Request, response *httpclient.Response, began time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	repeated := slices.ContainsFunc(r.loaded, func(x browser.Exchange) bool {
		return x.URL == request.URL && (x.Post == nil) == (request.Post == nil) && bytes.Equal(x.Post, request.Post)
	})
	if !repeated {
		r.loaded = append(r.loaded, browser.Exchange{
			URL: request.URL, Date: began.UTC(), Sent: response.Sent, Post: request.Post,
			IP: response.IP, Status: response.Status, Header: response.Header, Body: response.Body,
		})
	}
}

// fill gives a result what was collected. The page's requests must have ended.
func (r *recorder) fill(result *browser.Result) {
	result.Assets, result.Loaded = r.assets, r.loaded
	size := 0
	for _, x := range r.loaded {
		size += x.Size()
	}
	result.Shed(size - browser.MaxLoaded)
}
