package frontier

import (
	"cmp"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// RobotsLife is how long a run trusts a robots.txt.
const RobotsLife = 24 * time.Hour

// RobotsState says how far a run has come with an origin's robots.txt.
type RobotsState string

// The states of a robots.txt.
const (
	RobotsUnread  RobotsState = ""        // URL is to be requested, not before RetryAt
	RobotsRead    RobotsState = "read"    // Body holds the rules; an empty one allows all
	RobotsFailed  RobotsState = "failed"  // every try failed, so nothing is fetched
	RobotsPrivate RobotsState = "private" // the private-address guard refused the origin
)

// Robots is a source's copy of one origin's robots.txt. It is saved after each request, because a
// long delay can spread the hops of a redirect over several visits.
type Robots struct {
	model.Versioned
	Origin string      `json:"origin"`
	Run    int         `json:"run"`
	State  RobotsState `json:"state,omitzero"`
	// Fallback is set if it was requested through fallback_proxy.
	Fallback bool `json:"fallback,omitzero"`
	// At is when the state was reached.
	At      time.Time `json:"at,omitzero"`
	Next    string    `json:"next,omitzero"`
	Hops    int       `json:"hops,omitzero"`
	Tries   int       `json:"tries,omitzero"`
	RetryAt time.Time `json:"retry_at,omitzero"`
	Trouble string    `json:"trouble,omitzero"`
	// Status is that of the last failed request, if it had an answer.
	Status int `json:"status,omitzero"`
	// Busy counts the times that Next was on another host that could not be leased.
	Busy int `json:"busy,omitzero"`
	// Body is the file, compressed. Object names it in the bucket instead if it is large.
	Body   []byte `json:"body,omitzero"`
	Object string `json:"object,omitzero"`
}

// Current reports whether the given run can use this record. A host that blocks the crawler may have hidden its
// robots.txt too, so that is read again through fallback_proxy.
func (r *Robots) Current(run int, fallback bool, now time.Time) bool {
	return r.Run == run && (r.Fallback || !fallback) && (r.State == RobotsUnread || now.Sub(r.At) < RobotsLife)
}

// URL is the address of the next request.
func (r *Robots) URL() string { return cmp.Or(r.Next, RobotsURL(r.Origin)) }

// RobotsURL is the address of an origin's robots.txt.
func RobotsURL(origin string) string { return origin + "/robots.txt" }
