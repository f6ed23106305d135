package frontier

import "time"

// MaxTries is the number of requests after which a URL, or a robots.txt, has failed. FewTries is that for single pages
// and jobs, whose caller is waiting.
const (
	MaxTries = 6
	FewTries = 3
)

// FaultKind says how much a failure tells about the host.
type FaultKind int

// The kinds of failure that are worth another try.
const (
	ServerError FaultKind = iota // the host responded with an error for this page
	Outage                       // no complete response, or one from a gateway in front of the host
	Overload                     // 503
	RateLimit                    // 429
	QuotaSpent                   // a rate limit that lasts longer
)

// Fault is a failed request that is worth another try.
type Fault struct {
	Kind   FaultKind
	Reason string
	// RetryAfter is the wait that the host asked for, if any.
	RetryAfter time.Duration
}

// Backoff is the wait after a URL's given number of failed tries. It doubles each time, and
// jitter, from 0 to 1, takes up to half of it off. The first is never over 20 s unless the host asks.
func (f Fault) Backoff(tries int, jitter float64) time.Duration {
	first := 2 * time.Second
	switch {
	case f.RetryAfter > 0:
	case f.Kind == RateLimit:
		first = 8 * time.Second
	case f.Kind == QuotaSpent:
		first = 18 * time.Second
		jitter /= 2
	}
	return max(doubled(first, tries-1, jitter), min(f.RetryAfter, MaxQuiet))
}

func doubled(first time.Duration, times int, jitter float64) time.Duration {
	return time.Duration(float64(first<<min(times, 12)) * (1 - jitter/2))
}
