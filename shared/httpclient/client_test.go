package httpclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
)

func TestMain(m *testing.M) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
		os.Unsetenv(name)
		os.Unsetenv(strings.ToLower(name))
	}
	log.SetOutput(io.Discard) // the test servers log each handshake that a test breaks
	os.Exit(m.Run())
}

// newClient returns a client that makes no DNS query: names under .test are 127.0.0.1, and no other exists.
func newClient(t testing.TB, change func(*config.Settings)) *Client {
	t.Helper()
	s := config.Default()
	s.Timeout = 20 * time.Second
	if change != nil {
		change(&s)
	}
	c, err := New(Options{Settings: s})
	if err != nil {
		t.Fatal(err)
	}
	c.network.resolver.lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if strings.HasSuffix(host, ".test") {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		}
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	t.Cleanup(c.Close)
	return c
}

func serve(t testing.TB, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// serveRaw calls respond with each request line, and hangs up when it returns false.
func serveRaw(t testing.TB, respond func(w io.Writer, line string) bool) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				first := ""
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					if first == "" {
						first = lines.Text()
					} else if lines.Text() == "" {
						if !respond(conn, first) {
							return
						}
						first = ""
					}
				}
			}()
		}
	}()
	return "http://" + listener.Addr().String()
}

func serveOnce(t testing.TB, raw string) string {
	return serveRaw(t, func(w io.Writer, _ string) bool { _, _ = io.WriteString(w, raw); return false })
}

func named(base, host string) string { return strings.Replace(base, "127.0.0.1", host, 1) }

func mustGet(t testing.TB, c *Client, r Request) *Response {
	t.Helper()
	r.Private = true
	response, err := c.Get(t.Context(), r)
	if err != nil {
		t.Fatalf("%s: %v", r.URL, err)
	}
	return response
}

var awkwardPaths = []string{
	"/", "/a%2Fb?x=%252F", "/100%?y=%zz", "/a|b^c[d]?e=|^{}`", "/%e9%E9", "/a?", "//twice", "//twice|%?q", "///", "/*", "/a;b=c'(d)",
}

func TestURLArrivesAsItIs(t *testing.T) {
	base := serveRaw(t, func(w io.Writer, line string) bool {
		fmt.Fprintf(w, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(line), line)
		return true
	})
	direct := newClient(t, nil)
	proxied := newClient(t, func(s *config.Settings) { s.Credentials.Proxy = base })
	for _, path := range append(awkwardPaths, "//"+strings.Repeat("|", 3000)) {
		if got := string(mustGet(t, direct, Request{URL: base + path}).Body); got != "GET "+path+" HTTP/1.1" {
			t.Errorf("%s arrived as %s", path, got)
		}
		if got := string(mustGet(t, proxied, Request{URL: "http://a.localhost" + path}).Body); got != "GET http://a.localhost"+path+" HTTP/1.1" {
			t.Errorf("%s reached the proxy as %s", path, got)
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	c := newClient(t, nil)
	for raw, want := range map[string]string{"../new#top": "/new", "/caf\xe9 x": "/caf%E9%20x", "/50%": "/50%", "mailto:a@b": "", "http://[bad": ""} {
		base := serveOnce(t, "HTTP/1.1 301 Moved\r\nLocation: "+raw+"\r\n\r\n")
		if want != "" {
			want = base + want
		}
		if got := mustGet(t, c, Request{URL: base + "/old/page"}); got.Status != 301 || got.Location != want {
			t.Errorf("Location %q: got %d %q, want %q", raw, got.Status, got.Location, want)
		}
	}
}

func TestRequestHeaders(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.UserAgent(), "|", r.Header.Get("If-None-Match"), "|", r.Header.Get("Accept"))
	})
	c := newClient(t, func(s *config.Settings) {
		s.UserAgent, s.Contact, s.Types = "bot/1", "me@example.org", []string{"json"}
	})
	got := mustGet(t, c, Request{URL: base + "/", Header: http.Header{"if-none-match": {`"v1"`}}})
	if want := `bot/1 (+me@example.org)|"v1"|*/*`; string(got.Body) != want {
		t.Errorf("got %s, want %s", got.Body, want)
	}
}

func TestFailuresHaveShortReasons(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	plain := serve(t, func(http.ResponseWriter, *http.Request) {})
	cases := map[string]string{
		"http://gone.invalid/":                                                  "no such host",
		"ftp://a.localhost/":                                                    "not a canonical http or https URL",
		"http://a.localhost/a\r\nX: y":                                          "not a canonical http or https URL",
		strings.Replace(plain, "http", "https", 1):                              "the server does not speak TLS",
		serveOnce(t, ""):                                                        "the connection closed without an answer",
		serveOnce(t, "HTTP/1.1 200 OK\r\nServer: x"):                            "the connection closed without an answer",
		serveOnce(t, "SSH-2.0 \x1b[2J\r\n"):                                     "the answer is not valid HTTP",
		serveOnce(t, "HTTP/1.1 101 Go\r\nUpgrade: ws\r\n\r\n"):                  "the answer is not valid HTTP",
		serveOnce(t, "HTTP/1.1 200\nContent-Length: 1, 2\n\nab"):                "the answer has a bad Content-Length",
		serveOnce(t, "HTTP/1.1 200\nContent-Length: 9\n\nab"):                   "the body was cut short",
		serveOnce(t, "HTTP/1.1 200\nTransfer-Encoding: chunked\n\n2\r\nab\r\n"): "the body was cut short",
		"http://" + listener.Addr().String():                                    "connection refused",
	}
	listener.Close()
	c := newClient(t, nil)
	for address, want := range cases {
		response, err := c.Get(t.Context(), Request{URL: address, Private: true})
		if response != nil || err == nil || err.Error() != want || errors.Is(err, ErrNoSuchHost) != (want == "no such host") {
			t.Errorf("got %v, %v; want %s", response, err, want)
		}
	}
}

func TestOneDeadlineForTheWholeResponse(t *testing.T) {
	silent := serveRaw(t, func(io.Writer, string) bool { return true })
	dripping := serveRaw(t, func(w io.Writer, _ string) bool {
		_, err := io.WriteString(w, "HTTP/1.1 200 OK\r\n\r\n")
		for ; err == nil; time.Sleep(5 * time.Millisecond) {
			_, err = io.WriteString(w, "x")
		}
		return false
	})
	hasty, patient := newClient(t, func(s *config.Settings) { s.Timeout = 100 * time.Millisecond }), newClient(t, nil)
	for _, base := range []string{silent, dripping} {
		if _, err := hasty.Get(t.Context(), Request{URL: base, Private: true}); !errors.Is(err, ErrTimeout) || err.Error() != "timed out after 100ms" {
			t.Errorf("got %v, want a timeout", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(30*time.Millisecond, cancel)
		if _, err := patient.Get(ctx, Request{URL: base, Private: true}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the context's error", err)
		}
	}
	patient.network.private.ResponseHeaderTimeout = 20 * time.Millisecond
	if _, err := patient.Get(t.Context(), Request{URL: silent, Private: true}); !errors.Is(err, ErrTimeout) || err.Error() != "timed out waiting for headers" {
		t.Errorf("got %v, want the header timeout", err)
	}
}

func TestStepTimeoutsGrowWithTimeout(t *testing.T) {
	for whole, want := range map[time.Duration]string{30 * time.Second: "10s 20s", 2 * time.Minute: "40s 1m50s"} {
		if got := fmt.Sprint(stepTimeouts(whole)); got != want {
			t.Errorf("timeout %s: got %s, want %s", whole, got, want)
		}
	}
}

func TestPauseComesBeforeAResend(t *testing.T) {
	var mu sync.Mutex
	var events []string
	note := func(event string) int {
		mu.Lock()
		defer mu.Unlock()
		events = append(events, event)
		return len(events)
	}
	base := serveRaw(t, func(w io.Writer, line string) bool {
		if note(strings.Fields(line)[1]) == 2 {
			return false
		}
		_, _ = io.WriteString(w, "HTTP/1.1 204 No Content\r\n\r\n")
		return true
	})
	c := newClient(t, func(s *config.Settings) { s.Timeout = 500 * time.Millisecond })
	for _, path := range []string{"/a", "/b", "/c"} {
		mustGet(t, c, Request{URL: base + path, Pause: func() {
			note("pause")
			time.Sleep(600 * time.Millisecond) // longer than the timeout, which must not count it
		}})
	}
	note("end")
	if got := strings.Join(events, " "); got != "/a /b pause /b /c end" {
		t.Errorf("got %s", got)
	}
}

func TestConnectionsAreKept(t *testing.T) {
	var opened atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(compress(t, "gzip", page(5000)))
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	c := newClient(t, nil)
	for _, size := range []int64{1 << 20, 0, 2000, 1 << 20} {
		mustGet(t, c, Request{URL: server.URL, Limit: func(int, http.Header, []byte) (int64, bool) { return size, true }})
	}
	if opened.Load() != 1 {
		t.Errorf("%d connections, want 1", opened.Load())
	}
}

type recorder struct{ asked string }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.asked = request.URL.Host + " " + request.URL.RequestURI()
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(strings.Repeat("x", 5000)))}, nil
}

func TestTransportReplacesTheNetwork(t *testing.T) {
	transport := &recorder{}
	c, err := New(Options{Settings: config.Default(), Transport: transport})
	if err != nil {
		t.Fatal(err)
	}
	if got := mustGet(t, c, Request{URL: "https://a.localhost/x?y"}); len(got.Body) != 5000 || transport.asked != "a.localhost /x?y" {
		t.Errorf("asked %q, got %d bytes", transport.asked, len(got.Body))
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	const none = -1
	for _, c := range []struct {
		value, date string
		want        time.Duration
	}{
		{"120", "", 2 * time.Minute},
		{" 1.5 ", "", 1500 * time.Millisecond},
		{"0", "", 0},
		{"99999999999999999999", "", maxRetryAfter},
		{strings.Repeat("9", 400), "", maxRetryAfter},
		{"Tue, 01 Jan 2030 12:00:30 GMT", "", 30 * time.Second},
		{"Tue, 01 Jan 2030 09:00:30 GMT", "Tue, 01 Jan 2030 09:00:00 GMT", 30 * time.Second},
		{"Tue, 01 Jan 2030 13:00:30 +0100", "nonsense", 30 * time.Second},
		{"Mon, 01 Jan 2001 00:00:00 GMT", "", 0},
		{"Fri, 31 Dec 9999 00:00:00 GMT", "", maxRetryAfter},
		{"", "", none}, {"-5", "", none}, {"soon", "", none}, {"1.2.3", "", none}, {"NaN", "", none},
	} {
		got, ok := (&Response{Header: http.Header{"Retry-After": {c.value}, "Date": {c.date}}}).RetryAfter(now)
		if ok != (c.want != none) || got != max(c.want, 0) {
			t.Errorf("%q: got %s, %t; want %s", c.value, got, ok, c.want)
		}
	}
}

func BenchmarkGet(b *testing.B) {
	body := compress(b, "gzip", page(40_000))
	raw := fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	base := serveRaw(b, func(w io.Writer, _ string) bool { _, err := io.WriteString(w, raw); return err == nil })
	c := newClient(b, nil)
	b.ReportAllocs()
	for b.Loop() {
		mustGet(b, c, Request{URL: base})
	}
}
