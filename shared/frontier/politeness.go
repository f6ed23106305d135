package frontier

import "time"

// MaxTries is the number of requests after which a URL, or a robots.txt, has failed.
const MaxTries = 6

// MaxQuiet bounds Retry-After and Crawl-delay, so that no site can keep a run open for ever.
const MaxQuiet = 24 * time.Hour

const (
	// A host is backed off from this many failures in a row, and closed for the run at the limit for their kind.
	patientFailures = 5
	outageLimit     = 17
	errorLimit      = 100

	maxErrorBackoff = 8 * time.Second
	maxSlowdown     = 30 * time.Second
	maxBlockPenalty = 2 * time.Second
	minPenalty      = 250 * time.Millisecond
)

// Politeness is what decides when a host may get its next request. Only the holder of the lease changes it.
type Politeness struct {
	// Last is when the last request ended, and Delay the gap that must follow it.
	Last  time.Time     `json:"last,omitzero"`
	Delay time.Duration `json:"delay,omitzero"`
	// Imposed is set when Delay is the site's Crawl-delay.
	Imposed bool `json:"imposed,omitzero"`
	// QuietUntil comes from Retry-After or a backoff.
	QuietUntil time.Time `json:"quiet_until,omitzero"`
	// Latency is a moving average of the time to an answer's first bytes.
	Latency time.Duration `json:"latency,omitzero"`
	// Penalty is a gap that doubles when the host says that it is overloaded, and fades as it answers.
	Penalty time.Duration `json:"penalty,omitzero"`
	// Failures and Blocks count those in a row.
	Failures int `json:"failures,omitzero"`
	Blocks   int `json:"blocks,omitzero"`
	// MissedTurns rises when a visit's turn in the domain is over before its first request, and falls when it is not.
	MissedTurns int `json:"missed_turns,omitzero"`
	// Trouble is the last failure, until the host answers again.
	Trouble string `json:"trouble,omitzero"`
}

// NotBefore is the earliest time for the next request.
func (s *Politeness) NotBefore() time.Time { return latest(s.Last.Add(s.Delay), s.QuietUntil) }

// Adopt moves times that another clock set to where they are safe on this one. The last request
// has surely ended by now, so this never costs more than one delay.
func (s *Politeness) Adopt(now time.Time, skew time.Duration) {
	if s.Last.IsZero() {
		return
	}
	if s.Last = s.Last.Add(skew); s.Last.After(now) {
		s.Last = now
	}
	if until := s.QuietUntil.Add(skew); until.After(now) {
		s.QuietUntil = until
	}
}

// Gap is the gap that the host gets under a given delay: longer if it is slow or overloaded.
// With no delay, only a host that takes over a second to answer counts as slow.
func (s *Politeness) Gap(delay time.Duration) time.Duration {
	if delay > 0 || s.Latency > time.Second {
		delay = max(delay, min(2*s.Latency, maxSlowdown))
	}
	return max(delay, s.Penalty)
}

// Answered notes an answer that shows the host to be working.
func (s *Politeness) Answered(latency time.Duration) {
	s.Latency += (latency - s.Latency) / 4
	s.Failures, s.Blocks, s.Trouble = 0, 0, ""
	if s.Penalty = s.Penalty * 4 / 5; s.Penalty < minPenalty/4 {
		s.Penalty = 0
	}
}

// Blocked slows a host that has refused the crawler, and reports whether it should be closed for the run.
// A few pages behind a login are no cause for more than a short pause.
func (s *Politeness) Blocked(reason string, delay time.Duration) (down bool) {
	s.Trouble, s.Penalty = reason, max(s.Penalty, min(max(2*s.Penalty, 2*delay, minPenalty), max(4*delay, maxBlockPenalty)))
	if s.Blocks++; s.Blocks < errorLimit {
		return false
	}
	s.Blocks = 0
	return true
}

// Quiet keeps the host quiet for a while.
func (s *Politeness) Quiet(now time.Time, wait time.Duration) {
	s.QuietUntil = latest(s.QuietUntil, now.Add(min(wait, MaxQuiet)))
}

// FaultKind says how much a failure tells about the host.
type FaultKind int

// The kinds of failure that are worth another try.
const (
	ServerError FaultKind = iota // the host answered, but could not make this page
	Outage                       // no whole answer, or one from a gateway in front of the host
	Overload                     // 503
	RateLimit                    // 429
	QuotaSpent                   // a limit that lasts longer
)

// Fault is a request that is worth another try.
type Fault struct {
	Kind   FaultKind
	Reason string
	// RetryAfter is how long the host asked to be left alone, if it did.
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

// Failed notes a failure of a URL that had failed the given number of times before, and reports
// whether the host should be closed for the run. One page that fails again and again says nothing
// new about its host, so it counts only once.
func (s *Politeness) Failed(f Fault, before int, now time.Time, jitter float64) (down bool) {
	s.Trouble = f.Reason
	s.Quiet(now, f.RetryAfter)
	if f.Kind >= Overload {
		s.Quiet(now, f.Backoff(1, jitter))
	}
	if before > 0 && (f.Kind == ServerError || s.Failures < patientFailures) {
		return false
	}
	if f.Kind >= Overload {
		s.Penalty = min(max(2*s.Penalty, 2*s.Delay, minPenalty), maxSlowdown)
	}
	if s.Failures++; s.Failures < patientFailures {
		return false
	}
	wait, limit := doubled(time.Second/2, s.Failures-patientFailures, jitter), outageLimit
	if f.Kind == ServerError {
		wait, limit = min(wait, maxErrorBackoff), errorLimit
	}
	if s.Failures >= limit {
		s.Failures = 0
		return true
	}
	s.Quiet(now, wait)
	return false
}

func doubled(first time.Duration, times int, jitter float64) time.Duration {
	return time.Duration(float64(first<<min(times, 12)) * (1 - jitter/2))
}
