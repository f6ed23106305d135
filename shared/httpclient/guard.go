package httpclient

import (
	"net/netip"
	"slices"
	"strings"
)

var errPrivate = newFailure(ErrPrivate, "private address (see allow_private)")

// privateRanges lists the ranges that are not the public internet. IPv6 outside 2000::/3 needs no entry.
var privateRanges = prefixes(
	"0.0.0.0/8",        // unspecified
	"10.0.0.0/8",       // private
	"100.64.0.0/10",    // carrier-grade NAT, and Alibaba's metadata
	"127.0.0.0/8",      // loopback
	"168.63.129.16/32", // Azure's platform services
	"169.254.0.0/16",   // link-local: most metadata services, and Lambda's runtime API
	"172.16.0.0/12",    // private
	"192.0.0.0/24",     // protocol assignments, and Oracle's metadata
	"192.0.2.0/24",     // documentation
	"192.88.99.0/24",   // 6to4 relays
	"192.168.0.0/16",   // private
	"198.18.0.0/15",    // benchmarks
	"198.51.100.0/24",  // documentation
	"203.0.113.0/24",   // documentation
	"224.0.0.0/3",      // multicast, reserved and broadcast
	"2001::/23",        // protocol assignments, Teredo among them
	"2001:db8::/32",    // documentation
	"3fff::/20",        // documentation
)

var (
	global    = netip.MustParsePrefix("2000::/3")
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

func prefixes(texts ...string) []netip.Prefix {
	all := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		all[i] = netip.MustParsePrefix(text)
	}
	return all
}

// isPrivate reports whether the guard refuses an address. An IPv6 address that wraps an IPv4 one counts as that one.
func isPrivate(addr netip.Addr) bool {
	addr = addr.Unmap()
	switch raw := addr.As16(); {
	case nat64.Contains(addr):
		addr = netip.AddrFrom4([4]byte(raw[12:]))
	case sixToFour.Contains(addr):
		addr = netip.AddrFrom4([4]byte(raw[2:6]))
	case !addr.Is4() && !global.Contains(addr): // no prefix contains an address with a zone
		return true
	}
	return slices.ContainsFunc(privateRanges, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// IsPrivateHost reports whether the guard refuses a URL's host, as far as that is known without asking DNS.
func IsPrivateHost(host string) bool {
	addr, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return isLocalhost(host) || err == nil && isPrivate(addr)
}

// isLocalhost reports whether a name means this machine by RFC 6761.
func isLocalhost(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
