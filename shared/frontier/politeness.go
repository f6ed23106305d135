package frontier

import (
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// MaxQuiet bounds Retry-After and Crawl-delay, so that no site can keep a run open for ever.
const MaxQuiet = 24 * time.Hour

const (
	// A host is backed off after backoffAfter failures in a row. It is closed for the run after errorLimit server
	// errors or blocks, or after outageLimit other failures.
	backoffAfter = 5
	outageLimit  = 17
	errorLimit   = 100

	maxErrorBackoff = 8 * time.Second
	maxSlowdown     = 30 * time.Second
	maxBlockPenalty = 2 * time.Second
	probePatience   = time.Minute
	minPenalty      = 250 * time.Millisecond
)

// Politeness decides when a host may get its next request. Only the owner of the lease changes it.
type Politeness struct {
	// Last is when the last request ended, and Delay the gap that must follow it.
	Last  time.Time     `json:"last,omitzero"`
	Delay time.Duration `json:"delay,omitzero"`
	// Imposed is set when Delay is the site's Crawl-delay.
	Imposed bool `json:"imposed,omitzero"`
	// QuietUntil comes from Retry-After or a backoff.
	QuietUntil time.Time `json:"quiet_until,omitzero"`
	// Latency is a moving average of the time to a response's first byte.
	Latency time.Duration `json:"latency,omitzero"`
	// Penalty is a gap that doubles when the host says that it is overloaded, and shrinks with each success.
	Penalty time.Duration `json:"penalty,omitzero"`
	// Failures and Blocks count the failed and the blocked requests in a row.
	Failures int `json:"failures,omitzero"`
	Blocks   int `json:"blocks,omitzero"`
	// MissedTurns rises when a visit's turn in the domain expires before its first request, and falls otherwise. Each
	// one doubles the spare time in the next turn.
	MissedTurns int `json:"missed_turns,omitzero"`
	// Trouble is the last failure, until a request succeeds.
	Trouble string `json:"trouble,omitzero"`
}

// NotBefore is the earliest time for the next request.
func (p *Politeness) NotBefore() time.Time { return model.Later(p.Last.Add(p.Delay), p.QuietUntil) }

// OutwaitsProbes reports whether the next request is so far off that a source with the given delay gives up its probes.
// Otherwise any site that a page links to could keep the run open.
func (p *Politeness) OutwaitsProbes(now time.Time, delay time.Duration) bool {
	return p.NotBefore().Sub(now) > delay+probePatience
}

// Adopt allows for the skew of the clock that set Last and QuietUntil, by moving them later. The last request has
// ended by now, so Last never moves past now, and this costs at most one delay.
func (p *Politeness) Adopt(now time.Time, skew time.Duration) {
	if p.Last.IsZero() {
		return
	}
	p.Last = p.Last.Add(skew)
	if p.Last.After(now) {
		p.Last = now
	}
	if until := p.QuietUntil.Add(skew); until.After(now) {
		p.QuietUntil = until
	}
}

// Gap is the gap that the host gets under a given delay: longer if it is slow or overloaded.
// With no delay, only a host that takes over a second to respond counts as slow.
func (p *Politeness) Gap(delay time.Duration) time.Duration {
	if delay > 0 || p.Latency > time.Second {
		delay = max(delay, min(2*p.Latency, maxSlowdown))
	}
	return max(delay, p.Penalty)
}

// Answered records a response that shows that the host works.
func (p *Politeness) Answered(latency time.Duration) {
	p.Latency += (latency - p.Latency) / 4
	p.Failures, p.Blocks, p.Trouble = 0, 0, ""
	p.Penalty = p.Penalty * 4 / 5
	if p.Penalty < minPenalty/4 {
		p.Penalty = 0
	}
}

// Blocked slows a host that has refused the crawler, and reports whether it should be closed for the run. The penalty
// stays small, because a few pages behind a login are common.
func (p *Politeness) Blocked(reason string, delay time.Duration) (down bool) {
	penalty := min(max(2*p.Penalty, 2*delay, minPenalty), max(4*delay, maxBlockPenalty))
	p.Trouble, p.Penalty = reason, max(p.Penalty, penalty)
	p.Blocks++
	if p.Blocks < errorLimit {
		return false
	}
	p.Blocks = 0
	return true
}

// Quiet stops requests to the host for the given time, up to MaxQuiet.
func (p *Politeness) Quiet(now time.Time, wait time.Duration) {
	p.QuietUntil = model.Later(p.QuietUntil, now.Add(min(wait, MaxQuiet)))
}

// Failed records a failure of a URL that had failed the given number of times before, and reports whether the host
// should be closed for the run. A URL's repeated failures say nothing new about its host, so they count only while
// the host is backed off, and never if they are server errors.
func (p *Politeness) Failed(f Fault, before int, now time.Time, jitter float64) (down bool) {
	p.Trouble = f.Reason
	p.Quiet(now, f.RetryAfter)
	if f.Kind >= Overload {
		p.Quiet(now, f.Backoff(1, jitter))
	}
	if before > 0 && (f.Kind == ServerError || p.Failures < backoffAfter) {
		return false
	}
	if f.Kind >= Overload {
		p.Penalty = min(max(2*p.Penalty, 2*p.Delay, minPenalty), maxSlowdown)
	}
	p.Failures++
	if p.Failures < backoffAfter {
		return false
	}
	wait, limit := doubled(time.Second/2, p.Failures-backoffAfter, jitter), outageLimit
	if f.Kind == ServerError {
		wait, limit = min(wait, maxErrorBackoff), errorLimit
	}
	if p.Failures >= limit {
		p.Failures = 0
		return true
	}
	p.Quiet(now, wait)
	return false
}
