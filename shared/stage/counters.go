package stage

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// Counters holds the run counters, quotas and domains that one transaction reads. Each is read once, and each that
// has changed is written once.
type Counters struct {
	store   *store.Store
	ledgers map[model.RunID]model.Ledger
	changed []changedShard
	quotas  map[string]*model.Quota
	domains []*frontier.Domain
	stopped []*model.Run
	// FirstShard is where to start looking for a shard. It is random, so that transactions seldom conflict.
	FirstShard int
}

type changedShard struct {
	run   model.RunID
	shard *model.Shard
}

// NewCounters returns the counters for one transaction.
func (e *Env) NewCounters() *Counters {
	return &Counters{
		store: e.Store, FirstShard: int(e.Random() >> 48),
		ledgers: map[model.RunID]model.Ledger{}, quotas: map[string]*model.Quota{},
	}
}

// Ledger returns a run with its shards.
func (c *Counters) Ledger(ctx context.Context, id model.RunID) (model.Ledger, error) {
	if l, ok := c.ledgers[id]; ok {
		return l, nil
	}
	l, err := c.store.Ledger(ctx, id)
	if err == nil {
		c.ledgers[id] = l
	}
	return l, err
}

// Shard returns a shard of a run for changing. The caller has read a lease or a segment of the run,
// so if the run has ended, that record has changed since.
func (c *Counters) Shard(ctx context.Context, id model.RunID, index int) (*model.Shard, error) {
	l, err := c.Ledger(ctx, id)
	if err != nil {
		return nil, err
	}
	if !l.Run.Open() {
		return nil, fmt.Errorf("%s has ended: %w", id, store.ErrConflict)
	}
	shard := l.Shards[index%len(l.Shards)]
	c.Touch(id, shard)
	return shard, nil
}

// Release gives a lease's reserved pages back to its run, and adds the visit's counts.
func (c *Counters) Release(ctx context.Context, lease frontier.Lease, did model.Counts) error {
	shard, err := c.Shard(ctx, lease.Run, lease.Shard)
	if err != nil {
		return err
	}
	shard.Visits--
	shard.Reserved -= lease.Reserved
	shard.Counts.Add(did)
	return nil
}

// Quota returns a source's count of requests, for changing.
func (c *Counters) Quota(ctx context.Context, source string) (*model.Quota, error) {
	if q, ok := c.quotas[source]; ok {
		return q, nil
	}
	q, err := c.store.Quota(ctx, source)
	if err == nil {
		c.quotas[source] = q
	}
	return q, err
}

// Domain returns the turns of a domain, for changing.
func (c *Counters) Domain(ctx context.Context, name string) (*frontier.Domain, error) {
	if i := slices.IndexFunc(c.domains, func(d *frontier.Domain) bool { return d.Name == name }); i >= 0 {
		return c.domains[i], nil
	}
	d, err := c.store.Domain(ctx, name)
	if err == nil {
		c.domains = append(c.domains, d)
	}
	return d, err
}

// Stop tells a run to end, unless it has been told so already.
func (c *Counters) Stop(run *model.Run, why model.Ending) {
	if run.Ending == "" {
		run.Ending, c.stopped = why, append(c.stopped, run)
	}
}

// Touch marks a shard as changed.
func (c *Counters) Touch(id model.RunID, shard *model.Shard) {
	if changed := (changedShard{id, shard}); !slices.Contains(c.changed, changed) {
		c.changed = append(c.changed, changed)
	}
}

// Items is the number of writes that Write adds.
func (c *Counters) Items() int {
	return len(c.changed) + len(c.quotas) + len(c.domains) + len(c.stopped)
}

// Write adds all that has changed to a transaction.
func (c *Counters) Write(tx *store.Tx) {
	for _, d := range c.domains {
		tx.PutDomain(d)
	}
	for _, changed := range c.changed {
		tx.PutShard(changed.run, changed.shard)
	}
	for _, q := range c.quotas {
		tx.PutQuota(q)
	}
	for _, run := range c.stopped {
		tx.PutRun(run)
	}
}
