package model

import "time"

// Sweep is the record of a stack's last sweep, by which weft doctor knows that sweeps run.
type Sweep struct {
	Versioned
	At    time.Time `json:"at"`
	Error string    `json:"error,omitzero"`
}
