package doctor

import (
	"fmt"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	// newAccountMemoryMB is the cap that a new account usually has. No API reports it.
	newAccountMemoryMB = 3008
	// usualConcurrency is the quota of an account that is no longer new, and concurrencyQuota its code.
	usualConcurrency = 1000
	concurrencyQuota = "L-B99A9384"
	// hostsPerFetch is the most tickets in a batch of a FIFO queue. Each of their visits may wait for a function.
	hostsPerFetch = 10
)

// limit is the most invocations that a function's mappings start at once.
func (fn Function) limit() (n int) {
	for _, m := range fn.Mappings.Value {
		n += m.Limit
	}
	return n
}

// concurrency compares the account's quota with what a crawl keeps busy. That leaves out seed, which runs only as a
// run starts, and the functions with reserved concurrency, which have a share of their own.
func (f Facts) concurrency() Finding {
	quota := f.Resources.Unreserved
	if quota.Failure != nil {
		return unread(quota.Failure)
	}
	busy, visits, renders := 0, 0, false
	var unlimited []string
	for _, fn := range f.Resources.Functions {
		if fn.Mappings.Failure != nil {
			return found(Unchecked, "The limits of %s could not be read.", fn.Name)
		}
		if slices.ContainsFunc(fn.Mappings.Value, func(m Mapping) bool { return m.Limit == 0 }) {
			unlimited = append(unlimited, fn.Name)
		}
		if fn.Stage == model.Fetch {
			visits = hostsPerFetch * fn.limit()
		}
		switch {
		case fn.Reserved.Value != nil || fn.Stage == model.Seed:
		case fn.Stage == model.Schedule:
			busy++
		case fn.Invoked:
			renders = true
		default:
			busy += fn.limit()
		}
	}
	text := fmt.Sprintf("The account may run %d functions at once, and a crawl keeps up to %d busy.", quota.Value, busy)
	raise := f.aws("service-quotas request-service-quota-increase --service-code lambda --quota-code %s --desired-value %d",
		concurrencyQuota, max(usualConcurrency, 2*(busy+visits)))
	switch {
	case busy > quota.Value:
		return found(Fault, "%s Lambda will throttle it.", text).
			advise("Deploy with lower limits, or ask for a higher quota.", raise)
	case len(unlimited) > 0:
		return found(Warning, "The account may run %d functions at once, and these can take them all:", quota.Value).
			list(unlimited...).advise("Deploy from this release, which limits every mapping.", revertDrift)
	case renders && busy+visits > quota.Value:
		return found(Warning, "%s Rendering takes up to %d more.", text, visits).
			advise("Ask for a higher quota before you render many hosts at once.", raise)
	}
	return found(OK, "%s", text)
}

// memory cannot find a fault, since Lambda refuses to deploy a function over the cap. The check of the stack's state
// explains that refusal.
func (f Facts) memory() Finding {
	largest := 0
	for _, fn := range f.Resources.Functions {
		if fn.Config.Failure != nil {
			return found(Unchecked, "The memory of %s could not be read.", fn.Name)
		}
		largest = max(largest, fn.Config.Value.MemoryMB)
	}
	if largest > newAccountMemoryMB {
		return found(OK, "The largest function has %d MB, which this account allows and a new one may not.", largest)
	}
	return found(OK, "The largest function has %d MB, within a new account's usual cap of %d.", largest, newAccountMemoryMB)
}
