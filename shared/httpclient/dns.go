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
	// answerLife is fixed because Go's resolver does not tell an answer's TTL.
	answerLife = 5 * time.Minute
)

// resolver is a bounded DNS cache. net.Resolver already joins lookups of one name that overlap.
type resolver struct {
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	timeout time.Duration
	answers *lru.Cache[string, dnsAnswer]
}

type dnsAnswer struct {
	addrs []netip.Addr
	err   error
	at    time.Time
}

func newResolver(timeout time.Duration) *resolver {
	answers, _ := lru.New[string, dnsAnswer](cachedNames) // only a size below 1 fails
	return &resolver{lookup: net.DefaultResolver.LookupNetIP, timeout: timeout, answers: answers}
}

// resolve returns a host's addresses, which the caller must not change. A failure younger than
// failureLife is returned again without a query.
func (r *resolver) resolve(ctx context.Context, host string, failureLife time.Duration) ([]netip.Addr, error) {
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
	if known, ok := r.answers.Get(host); ok {
		if age := time.Since(known.at); age < failureLife || known.err == nil && age < answerLife {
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
	r.answers.Add(strings.Clone(host), dnsAnswer{addrs, err, time.Now()})
	return addrs, err
}

// alternate interleaves the two families, so that one without a route costs a single step.
// IPv4 goes first, because it is all that a Lambda function has.
func alternate(addrs []netip.Addr) []netip.Addr {
	var v4, v6, all []netip.Addr
	for _, addr := range addrs {
		if addr = addr.Unmap(); addr.Is4() {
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
