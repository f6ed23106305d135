package httpclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/weftcrawl/weft/shared/config"
)

const (
	maxHeaderSize = 256 << 10
	idleTimeout   = 45 * time.Second
	// maxOpenConns allows for a thousand active hosts, and as many idle connections to hosts that have just finished.
	maxOpenConns = 2048
)

// network holds a client's connections in three separate pools, so that a connection to a private address is never
// reused by a request that may not reach one.
type network struct {
	guarded, private, proxied *http.Transport

	proxyFor       func(*url.URL) (*url.URL, error)
	resolver       *resolver
	tls            *tls.Config
	connectTimeout time.Duration
	open           atomic.Int64
	maxOpen        int64
}

// stepTimeouts returns the time for each of DNS, connecting and TLS, and the time for the headers.
// They end a dead host's request early, and grow with timeout, which a user raises for a slow server.
func stepTimeouts(whole time.Duration) (connect, header time.Duration) {
	return max(10*time.Second, whole/3), max(20*time.Second, whole-10*time.Second)
}

func newNetwork(s config.Settings) (*network, error) {
	connectTimeout, headerTimeout := stepTimeouts(s.Timeout)
	n := &network{
		resolver:       newResolver(connectTimeout),
		connectTimeout: connectTimeout,
		maxOpen:        descriptorLimit(4*maxOpenConns) / 4,
	}
	var err error
	if n.tls, err = tlsConfig(s.Credentials); err != nil {
		return nil, err
	}
	if n.proxyFor, err = chooseProxy(s.Credentials); err != nil {
		return nil, err
	}
	pool := func() *http.Transport {
		return &http.Transport{
			ForceAttemptHTTP2:      true,
			DisableCompression:     true,
			MaxIdleConnsPerHost:    max(2, s.PerHost),
			IdleConnTimeout:        idleTimeout,
			ResponseHeaderTimeout:  headerTimeout,
			MaxResponseHeaderBytes: maxHeaderSize,
			WriteBufferSize:        1 << 10,
			// Without pings, every retry would reuse a dead HTTP/2 connection.
			HTTP2: &http.HTTP2Config{
				SendPingTimeout: headerTimeout, PingTimeout: connectTimeout, MaxReceiveBufferPerStream: streamBuffer,
			},
		}
	}
	n.guarded, n.private, n.proxied = n.direct(pool(), false), n.direct(pool(), true), n.throughProxy(pool())
	return n, nil
}

func (n *network) direct(t *http.Transport, private bool) *http.Transport {
	t.DialContext = func(ctx context.Context, _, hostPort string) (net.Conn, error) {
		conn, err := n.dial(ctx, hostPort, private)
		if err != nil {
			return nil, err
		}
		return &lenientConn{Conn: conn}, nil
	}
	t.DialTLSContext = func(ctx context.Context, _, hostPort string) (net.Conn, error) {
		return n.dialTLS(ctx, hostPort, private)
	}
	return t
}

// throughProxy dials only the proxy, which the user chose and so may be private.
func (n *network) throughProxy(t *http.Transport) *http.Transport {
	t.Proxy = func(r *http.Request) (*url.URL, error) { return n.proxyFor(r.URL) }
	t.DialContext = func(ctx context.Context, _, hostPort string) (net.Conn, error) { return n.dial(ctx, hostPort, true) }
	t.TLSClientConfig, t.TLSHandshakeTimeout = n.tls.Clone(), n.connectTimeout
	t.MaxIdleConnsPerHost = int(n.maxOpen) // plain requests to every host share the proxy's connections
	t.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			return newFailure(nil, fmt.Sprintf("the proxy answered %d", response.StatusCode))
		}
		return nil
	}
	return t
}

// route picks the pool for a request. relayed is true if the request goes in plain text to an HTTP proxy.
func (n *network) route(ctx context.Context, at target, private bool) (pool http.RoundTripper, relayed bool, err error) {
	proxy, err := n.proxyFor(&url.URL{Scheme: at.scheme, Host: at.authority})
	switch {
	case err != nil:
		return nil, false, err
	case proxy == nil && private:
		return n.private, false, nil
	case proxy == nil:
		return n.guarded, false, nil
	}
	if !private {
		// The proxy picks the address, so one private address is enough to refuse. Behind a proxy there is often no DNS
		// for outside names, so a failed lookup is allowed, and cached to spare later requests the wait.
		addrs, _ := n.resolver.resolve(ctx, at.host, time.Minute)
		if err := ctx.Err(); err != nil {
			return nil, false, err
		}
		if slices.ContainsFunc(addrs, isPrivate) {
			return nil, false, errPrivate
		}
	}
	return n.proxied, at.scheme == "http" && !strings.HasPrefix(proxy.Scheme, "socks"), nil
}

func (n *network) closeIdle() {
	for _, t := range []*http.Transport{n.guarded, n.private, n.proxied} {
		t.CloseIdleConnections()
	}
}

// chooseProxy returns the setting's proxy for every URL, or else the environment's for all but this machine.
func chooseProxy(credentials config.Credentials) (func(*url.URL) (*url.URL, error), error) {
	proxy, err := credentials.ProxyURL()
	if err != nil {
		return nil, fmt.Errorf("proxy: %w", err)
	}
	if proxy != nil {
		return func(*url.URL) (*url.URL, error) { return proxy, nil }, nil
	}
	environment := httpproxy.FromEnvironment()
	for _, value := range []*string{&environment.HTTPProxy, &environment.HTTPSProxy} {
		*value = cmp.Or(*value, os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	}
	choose := environment.ProxyFunc()
	return func(u *url.URL) (*url.URL, error) {
		if isLocalhost(u.Hostname()) {
			return nil, nil
		}
		return choose(u)
	}, nil
}

func tlsConfig(credentials config.Credentials) (*tls.Config, error) {
	// Old servers that browsers still reach need RSA key exchange or one renegotiation.
	suites := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		suites = append(suites, suite.ID)
	}
	settings := &tls.Config{CipherSuites: suites, Renegotiation: tls.RenegotiateOnceAsClient}
	if credentials.CAFile == "" {
		return settings, nil
	}
	text, err := credentials.CAText()
	if err != nil {
		return nil, err
	}
	if settings.RootCAs, err = x509.SystemCertPool(); err != nil {
		settings.RootCAs = x509.NewCertPool()
	}
	if !settings.RootCAs.AppendCertsFromPEM([]byte(text)) {
		return nil, errors.New("ca_file: it holds no certificate in PEM form")
	}
	return settings, nil
}
