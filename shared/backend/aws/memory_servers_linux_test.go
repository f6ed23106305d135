package aws

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

// memoryCase is what ten hosts serve.
type memoryCase struct {
	name string
	// pages is how many each host has. All have the same body, and the same DOM if they are rendered.
	pages     int
	body, dom func() []byte
	gzip      bool
	// refused is set if the body is over max_size.
	refused bool
	maxSize int64
	perHost int
}

// noise is a page that does not compress.
func noise(size int) func() []byte {
	return func() []byte {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		copy(data, "<!doctype html><!--"+strings.Repeat(" ", 2000))
		return data
	}
}

func prose(size int) func() []byte {
	return repeated("<!doctype html>", "<p class=timetable>The tram to the harbour leaves from stop %d at noon.</p>\n", size)
}

func sitemap(size int) func() []byte {
	const head = `<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	return repeated(head, "<url><loc>https://a.localhost/articles/%d</loc></url>\n", size)
}

func repeated(head, line string, size int) func() []byte {
	return func() []byte {
		data := []byte(head)
		for i := 0; len(data) < size; i++ {
			data = fmt.Appendf(data, line, i)
		}
		return data[:size]
	}
}

// loopback is the sites, S3 and the render function. It is also a store.Bucket that can only be opened.
type loopback struct {
	store.Bucket
	site, aws *httptest.Server
	urls      []string
	// digest is that of each page's result.
	digest string

	mu       sync.Mutex
	requests map[string]int
	objects  map[string][]byte
	renders  int
}

func (c memoryCase) serve(t testing.TB) *loopback {
	l := &loopback{requests: map[string]int{}, objects: map[string][]byte{}}
	body, rendered := c.body(), []byte(nil)
	l.digest = warc.Digest(body)
	kind := http.DetectContentType(body)
	if c.refused {
		kind = "text/html"
	}
	if c.gzip {
		body = gzipped(body)
	}
	if c.dom != nil {
		dom := c.dom()
		l.digest = warc.Digest(dom)
		rendered, _ = json.Marshal(RenderResponse{Result: browser.Result{HTML: gzipped(dom)}})
	}
	l.site = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			return
		}
		l.mu.Lock()
		l.requests["https://"+r.Host+r.URL.Path]++
		l.mu.Unlock()
		if c.gzip {
			w.Header().Set("Content-Encoding", "gzip")
		}
		w.Header().Set("Content-Type", kind)
		_, _ = w.Write(body)
	}))
	l.site.EnableHTTP2, l.site.TLS = true, &tls.Config{Certificates: []tls.Certificate{certificate(t)}}
	l.site.StartTLS()
	t.Cleanup(l.site.Close)
	l.aws = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { l.answer(w, r, rendered) }))
	t.Cleanup(l.aws.Close)
	at, _ := url.Parse(l.site.URL)
	for i := range 10 * c.pages {
		l.urls = append(l.urls, fmt.Sprintf("https://site-%d.test.localhost:%s/page-%d", i%10, at.Port(), i))
	}
	return l
}

// answer throttles every third rendering.
func (l *loopback) answer(w http.ResponseWriter, r *http.Request, rendered []byte) {
	data, _ := io.ReadAll(r.Body)
	key := strings.TrimPrefix(r.URL.Path, "/"+testResources().BucketName+"/")
	l.mu.Lock()
	switch r.Method {
	case http.MethodPut:
		l.objects[key], data = data, nil
	case http.MethodGet:
		data = l.objects[key]
	default:
		l.renders++
		if data = rendered; l.renders%3 == 0 {
			w.Header().Set("X-Amzn-ErrorType", "TooManyRequestsException")
			w.WriteHeader(http.StatusTooManyRequests)
			data = []byte("{}")
		}
	}
	l.mu.Unlock()
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	_, _ = w.Write(data)
}

func (l *loopback) keys(suffix string) (keys []string) {
	for key := range l.objects {
		if strings.HasSuffix(key, suffix) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (l *loopback) Open(_ context.Context, key string) (io.ReadCloser, store.Object, error) {
	return io.NopCloser(bytes.NewReader(l.objects[key])), store.Object{Size: int64(len(l.objects[key]))}, nil
}

func certificate(t testing.TB) tls.Certificate {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{DNSNames: []string{"*.test.localhost"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.NewChaCha8([32]byte{}), template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}
