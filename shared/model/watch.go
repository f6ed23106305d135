package model

import "time"

// Watch is what one sweep leaves for the next, to see how far the queues have moved meanwhile.
type Watch struct {
	Versioned
	// Read is the time in the due index up to which every host has been read, and woken unless it was queued.
	Read time.Time `json:"read,omitzero"`
	// Samples has some of each stage's waiting work, as the Unix millisecond at which it was sent, by a hash of its name.
	Samples map[Stage]map[uint32]int64 `json:"samples,omitempty"`
}
