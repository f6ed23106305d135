package crawler

import (
	"fmt"

	"github.com/weftcrawl/weft/shared/model"
)

// limit is the most invocations that one of a function's queues starts at once.
func (p Props) limit(f model.Function, group int) int {
	if f.Stage == model.Fetch {
		return (p.FetchConcurrency + p.HostGroups - 1 - group) / p.HostGroups
	}
	return f.Limit(p.FetchConcurrency)
}

// concurrencyWarning is empty if the queues cannot start more functions than a new account may run.
func (p Props) concurrencyWarning(renders bool) string {
	total := 0
	for _, f := range model.Functions() {
		total += f.Limit(p.FetchConcurrency)
	}
	var besides string
	if renders {
		besides = ", and fetch invokes render besides, once for each page that it is rendering"
	} else if total <= model.NewAccountConcurrency {
		return ""
	}
	return fmt.Sprintf("The queues may start %d functions at once%s. Unless the account's Lambda concurrency is above "+
		"that, throttling will starve the stages. A new account has %d; weft doctor --stack %s checks yours.",
		total, besides, model.NewAccountConcurrency, p.Name)
}
