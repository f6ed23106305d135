package httpclient

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	cachedNames = 8192
	// dnsTTL is fixed because Go's resolver does not report a record's TTL.
	dnsTTL = 5 * time.Minute
)

// resolver is a bounded DNS cache. net.Resolver already joins lookups of one name that overlap.
type resolver struct {
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	timeout time.Duration
	cache   *lru.Cache[string, dnsEntry]
}

type dnsEntry struct {
	addrs []netip.Addr
	err   error
	at    time.Time
}

func newResolver(timeout time.Duration) *resolver {
	cache, _ := lru.New[string, dnsEntry](cachedNames) // only a size below 1 fails
	return &resolver{lookup: net.DefaultResolver.LookupNetIP, timeout: timeout, cache: cache}
}

// resolve returns a host's addresses, which the caller must not change. A failure younger than
// failureTTL is returned again without a query.
func (r *resolver) resolve(ctx context.Context, host string, failureTTL time.Duration) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if isLocalhost(host) {
		addrs := []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}
		if host == "localhost" { // development servers often listen on ::1 alone
			addrs = append(addrs, netip.IPv6Loopback())
		}
		return addrs, nil
	}
	if known, ok := r.cache.Get(host); ok {
		if age := time.Since(known.at); age < failureTTL || known.err == nil && age < dnsTTL {
			return known.addrs, known.err
		}
	}
	timed, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	addrs, err := r.lookup(timed, "ip", host)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	addrs = alternate(addrs)
	r.cache.Add(strings.Clone(host), dnsEntry{addrs, err, time.Now()})
	return addrs, err
}

// alternate interleaves IPv4 and IPv6, so that a family without a route costs only one attempt. IPv4 goes first,
// because a Lambda function has nothing else.
func alternate(addrs []netip.Addr) []netip.Addr {
	var v4, v6, all []netip.Addr
	for _, addr := range addrs {
		addr = addr.Unmap()
		if addr.Is4() {
			v4 = append(v4, addr)
		} else {
			v6 = append(v6, addr)
		}
	}
	for i := range max(len(v4), len(v6)) {
		if i < len(v4) {
			all = append(all, v4[i])
		}
		if i < len(v6) {
			all = append(all, v6[i])
		}
	}
	return all
}
