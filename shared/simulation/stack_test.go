package simulation

import (
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// deployment is the settings of a stack, and the quotas and the speed of its account.
type deployment struct {
	// functions is shaped like model.Functions. Fetch's concurrency is shared among the host groups.
	functions  []model.Function
	hostGroups int
	// concurrency is how many functions the account runs at once.
	concurrency int
	// tableWrites is the write units a second that each table takes.
	tableWrites float64
	// transaction is the mean time of a transaction, apart from the time for each of its items.
	transaction time.Duration
}

const (
	newTableWrites = 4000
	// AWS states no latency for transactions. This is 16 times that of a plain write, where two phases should need
	// about four, so that a design which needs quick transactions fails here first.
	slowTransaction = 100 * time.Millisecond
	ticketBatch     = 10
	maxReceives     = 5
	// ticketRetry is how soon fetch has the tickets of a failed batch shown again.
	ticketRetry = 30 * time.Second
)

// defaultStack is a stack with no context values, on a new account.
func defaultStack() deployment {
	return deployment{
		functions: model.Functions(), hostGroups: model.DefaultHostGroups,
		concurrency: model.NewAccountConcurrency, tableWrites: newTableWrites, transaction: slowTransaction,
	}
}

// function returns a stage's entry, which may be changed until the stack is deployed.
func (d deployment) function(stage model.Stage) *model.Function {
	for i := range d.functions {
		if d.functions[i].Stage == stage {
			return &d.functions[i]
		}
	}
	panic("the stack has no function " + stage)
}
