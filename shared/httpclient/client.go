// Package httpclient makes the crawler's HTTP requests. One Get is one request: it follows no redirect,
// reads a bounded body, dials no private address unless told to, and returns no secret.
// It may import config, urls and seeds.
package httpclient

import (
	"context"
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
	// Transport stands in for the network, and so for the proxy and the guard. It is nil but in simulations.
	Transport http.RoundTripper
}

// Client fetches URLs for one source. It is safe for concurrent use.
type Client struct {
	settings    config.Settings
	credentials *credentials
	network     *network
	simulated   http.RoundTripper
	decoders    decoders
	spooled     atomic.Int64 // bytes in temporary files
}

// Request is one request.
type Request struct {
	// URL is canonical, and reaches the server byte for byte, but for the marks of Keys.
	URL string
	// Keys take the place of their marks in the request, and the marks take theirs in the answer.
	Keys []seeds.Key
	// Head asks with HEAD, and not with GET.
	Head bool
	// Secrets says that URL is on a seed's own origin, which gets the headers, params and cookies of the Credentials.
	Secrets bool
	// Private lets this request dial a private address although allow_private is off.
	Private bool
	// Jar holds the cookies that the host has set. It may be nil.
	Jar *Jar
	// Header is sent too, such as validators.
	Header http.Header
	// Limit is asked once, with the first 1,024 decoded bytes, how much of the body to read. Size 0 leaves
	// it unread. A longer body is truncated or fails with ErrTooLarge. Nil means max_size, not truncated.
	Limit func(status int, header http.Header, head []byte) (size int64, truncate bool)
	// Pause is called before the request is sent again because a kept connection closed without
	// answering it, so that the caller can wait out the delay. The timeout starts anew after it. It may be nil.
	Pause func()
	// Room is called before the answer takes more memory: size bytes in all, on its way to about most.
	// It may wait, while the timeout stands still, and fails only if the request's context ends. It may be nil.
	Room func(size, most int) error
}

// Response is an answer, with the Credentials's secrets blanked out.
type Response struct {
	Status    int
	Header    http.Header // without Set-Cookie
	Body      []byte      // decoded
	Unread    bool        // Body was left out
	Truncated bool        // Body was cut at the limit
	Location  string      // canonical; "" if there is none, or it is unusable
	SetCookie bool        // the answer added, changed or removed a cookie in the jar
	IP        string      // the server's address; "" through a proxy
	Sent      http.Header // the request's headers, with filler for the values of cookies and of the Credentials's
}

// New returns a client, having read the cookies file and ca_file.
func New(o Options) (*Client, error) {
	credentials, err := openCredentials(o.Settings.Credentials)
	if err != nil {
		return nil, err
	}
	network, err := newNetwork(o.Settings)
	if err != nil {
		return nil, err
	}
	return &Client{settings: o.Settings, credentials: credentials, network: network, simulated: o.Transport}, nil
}

// Close closes the kept connections.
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
	deadline := startStopwatch(c.settings.Timeout, func() { cancel(ErrTimeout) })
	defer deadline.stop()
	if r.Pause != nil {
		timed = beforeResend(timed, func() {
			deadline.stop()
			r.Pause()
			deadline.resume(c.settings.Timeout)
		})
	}
	if wait := r.Room; wait != nil {
		r.Room = func(size, most int) error {
			defer deadline.resume(deadline.stop())
			return wait(size, most)
		}
	}

	response, err := c.exchange(timed, r, func() { cancel(nil) })
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case timed.Err() != nil && response == nil:
		return nil, because(ErrTimeout, "timed out after "+c.settings.Timeout.String())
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

func (c *Client) exchange(ctx context.Context, r Request, hangUp func()) (*Response, error) {
	at, err := split(seeds.RevealKeys(r.URL, r.Keys))
	if err != nil {
		return nil, err
	}
	response := &Response{}
	answer, err := c.send(ctx, r, at, response)
	if err != nil {
		if err = explain(err); err == errHeaderSize { //nolint:errorlint // explain returns it as it is
			return &Response{Header: http.Header{}, Unread: true}, err
		}
		return nil, err
	}
	wire := &spool{wire: answer.Body, diskUsed: &c.spooled}
	answer.Body = wire
	defer wire.Close()

	secrets := c.credentials.secretsFor(r.URL, at.host)
	response.Status, response.Header = answer.StatusCode, answer.Header
	if response.Header == nil {
		response.Header = http.Header{}
	}
	response.SetCookie = c.credentials.keepCookies(r, at, response.Header, secrets)
	echoes := newEchoes(r.Keys)
	echoes.markHeader(response.Header)
	c.conceal(response, r, secrets)

	if r.Head {
		response.Unread = true
		return response, nil
	}
	limit := func(head []byte) (int64, bool) {
		if r.Limit == nil {
			return c.settings.MaxSize, false
		}
		return r.Limit(response.Status, response.Header, secrets.blankCopy(head))
	}
	memory := &room{ask: r.Room, wire: wire, body: c.settings.MaxSize}
	if err := c.decoders.read(response, wire, answer.ContentLength, memory, limit); err != nil {
		if response.Unread {
			return response, err
		}
		return nil, err
	}
	response.Body = echoes.markBody(response.Body, response.Truncated)
	secrets.blank(response.Body, response.Truncated)
	finish(answer, hangUp)
	return response, nil
}

// send notes in response what it sends, and where.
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
	at.query = c.credentials.admit(r, at, header)
	response.Sent = c.credentials.withoutValues(header, r.Secrets)
	request := &http.Request{Method: http.MethodGet, URL: at.url(relayed), Host: at.authority, Header: header}
	if r.Head {
		request.Method = http.MethodHead
	}
	return transport.RoundTrip(request.WithContext(ctx))
}

// conceal sets Location and takes the secrets out of the headers.
func (c *Client) conceal(response *Response, r Request, secrets secrets) {
	if raw := response.Header.Get("Location"); raw != "" {
		if to, err := urls.Location(r.URL, raw); err == nil {
			clean := c.credentials.withoutParams(to, r.Secrets && urls.Origin(to) == urls.Origin(r.URL))
			if clean != to {
				response.Header.Set("Location", clean)
			}
			response.Location = secrets.blankText(clean)
		}
	}
	response.Header.Del("Set-Cookie")
	response.Header.Del("Set-Cookie2")
	for _, values := range response.Header {
		for i, value := range values {
			values[i] = secrets.blankText(value)
		}
	}
}

// finish reads what little may be left of a body, such as an unwanted error page, so that the
// connection can be kept. It gives up where a new connection would be cheaper.
func finish(answer *http.Response, hangUp func()) {
	const most, wait = 64 << 10, 100 * time.Millisecond
	if answer.Close || answer.ProtoMajor != 1 || answer.ContentLength > most || answer.StatusCode == http.StatusSwitchingProtocols {
		return
	}
	defer time.AfterFunc(wait, hangUp).Stop()
	_, _ = io.CopyN(io.Discard, answer.Body, most) // a failure costs only the connection
}
