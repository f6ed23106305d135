package model

import "time"

// Schedule is the function that runs the sweep and the review. EventBridge rules invoke it, so it has no queue.
const Schedule Stage = "schedule"

const (
	// OneCPU is the memory, in MB, that comes with a whole vCPU.
	OneCPU = 1769
	// NewAccountConcurrency is how many functions a new AWS account may run at once.
	NewAccountConcurrency = 10
	// DefaultHostGroups is how many queues of tickets a stack has. With more, few hosts would fill no batch.
	DefaultHostGroups = 1
)

// Function is one stage's Lambda function, as a stack with no settings deploys it.
type Function struct {
	Stage    Stage
	MemoryMB int
	Timeout  time.Duration
	// Concurrency is the most invocations that its queue starts at once. Lambda allows no limit under 2.
	Concurrency int
}

// Functions returns the functions that every stack has.
func Functions() []Function {
	return []Function{
		{Seed, OneCPU, 15 * time.Minute, 2},
		{Fetch, 256, FetchTimeout, 2},
		{Parse, OneCPU, ParseTimeout, 2},
		{Dedup, 1024, 2 * time.Minute, 2},
		{LinkExtract, 1024, 5 * time.Minute, 2},
		{Schedule, 512, 2 * time.Minute, 0},
	}
}

// Limit is the most invocations at once in a stack that allows so many of fetch. Each stage that handles every page
// may run half as many as fetch, which mostly waits.
func (f Function) Limit(fetchConcurrency int) int {
	const mostForAQueue = 1000
	switch f.Stage {
	case Fetch:
		return fetchConcurrency
	case Parse, Dedup, LinkExtract:
		return min(max(f.Concurrency, (fetchConcurrency+1)/2), mostForAQueue)
	default:
		return f.Concurrency
	}
}

// Visibility is the visibility timeout of the function's queue. AWS advises six times the function's timeout, to leave
// room for throttling. That costs nothing on a standard queue, where the sweep's copy overtakes a hidden message.
func (f Function) Visibility() time.Duration {
	if f.Stage == Fetch {
		return TicketVisibility
	}
	return 6 * f.Timeout
}

// HeapLimitMB is the GOMEMLIMIT of a function. The program's own pages and Lambda's agent take memory beside the heap.
func HeapLimitMB(memoryMB int) int { return min(memoryMB*4/5, memoryMB-96) }
