package store

import (
	"context"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
)

// maxLargeDeletes is how many large items one transaction may delete. A deleted item counts towards its size limit.
const maxLargeDeletes = maxTransactBytes / (2 * frontier.MaxBatchBytes)

// The first path elements of the partition keys that hold a source's data. An own partition belongs to one source, and
// a shared one has the source as its sort key.
var (
	ownKinds = map[Table][]string{
		Frontier: {
			"run", "chunks", "backlog", "segments", "claims", "losses", "referrers", "catalog", "arrivals", "quota", "ranks",
		},
		Seen: {"url", "body", "habits", "scope", "due", "secret"},
	}
	sharedKinds = map[Table][]string{Frontier: {"robots", "cookies"}}
)

// DeleteItems deletes every item that belongs to one source only, except the source's own record.
func (s *Store) DeleteItems(ctx context.Context, source string) error {
	return s.deleteItems(ctx, source, sharedKinds)
}

func (s *Store) deleteItems(ctx context.Context, source string, shared map[Table][]string) error {
	for _, table := range []Table{Seen, Frontier} {
		prefixes := model.Map(ownKinds[table], func(kind string) string { return kind + "/" + source })
		for _, kind := range shared[table] {
			prefixes = append(prefixes, kind+"/")
		}
		err := s.tables.Keys(ctx, table, prefixes, func(keys []Key) error {
			return s.deleteKeys(ctx, slices.DeleteFunc(keys, func(key Key) bool { return key.source() != source }))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (k Key) source() string {
	kind, rest, _ := strings.Cut(k.Part, "/")
	if slices.Contains(sharedKinds[k.Table], kind) {
		return k.Sort
	}
	source, _, _ := strings.Cut(rest, "/")
	return source
}

func (s *Store) deleteKeys(ctx context.Context, keys []Key) error {
	size := MaxTransactItems
	if slices.ContainsFunc(keys, func(k Key) bool { return k.Table == Frontier || strings.HasPrefix(k.Part, "due/") }) {
		size = maxLargeDeletes
	}
	for some := range slices.Chunk(keys, size) {
		var t Tx
		for _, key := range some {
			t.delete(key, Any)
		}
		if err := s.Commit(ctx, &t); err != nil {
			return err
		}
	}
	return nil
}

// EachHost passes on every host's record, a batch at a time.
func (s *Store) EachHost(ctx context.Context, batch func([]*frontier.Host) error) error {
	return s.tables.Keys(ctx, Frontier, []string{hostPrefix}, func(keys []Key) error {
		blank := func(key Key) *frontier.Host { return &frontier.Host{Name: strings.TrimPrefix(key.Part, hostPrefix)} }
		hosts, err := load(ctx, s, keys, blank, hostKey)
		if err != nil {
			return err
		}
		return batch(hosts)
	})
}

// DeleteSeedsFile deletes the record of a seeds file.
func (t *Tx) DeleteSeedsFile(f *model.SeedsFile) { t.delete(fileKey(f), f.Version) }

// DeleteSource deletes a source's own record.
func (t *Tx) DeleteSource(s *model.Source) { t.delete(sourceKey(s), s.Version) }

// deletePart deletes all items of a partition.
func (s *Store) deletePart(ctx context.Context, table Table, part string) error {
	r := Range{Table: table, Part: part, Limit: maxLargeDeletes}
	for {
		items, err := s.tables.Scan(ctx, r)
		if err != nil {
			return err
		}
		var t Tx
		for _, item := range items {
			t.delete(item.Key, Any)
			r.After = item.Sort
		}
		if err := s.Commit(ctx, &t); err != nil || len(items) < r.Limit {
			return err
		}
	}
}
