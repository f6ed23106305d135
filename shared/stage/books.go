package stage

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// books holds the ledgers that one transaction reads, so that each is read once and each changed
// shard written once.
type books struct {
	store   *store.Store
	ledgers map[model.RunID]model.Ledger
	changed []changedShard
	quotas  map[string]*model.Quota
	domains []*frontier.Domain
	stopped []*model.Run
	// from is where to start looking for a shard. It is random, to keep transactions apart.
	from int
}

type changedShard struct {
	run   model.RunID
	shard *model.Shard
}

func (s *Stages) newBooks() *books {
	return &books{store: s.store, ledgers: map[model.RunID]model.Ledger{}, quotas: map[string]*model.Quota{}, from: int(s.random() >> 48)}
}

func (b *books) ledger(ctx context.Context, id model.RunID) (model.Ledger, error) {
	if l, ok := b.ledgers[id]; ok {
		return l, nil
	}
	l, err := b.store.Ledger(ctx, id)
	if err == nil {
		b.ledgers[id] = l
	}
	return l, err
}

// shard returns a shard of a run for changing. The caller has read a lease or a segment of the run,
// so if the run has ended, that record has changed since.
func (b *books) shard(ctx context.Context, id model.RunID, index int) (*model.Shard, error) {
	l, err := b.ledger(ctx, id)
	if err != nil {
		return nil, err
	}
	if !l.Run.Open() {
		return nil, fmt.Errorf("%s has ended: %w", id, store.ErrConflict)
	}
	shard := l.Shards[index%len(l.Shards)]
	b.touch(id, shard)
	return shard, nil
}

// release ends a lease's hold on its run, and adds what the visit did.
func (b *books) release(ctx context.Context, lease frontier.Lease, did model.Counts) error {
	shard, err := b.shard(ctx, lease.Run, lease.Shard)
	if err != nil {
		return err
	}
	shard.Visits--
	shard.Reserved -= lease.Reserved
	shard.Counts.Add(did)
	return nil
}

// quota returns a source's count of requests, for changing.
func (b *books) quota(ctx context.Context, source string) (q *model.Quota, err error) {
	if q = b.quotas[source]; q == nil {
		if q, err = b.store.Quota(ctx, source); err == nil {
			b.quotas[source] = q
		}
	}
	return q, err
}

// domain returns the turns of a domain, for changing.
func (b *books) domain(ctx context.Context, name string) (*frontier.Domain, error) {
	if i := slices.IndexFunc(b.domains, func(d *frontier.Domain) bool { return d.Name == name }); i >= 0 {
		return b.domains[i], nil
	}
	d, err := b.store.Domain(ctx, name)
	if err == nil {
		b.domains = append(b.domains, d)
	}
	return d, err
}

// stop tells a run to end, unless something has already.
func (b *books) stop(run *model.Run, why model.Ending) {
	if run.Ending == "" {
		run.Ending, b.stopped = why, append(b.stopped, run)
	}
}

func (b *books) touch(id model.RunID, shard *model.Shard) {
	if c := (changedShard{id, shard}); !slices.Contains(b.changed, c) {
		b.changed = append(b.changed, c)
	}
}

// items is the number of writes that write adds.
func (b *books) items() int { return len(b.changed) + len(b.quotas) + len(b.domains) + len(b.stopped) }

func (b *books) write(tx *store.Tx) {
	for _, d := range b.domains {
		tx.PutDomain(d)
	}
	for _, c := range b.changed {
		tx.PutShard(c.run, c.shard)
	}
	for _, q := range b.quotas {
		tx.PutQuota(q)
	}
	for _, run := range b.stopped {
		tx.PutRun(run)
	}
}
