package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	runPrefix = "run/"
	runSort   = "run"
	// MaxShards is the most shards that a run can have. One transaction opens or ends them all.
	MaxShards = 64
)

func runPath(id model.RunID) string { return fmt.Sprintf("%s/%06d", id.Source, id.Number) }

func runKey(r *model.Run) Key { return Key{Frontier, runPrefix + runPath(r.ID), runSort} }

func sourceKey(s *model.Source) Key {
	if model.IsJob(s.Name) {
		return jobItem(s.Name, "source")
	}
	return Key{Frontier, "sources", s.Name}
}

// fileKey takes a job's seeds to be named after its source.
func fileKey(f *model.SeedsFile) Key {
	if model.IsJob(f.Name) {
		return jobItem(f.Name, "seeds")
	}
	return Key{Frontier, "files", f.Name}
}

func shardKey(id model.RunID, s *model.Shard) Key {
	return Key{Frontier, runPrefix + runPath(id), fmt.Sprintf("shard/%02d", s.Index)}
}

// Source reads a source.
func (s *Store) Source(ctx context.Context, name string) (*model.Source, error) {
	return loadOne(ctx, s, &model.Source{Name: name}, sourceKey)
}

// Sources reads every source but those of jobs, in the order of their names.
func (s *Store) Sources(ctx context.Context) ([]*model.Source, error) {
	return scan[model.Source](ctx, s, Range{Table: Frontier, Part: "sources"})
}

// PutSource writes a source.
func (t *Tx) PutSource(s *model.Source) { t.put(sourceKey(s), s, time.Time{}) }

// Run reads a run without its shards.
func (s *Store) Run(ctx context.Context, id model.RunID) (*model.Run, error) {
	return loadOne(ctx, s, &model.Run{ID: id}, runKey)
}

// LastRun returns a source's last run, which does not exist if the source has never run.
func (s *Store) LastRun(ctx context.Context, name string) (*model.Run, error) {
	source, err := s.Source(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.Run(ctx, source.LastRun())
}

// Runs reads runs without their shards.
func (s *Store) Runs(ctx context.Context, ids ...model.RunID) ([]*model.Run, error) {
	return load(ctx, s, ids, func(id model.RunID) *model.Run { return &model.Run{ID: id} }, runKey)
}

// Ledger reads a run with its shards.
func (s *Store) Ledger(ctx context.Context, id model.RunID) (l model.Ledger, err error) {
	// A scan is not a snapshot, so it can see only part of the transaction that opens or ends the run.
	for range 5 {
		l = model.Ledger{Run: &model.Run{ID: id}}
		items, err := s.tables.Scan(ctx, Range{Table: Frontier, Part: runKey(l.Run).Part, Limit: 1 + MaxShards})
		for _, item := range items {
			if item.Sort == runSort {
				err = cmp.Or(err, decode(item, l.Run))
			} else {
				err = cmp.Or(err, decodeOnto(item, &l.Shards))
			}
		}
		if err != nil || !l.Run.Open() {
			return model.Ledger{Run: l.Run}, err
		}
		if len(l.Shards) == l.Run.Shards {
			return l, nil
		}
	}
	return l, fmt.Errorf("%s has %d of its %d shards", id, len(l.Shards), l.Run.Shards)
}

// PutRun writes a run. The run stays in the due index until the sweep has cleaned up after it, and is due again at
// RecheckAt if it has 410s to check.
func (t *Tx) PutRun(r *model.Run) {
	due := time.UnixMilli(1) // ahead of any backlog of hosts
	if r.Swept {
		due = r.RecheckAt
	}
	t.put(runKey(r), r, due)
}

// PutShard writes a shard.
func (t *Tx) PutShard(id model.RunID, s *model.Shard) { t.put(shardKey(id, s), s, time.Time{}) }

// EndRun writes an ended run and deletes its shards. The commit fails if any shard has changed since the ledger was
// read, and no visit can begin after it.
func (t *Tx) EndRun(l model.Ledger) {
	t.PutRun(l.Run)
	for _, s := range l.Shards {
		t.delete(shardKey(l.Run.ID, s), s.Version)
	}
}

func quotaKey(q *model.Quota) Key { return Key{Frontier, "quota/" + q.Source, "-"} }

// Quota reads a source's count of requests.
func (s *Store) Quota(ctx context.Context, source string) (*model.Quota, error) {
	return loadOne(ctx, s, &model.Quota{Source: source}, quotaKey)
}

// PutQuota writes a source's count of requests.
func (t *Tx) PutQuota(q *model.Quota) { t.put(quotaKey(q), q, time.Time{}) }

// AllSeedsFiles reads the record of every seeds file.
func (s *Store) AllSeedsFiles(ctx context.Context) ([]*model.SeedsFile, error) {
	return scan[model.SeedsFile](ctx, s, Range{Table: Frontier, Part: "files"})
}

// SeedsFiles reads the records of seeds files.
func (s *Store) SeedsFiles(ctx context.Context, names ...string) ([]*model.SeedsFile, error) {
	return load(ctx, s, names, func(name string) *model.SeedsFile { return &model.SeedsFile{Name: name} }, fileKey)
}

// PutSeedsFile writes the record of a seeds file.
func (t *Tx) PutSeedsFile(f *model.SeedsFile) { t.put(fileKey(f), f, time.Time{}) }
