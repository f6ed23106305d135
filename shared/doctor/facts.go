// Package doctor judges what has been read of a deployed stack, and says what to do about each fault. It makes no
// request: backend/aws gathers the facts. It may import package model and the layers above it.
package doctor

import (
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// Reading is a fact, or why it could not be read.
type Reading[T any] struct {
	Value   T
	Failure *Failure
}

// Failure is a request to AWS that failed.
type Failure struct {
	// Action is the permission that the request needs.
	Action string `json:"action"`
	Cause  string `json:"cause"`
	// Denied is set if AWS refused the caller, and Missing if the resource does not exist.
	Denied  bool `json:"denied,omitzero"`
	Missing bool `json:"missing,omitzero"`
}

// Facts is all that has been read of a stack.
type Facts struct {
	Stack, Region string
	Now           time.Time
	Deployment    Reading[Deployment]
	// Resources is nil if no deployment has succeeded yet.
	Resources *Resources
}

// Deployment is the last one of a CloudFormation stack, which may hold more than the crawler.
type Deployment struct {
	Stack, State string
	At           time.Time
	HasOutputs   bool
	// Error is its first one, if it failed.
	Error Reading[string]
}

// Resources is what has been read of a stack's resources.
type Resources struct {
	// Format is that of the stored data, or 0 if nothing has marked it yet.
	Format Reading[int]
	// Unreserved is how many functions without reserved concurrency the account may run at once.
	Unreserved Reading[int]
	// Caller is what the user's own credentials could do.
	Caller    []Attempt
	Functions []Function
	// Rules are those that invoke the schedule function.
	Rules     Reading[[]Rule]
	LastSweep Reading[model.Sweep]
	Bucket    string
	// Notifies is set if an upload of seeds sends a message to the seed queue.
	Notifies    Reading[bool]
	DeadLetters Reading[DeadLetters]
}

// Function is one Lambda function.
type Function struct {
	Stage model.Stage
	Name  string
	// Invoked is set if fetch invokes it, and waits for it.
	Invoked bool
	Config  Reading[Config]
	// Reserved is its reserved concurrency, or nil.
	Reserved Reading[*int]
	// Loops is set if Lambda lets it be part of a recursive loop.
	Loops Reading[bool]
	Probe Reading[Probe]
	// Queues names the queues that must feed it.
	Queues   []string
	Mappings Reading[[]Mapping]
}

// Config is a function's configuration.
type Config struct {
	// State is Active, Pending, Inactive or Failed.
	State, StateReason string
	MemoryMB           int
}

// Probe is a function's answer to the probe event. It is empty if the function does not know that event.
type Probe struct {
	// Format is the one that the function's release stores.
	Format   int       `json:"format"`
	Arch     string    `json:"arch"`
	Attempts []Attempt `json:"attempts"`
	// Crash is Lambda's error, if the function gave no answer.
	Crash string `json:"-"`
}

// Attempt is a request that needs a permission and changes nothing.
type Attempt struct {
	// On names the table, the folder of the bucket or the queue.
	On      string   `json:"on"`
	Failure *Failure `json:"failure,omitzero"`
}

// Mapping is an event source mapping.
type Mapping struct {
	ID, Queue, State string
	// LastResult is empty unless Lambda has recorded one, which it may never do for SQS.
	LastResult string
	// Limit is its maximum concurrency, or 0 for none.
	Limit int
}

// Rule is an EventBridge rule.
type Rule struct {
	Name, Schedule string
	Enabled        bool
}

// DeadLetters is about how many there are, and what some of them are with their causes.
type DeadLetters struct {
	Total  int
	Causes []string
}
