package httpclient

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"time"
)

const (
	// fallbackDelay is how long an address has to connect before the next is tried in parallel.
	fallbackDelay = 500 * time.Millisecond
	// maxAddresses bounds the sockets that one hostile DNS record can make us open.
	maxAddresses = 32
)

// dial connects to one of a host's addresses. The guard checks the same addresses that are dialled, so DNS rebinding
// cannot bypass it.
func (n *network) dial(ctx context.Context, hostPort string, private bool) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, err
	}
	addrs, err := n.resolver.resolve(ctx, host, 0)
	if err != nil {
		return nil, err
	}
	var allowed []netip.AddrPort
	for _, addr := range addrs {
		if (private || !isPrivate(addr)) && len(allowed) < maxAddresses {
			allowed = append(allowed, netip.AddrPortFrom(addr, uint16(port)))
		}
	}
	if len(allowed) == 0 {
		return nil, errPrivate
	}
	// net/http's own limit on idle connections holds per transport, and not for HTTP/2.
	if n.open.Load() >= n.maxOpen {
		n.closeIdle()
	}
	ctx, cancel := context.WithTimeout(ctx, n.connectTimeout)
	defer cancel()
	conn, err := connect(ctx, allowed)
	if err != nil {
		return nil, err
	}
	n.open.Add(1)
	return &countedConn{Conn: conn, closed: sync.OnceFunc(func() { n.open.Add(-1) })}, nil
}

// connect returns the first connection to succeed, or the first address's error. Cancelling ctx ends the others.
func connect(ctx context.Context, addrs []netip.AddrPort) (net.Conn, error) {
	type result struct {
		conn net.Conn
		err  error
		rank int
	}
	results, done := make(chan result), make(chan struct{})
	defer close(done)
	try := func(rank int) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addrs[rank].String())
		select {
		case results <- result{conn, err, rank}:
		case <-done:
			if err == nil {
				conn.Close()
			}
		}
	}
	var firstErr error
	for started, failed := 0, 0; failed < len(addrs); {
		var next <-chan time.Time
		if started < len(addrs) {
			go try(started)
			started, next = started+1, time.After(fallbackDelay)
		}
		select {
		case <-next:
		case r := <-results:
			if r.err == nil {
				return r.conn, nil
			}
			failed++
			if r.rank == 0 {
				firstErr = r.err
			}
		}
	}
	return nil, firstErr
}

// dialTLS does the handshake itself, so that HTTP/1 under TLS can be read leniently too.
func (n *network) dialTLS(ctx context.Context, hostPort string, private bool) (net.Conn, error) {
	plain, err := n.dial(ctx, hostPort, private)
	if err != nil {
		return nil, err
	}
	settings := n.tls.Clone()
	settings.ServerName, _, _ = net.SplitHostPort(hostPort) // dial has checked it
	settings.NextProtos = []string{"h2", "http/1.1"}
	conn := tls.Client(plain, settings)
	ctx, cancel := context.WithTimeout(ctx, n.connectTimeout)
	defer cancel()
	if err := conn.HandshakeContext(ctx); err != nil {
		plain.Close()
		if ctx.Err() != nil {
			return nil, newFailure(ErrTimeout, "the TLS handshake timed out")
		}
		return nil, err
	}
	if conn.ConnectionState().NegotiatedProtocol == "h2" {
		return conn, nil
	}
	return &lenientConn{Conn: conn}, nil
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c *countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}
