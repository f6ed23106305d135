package model

import "time"

// Stage names a stage of the pipeline, and its function on AWS.
type Stage string

// The stages that take messages.
const (
	Seed        Stage = "seed"
	Fetch       Stage = "fetch"
	Parse       Stage = "parse"
	Dedup       Stage = "dedup"
	LinkExtract Stage = "linkextract"
)

// Message is a hint to a stage that there is work in the tables. It may be lost or repeated.
type Message struct {
	Stage Stage `json:"stage"`

	// A ticket names a host, and the version of its record at the time of sending.
	Host    string `json:"host,omitzero"`
	Version int64  `json:"version,omitzero"`
	// At is set on the ticket of a parked host. A queue that can hold a ticket back delivers it
	// then; one that cannot drops it, and leaves the host to the sweep.
	At time.Time `json:"-"`
	// Routine is set if the wait until At is weft's own politeness, and not a retry or a Crawl-delay.
	Routine bool `json:"-"`

	// A message for parse, dedup or linkextract names a segment.
	Run     RunID  `json:"run,omitzero"`
	Segment string `json:"segment,omitzero"`

	// A message for seed names a seeds file in the bucket, or a source whose schedule has fired.
	File   string `json:"file,omitzero"`
	Source string `json:"source,omitzero"`
}

// Trouble is the last error in handling a message. It is kept to explain the message if it becomes a dead letter.
type Trouble struct {
	Versioned
	Error string    `json:"error"`
	At    time.Time `json:"at"`
}
