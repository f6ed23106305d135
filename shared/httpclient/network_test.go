package httpclient

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
)

func TestIsPrivate(t *testing.T) {
	for want, addrs := range map[bool]string{
		true: `0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 100.100.100.200 127.0.0.1 127.255.0.9 168.63.129.16 169.254.169.254 169.254.170.2
			172.16.0.1 172.31.255.255 192.0.0.192 192.168.1.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 fe80::1 fe80::1%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 100::1 2001:db8::1 2001:0:4136:e378::1
			::ffff:127.0.0.1 ::ffff:169.254.169.254 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2002:a9fe:a9fe::1 2002:7f00:1::%x`,
		false: `1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
			2606:4700::1111 2001:4860::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1 2002:101:101::1`,
	} {
		for _, addr := range strings.Fields(addrs) {
			if isPrivate(netip.MustParseAddr(addr)) != want {
				t.Errorf("%s: want private = %t", addr, want)
			}
		}
	}
}

func TestGuard(t *testing.T) {
	var hits atomic.Int32
	base := serve(t, func(http.ResponseWriter, *http.Request) { hits.Add(1) })
	guarded, open := newClient(t, nil), newClient(t, func(s *config.Settings) { s.AllowPrivate = true })
	for _, host := range []string{"127.0.0.1", "[::ffff:7f00:1]", "a.localhost", "a.localhost.", "rebound.test"} {
		hits.Store(0)
		address := named(base, host) + "/"
		mustGet(t, guarded, Request{URL: address}) // leaves a kept connection
		if _, err := guarded.Get(t.Context(), Request{URL: address}); !errors.Is(err, ErrPrivate) || hits.Load() != 1 {
			t.Errorf("%s: got %v after %d requests", host, err, hits.Load())
		}
		if _, err := open.Get(t.Context(), Request{URL: address}); err != nil {
			t.Errorf("%s with allow_private: %v", host, err)
		}
	}
}

func TestResolverCaches(t *testing.T) {
	r, queries := newResolver(time.Second), 0
	r.lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if queries++; host == "gone.test" {
			return nil, &net.DNSError{IsNotFound: true}
		}
		var addrs []netip.Addr
		for _, text := range []string{"2001:db8::1", "2001:db8::2", "::ffff:192.0.2.1", "192.0.2.2", "192.0.2.3"} {
			addrs = append(addrs, netip.MustParseAddr(text))
		}
		return addrs, nil
	}
	expect := func(host string, failureTTL time.Duration, want string, wantQueries int) {
		t.Helper()
		if addrs, _ := r.resolve(t.Context(), host, failureTTL); fmt.Sprint(addrs) != want || queries != wantQueries {
			t.Errorf("%s: got %v after %d queries, want %s after %d", host, addrs, queries, want, wantQueries)
		}
	}
	const all = "[192.0.2.1 2001:db8::1 192.0.2.2 2001:db8::2 192.0.2.3]"
	expect("x.y.localhost", 0, "[127.0.0.1]", 0)
	expect("notlocalhost", 0, all, 1)
	expect("notlocalhost", 0, all, 1)
	r.cache.Add("notlocalhost", dnsEntry{at: time.Now().Add(-dnsTTL)})
	expect("notlocalhost", 0, all, 2)
	expect("gone.test", 0, "[]", 3)
	expect("gone.test", 0, "[]", 4)
	expect("gone.test", time.Minute, "[]", 4)
}

func TestEveryAddressIsTried(t *testing.T) {
	live := netip.MustParseAddrPort(strings.TrimPrefix(serveOnce(t, ""), "http://"))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	dead := netip.MustParseAddrPort(listener.Addr().String())
	listener.Close()
	conn, err := connect(t.Context(), []netip.AddrPort{dead, dead, dead, live})
	if err != nil || conn.RemoteAddr().String() != live.String() {
		t.Fatalf("got %v", err)
	}
	conn.Close()
	if _, err := connect(t.Context(), []netip.AddrPort{dead, dead}); err == nil || classify(err).Error() != "connection refused" {
		t.Errorf("got %v", err)
	}
}

// serveTLS answers with the protocol and the request's target, under a certificate for *.site.localhost.
func serveTLS(t *testing.T, h2 bool, expiry time.Time) (base, ca string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{"*.site.localhost"}, NotAfter: expiry}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Proto, " ", r.RequestURI, r.Header.Get("Proxy-Authorization"))
	}))
	server.EnableHTTP2 = h2
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestTLS(t *testing.T) {
	for proto, h2 := range map[string]bool{"HTTP/1.1": false, "HTTP/2.0": true} {
		base, ca := serveTLS(t, h2, time.Now().Add(time.Hour))
		file := filepath.Join(t.TempDir(), "ca.pem")
		if err := os.WriteFile(file, []byte("\uFEFF"+strings.ReplaceAll(ca, "\n", "\r\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		c := newClient(t, func(s *config.Settings) { s.Credentials.CAFile = file })
		for _, path := range []string{"/", "/a|b^c?d=%zz", "//twice|", "/%e9?"} {
			if got := mustGet(t, c, Request{URL: named(base, "a.site.localhost") + path}); string(got.Body) != proto+" "+path {
				t.Errorf("got %s, want %s %s", got.Body, proto, path)
			}
		}
		if _, err := c.Get(t.Context(), Request{URL: named(base, "a.site.localhost")}); !errors.Is(err, ErrPrivate) {
			t.Errorf("%s: a kept private connection gave %v", proto, err)
		}
	}
}

func TestBadCertificates(t *testing.T) {
	base, ca := serveTLS(t, true, time.Now().Add(time.Hour))
	stale, staleCA := serveTLS(t, true, time.Now().Add(-time.Hour))
	for _, c := range []struct{ address, ca, want string }{
		{named(base, "a.site.localhost"), "", "unknown authority"},
		{named(base, "other.localhost"), ca, "another host"},
		{named(stale, "a.site.localhost"), staleCA, "expired"},
	} {
		_, err := newClient(t, func(s *config.Settings) { s.Credentials.CAFile = c.ca }).Get(t.Context(), Request{URL: c.address, Private: true})
		if !errors.Is(err, ErrCertificate) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if _, err := New(Options{Settings: config.Settings{Credentials: config.Credentials{CAFile: "no\ncertificate"}}}); err == nil || !strings.Contains(err.Error(), "ca_file") {
		t.Errorf("got %v", err)
	}
}

func TestKeptConnectionsAreBounded(t *testing.T) {
	for _, h2 := range []bool{false, true} {
		base, ca := serveTLS(t, h2, time.Now().Add(time.Hour))
		c := newClient(t, func(s *config.Settings) { s.Credentials.CAFile = ca })
		c.network.maxOpen = 4
		for i := range 30 {
			mustGet(t, c, Request{URL: named(base, fmt.Sprintf("h%d.site.localhost", i))})
			// A connection that has just answered may not count as idle yet.
			if open := c.network.open.Load(); i < 4 && open != int64(i+1) || open > 2*c.network.maxOpen {
				t.Fatalf("h2 %t: %d connections are open", h2, open)
			}
		}
	}
}

// serveProxy answers plain requests itself, and joins every tunnel to one server of the test.
func serveProxy(t *testing.T, tunnel string) (string, *atomic.Int32) {
	var hits atomic.Int32
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		switch {
		case r.Method != http.MethodConnect:
			fmt.Fprint(w, "proxy ", r.RequestURI)
		case r.Header.Get("Proxy-Authorization") != "Basic bWU6cHc=":
			w.WriteHeader(http.StatusProxyAuthRequired)
		default:
			far, err := net.Dial("tcp", strings.TrimPrefix(tunnel, "https://"))
			if err != nil {
				t.Error(err)
				return
			}
			defer far.Close()
			near, _, _ := http.NewResponseController(w).Hijack()
			defer near.Close()
			_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, near)
		}
	}), &hits
}

func TestProxyStillJudgesTheTarget(t *testing.T) {
	proxy, hits := serveProxy(t, "")
	c := newClient(t, func(s *config.Settings) { s.Credentials.Proxy = proxy })
	for _, host := range []string{"127.0.0.1", "a.localhost", "inside.test"} {
		if _, err := c.Get(t.Context(), Request{URL: named(proxy, host)}); !errors.Is(err, ErrPrivate) || hits.Load() != 0 {
			t.Errorf("%s: got %v", host, err)
		}
	}
	if got, err := c.Get(t.Context(), Request{URL: "http://unresolved.invalid/"}); err != nil || string(got.Body) != "proxy http://unresolved.invalid/" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestProxyTunnel(t *testing.T) {
	base, ca := serveTLS(t, true, time.Now().Add(time.Hour))
	proxy, _ := serveProxy(t, base)
	for through, want := range map[string]string{
		named(proxy, "me:pw@127.0.0.1"): "HTTP/2.0 /a|b",
		named(proxy, "me:no@127.0.0.1"): "the proxy answered 407",
		"http://me:pw@proxy.invalid":    "cannot reach the proxy: no such host",
	} {
		c := newClient(t, func(s *config.Settings) { s.Credentials.Proxy, s.Credentials.CAFile = through, ca })
		got, err := c.Get(t.Context(), Request{URL: "https://a.site.localhost/a|b", Private: true})
		if err == nil && string(got.Body) != want || err != nil && err.Error() != want || errors.Is(err, ErrNoSuchHost) {
			t.Errorf("got %+v, %v; want %s", got, err, want)
		}
	}
}

func TestProxyFromTheEnvironment(t *testing.T) {
	proxy, _ := serveProxy(t, "")
	base := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "direct") })
	for _, variable := range []string{"HTTP_PROXY", "all_proxy"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, proxy)
			t.Setenv("NO_PROXY", "near.test")
			c := newClient(t, nil)
			for host, want := range map[string]string{"far.test": "proxy", "near.test": "direct", "a.localhost": "direct", "127.0.0.1": "direct"} {
				if got := mustGet(t, c, Request{URL: named(base, host)}); !strings.HasPrefix(string(got.Body), want) {
					t.Errorf("%s: got %s, want %s", host, got.Body, want)
				}
			}
		})
	}
}
