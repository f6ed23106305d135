package model

import (
	"encoding/json"
	"strings"
	"time"
)

// jobPrefix begins the name of a job's source. No user's source begins with a dot.
const jobPrefix = ".job-"

// AllJobs is the source under which the jobs share their copies of robots.txt. It never runs.
const AllJobs = jobPrefix + "all"

// JobLife bounds the time from any write of a job's data to the job's expiry.
const JobLife = 3 * 24 * time.Hour

// JobRun names the only run of a job.
func JobRun(id string) RunID { return RunID{Source: jobPrefix + id, Number: 1} }

// IsJob reports whether a source is a job's. Its seeds come from a stranger, and it has no later run.
func IsJob(source string) bool { return strings.HasPrefix(source, jobPrefix) }

// Job is the record of a run that a program has asked for, in a source of its own.
type Job struct {
	Versioned
	ID             string          `json:"id"`
	Kind           string          `json:"kind"`
	State          string          `json:"state"`
	Error          string          `json:"error,omitzero"`
	Request        json.RawMessage `json:"request,omitempty"`
	IdempotencyKey string          `json:"idempotency_key,omitzero"`
	Created        time.Time       `json:"created"`
	Expires        time.Time       `json:"expires"`
	// Sealed holds the job's credentials, encrypted.
	Sealed []byte `json:"sealed,omitempty"`
	// Webhook is nil if the job has none, or has sent its last event.
	Webhook *Delivery `json:"webhook,omitzero"`
}

// Delivery says how far a job's webhook has come.
type Delivery struct {
	URL string `json:"url"`
	// Cursor follows the last result that was dealt with. It is "" until the job's start has been.
	Cursor string `json:"cursor,omitzero"`
}
