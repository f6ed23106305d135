// Package httpclient makes the crawler's HTTP requests. One Get is one request: it follows no redirect, reads a bounded
// body, dials no private address unless told to, and redacts secrets from the response. It may import config, urls,
// robots and seeds.
package httpclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/urls"
)

// Options configures a Client.
type Options struct {
	// Settings has its Credentials already expanded.
	Settings config.Settings
	// Transport replaces the network in simulations, which bypasses the proxy and the private-address guard.
	Transport http.RoundTripper
	// Stalled returns for how long in all the process has waited for a CPU. That time does not count towards a
	// request's timeout. It may be nil.
	Stalled func() time.Duration
}

// Client fetches URLs for one source. It is safe for concurrent use.
type Client struct {
	settings    config.Settings
	credentials *credentials
	network     *network
	simulated   http.RoundTripper
	stalled     func() time.Duration
	spooled     atomic.Int64 // bytes in temporary files
}

// Request is one request.
type Request struct {
	// URL is canonical. It reaches the server byte for byte, except that the marks of Keys are filled in.
	URL string
	// Keys are the secret parameters of seeds. Each replaces its mark in the request, and the mark replaces it in the
	// response.
	Keys []seeds.Key
	// Head selects the method HEAD.
	Head bool
	// NoBody leaves the body of a GET unread.
	NoBody bool
	// Timeout, if set, shortens the source's timeout.
	Timeout time.Duration
	// Post, if it is not nil, selects the method POST and is the body.
	Post []byte
	// Secrets sends the source's credentials. Set it only for a URL on a seed's own origin.
	Secrets bool
	// Private lets this request dial a private address although allow_private is off.
	Private bool
	// Jar holds the cookies that the host has set. It may be nil.
	Jar *Jar
	// Header holds extra headers, such as If-None-Match.
	Header http.Header
	// Limit is called once, with the first 1,024 decoded bytes, and returns how much of the body to read. Size 0 leaves
	// it unread. A longer body is truncated or fails with ErrTooLarge. Nil means max_size, not truncated.
	Limit func(status int, header http.Header, head []byte) (size int64, truncate bool)
	// Pause is called before the request is sent again because a reused connection closed without a response, so that
	// the caller can wait out the delay. The timeout restarts after it. It may be nil.
	Pause func()
	// Reserve is called before the response grows to size bytes of memory; most estimates its final need. It may block,
	// which stops the timeout, and fails only if the request's context ends. It may be nil.
	Reserve func(size, most int) error
	// Spill, if set, takes a large body in place of Response.Body. After an error, what it was given is useless.
	Spill Spill
}

// Response is an HTTP response with the source's secrets redacted.
type Response struct {
	Status    int
	Header    http.Header // without Set-Cookie
	Body      []byte      // decoded
	Unread    bool        // Body was left out
	Spilled   bool        // the body went to Request.Spill
	Truncated bool        // Body was cut at the limit
	Location  string      // canonical; "" if there is none, or it is unusable
	SetCookie bool        // the response added, changed or removed a cookie in the jar
	IP        string      // the server's address; "" through a proxy
	Sent      http.Header // the request's headers, with the values of cookies and credentials redacted
}

// New returns a client, having read the cookies file and ca_file.
func New(o Options) (*Client, error) {
	credentials, err := newCredentials(o.Settings.Credentials)
	if err != nil {
		return nil, err
	}
	network, err := newNetwork(o.Settings)
	if err != nil {
		return nil, err
	}
	if o.Stalled == nil {
		o.Stalled = func() time.Duration { return 0 }
	}
	return &Client{
		settings: o.Settings, credentials: credentials, network: network, simulated: o.Transport, stalled: o.Stalled,
	}, nil
}

// Close closes the idle connections.
func (c *Client) Close() { c.network.closeIdle() }

// Get makes one request. With ErrTooLarge it also returns a Response with no body, whose Status is 0
// if the headers were too large. If ctx ends, the error is ctx's. Any other error's text is a
// short phrase that holds no URL, address or secret.
func (c *Client) Get(ctx context.Context, r Request) (*Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	timed, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := min(cmp.Or(r.Timeout, c.settings.Timeout), c.settings.Timeout)
	deadline := startStopwatch(timeout, c.stalled, func() { cancel(ErrTimeout) })
	defer deadline.stop()
	if r.Pause != nil {
		timed = beforeResend(timed, func() {
			deadline.stop()
			r.Pause()
			deadline.resume(timeout)
		})
	}
	if wait := r.Reserve; wait != nil {
		r.Reserve = func(size, most int) error {
			defer deadline.resume(deadline.stop())
			return wait(size, most)
		}
	}
	if open := r.Spill.Open; open != nil {
		r.Spill.Open = func(most int64) io.Writer { return untimed{open(most), deadline} }
	}

	response, err := c.exchange(timed, r, func() { cancel(nil) })
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case timed.Err() != nil && response == nil:
		return nil, newFailure(ErrTimeout, "timed out after "+timeout.String())
	}
	return response, err
}

// beforeResend calls pause when net/http, on the caller's goroutine, looks for another connection
// for a request that it has already written.
func beforeResend(ctx context.Context, pause func()) context.Context {
	var written atomic.Bool
	again := func() {
		if written.Swap(false) {
			pause()
		}
	}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteHeaders: func() { written.Store(true) },
		GetConn:      func(string) { again() },
		GotConn:      func(httptrace.GotConnInfo) { again() },
	})
}

func (c *Client) exchange(ctx context.Context, r Request, abort func()) (*Response, error) {
	at, err := splitURL(seeds.RevealKeys(r.URL, r.Keys))
	if err != nil {
		return nil, err
	}
	response := &Response{}
	raw, err := c.send(ctx, r, at, response)
	if err != nil {
		err = classify(err)
		if errors.Is(err, errHeaderSize) {
			return &Response{Header: http.Header{}, Unread: true}, err
		}
		return nil, err
	}
	wire := &spool{wire: raw.Body, diskUsed: &c.spooled}
	raw.Body = wire
	defer raw.Body.Close()

	secrets := c.credentials.secretsFor(r.URL, at.host)
	response.Status, response.Header = raw.StatusCode, raw.Header
	if response.Header == nil {
		response.Header = http.Header{}
	}
	response.SetCookie = c.credentials.storeCookies(r, at, response.Header, secrets)
	marker := newKeyMarker(r.Keys)
	if len(marker) > 0 {
		rewriteValues(response.Header, marker.markText)
	}
	c.redactHeaders(response, r, secrets)

	if r.Head || r.NoBody {
		response.Unread = true
		discardRest(raw, abort)
		return response, nil
	}
	limit := func(head []byte) (int64, bool) {
		if r.Limit == nil {
			return c.settings.MaxSize, false
		}
		// The copy leaves the body as it is, so that a secret which crosses the head's end is still found in it.
		head = bytes.Clone(head)
		secrets.redact(head, true)
		return r.Limit(response.Status, response.Header, head)
	}
	clean := func(body []byte, binary, cut bool) []byte {
		body = marker.markBody(body, binary, cut)
		secrets.redact(body, cut)
		return body
	}
	reserve := &memory{reserve: r.Reserve, wire: wire, spill: spiller{r.Spill, clean}}
	reserve.maxBuffer = reserve.inMemory(c.settings.MaxSize)
	if err := readBody(response, wire, raw.ContentLength, reserve, limit); err != nil {
		if response.Unread {
			return response, err
		}
		return nil, err
	}
	response.Body = clean(response.Body, isBinary(response.Body), response.Truncated)
	discardRest(raw, abort)
	return response, nil
}

// send makes the request, and sets response.Sent and response.IP.
func (c *Client) send(ctx context.Context, r Request, at target, response *Response) (*http.Response, error) {
	transport, relayed := c.simulated, false
	if transport == nil {
		var err error
		if transport, relayed, err = c.network.route(ctx, at, r.Private || c.settings.AllowPrivate); err != nil {
			return nil, err
		}
	}
	if transport != http.RoundTripper(c.network.proxied) {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
			if peer, ok := got.Conn.RemoteAddr().(*net.TCPAddr); ok {
				response.IP = peer.IP.String()
			}
		}})
	}
	accept := "*/*"
	if c.settings.Wants("html") {
		accept = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
	}
	header := http.Header{
		"User-Agent":      {c.settings.Agent()},
		"Accept":          {accept},
		"Accept-Encoding": {"gzip, deflate, br, zstd"},
	}
	for name, values := range r.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	at.query = c.credentials.apply(r, at, header)
	response.Sent = c.credentials.withoutValues(header, r.Secrets)
	request := &http.Request{Method: http.MethodGet, URL: at.url(relayed), Host: at.authority, Header: header}
	if r.Head {
		request.Method = http.MethodHead
	}
	if r.Post != nil {
		request.Method = http.MethodPost
	}
	if len(r.Post) > 0 {
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(r.Post)), int64(len(r.Post))
	}
	return transport.RoundTrip(request.WithContext(ctx))
}

// redactHeaders also sets response.Location.
func (c *Client) redactHeaders(response *Response, r Request, secrets secrets) {
	if location := response.Header.Get("Location"); location != "" {
		if to, err := urls.Location(r.URL, location); err == nil {
			clean := c.credentials.withoutParams(to, r.Secrets && urls.Origin(to) == urls.Origin(r.URL))
			if clean != to {
				response.Header.Set("Location", clean)
			}
			response.Location = secrets.redactText(clean)
		}
	}
	response.Header.Del("Set-Cookie")
	response.Header.Del("Set-Cookie2")
	rewriteValues(response.Header, secrets.redactText)
}

func rewriteValues(header http.Header, rewrite func(string) string) {
	for _, values := range header {
		for i, value := range values {
			values[i] = rewrite(value)
		}
	}
}

// discardRest reads a short remainder of a body, such as an unwanted error page, so that the connection can be reused.
// It gives up where a new connection would be cheaper.
func discardRest(raw *http.Response, abort func()) {
	const most, wait = 64 << 10, 100 * time.Millisecond
	reusable := !raw.Close && raw.ProtoMajor == 1 && raw.StatusCode != http.StatusSwitchingProtocols
	if !reusable || raw.ContentLength > most {
		return
	}
	defer time.AfterFunc(wait, abort).Stop()
	_, _ = io.CopyN(io.Discard, raw.Body, most) // a failure costs only the connection
}
