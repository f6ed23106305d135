package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"weft/shared/crawl"
)

// chunkParts spreads a run's chunks over few enough partitions that the sweep can read them all.
const chunkParts = 16

// A chunk's JSON is its entries between these.
const chunkHead, chunkTail = `{"entries":[`, `]}`

func chunkPart(id crawl.RunID, part int) string {
	return fmt.Sprintf("chunks/%s/%02d", runPath(id), part)
}

func chunkKey(c crawl.Chunk) Key {
	return Key{Frontier, chunkPart(c.Run, spread(c.Host, chunkParts)), c.Host + "/" + strconv.Itoa(int(c.Lane)) + "/" + c.Order}
}

// Chunks reads the first chunks of a host's lane: at most limit, and no more than it takes to have
// so many URLs. What the last one holds beyond those stays in its Unread.
func (s *Store) Chunks(ctx context.Context, id crawl.RunID, host string, lane crawl.Lane, limit, urls int) ([]crawl.Chunk, error) {
	start := chunkKey(crawl.Chunk{Run: id, Host: host, Lane: lane})
	items, err := s.tables.Scan(ctx, Range{Table: Frontier, Part: start.Part, Prefix: start.Sort, Limit: min(limit, urls)})
	if err != nil {
		return nil, err
	}
	var chunks []crawl.Chunk
	for _, item := range items {
		c := crawl.Chunk{Run: id, Host: host, Lane: lane, Order: strings.TrimPrefix(item.Sort, start.Sort)}
		c.Unread = bytes.TrimSuffix(bytes.TrimPrefix(item.Data, []byte(chunkHead)), []byte(chunkTail))
		if err := ReadEntries(&c, urls); err != nil {
			return nil, err
		}
		chunks = append(chunks, c)
		if urls -= len(c.Entries); urls <= 0 {
			break
		}
	}
	return chunks, nil
}

// ReadEntries moves up to n entries from a chunk's Unread to its Entries.
func ReadEntries(c *crawl.Chunk, n int) error {
	for ; n > 0 && len(c.Unread) > 0; n-- {
		var e crawl.Entry
		decoder := json.NewDecoder(bytes.NewReader(c.Unread))
		if err := decoder.Decode(&e); err != nil {
			return fmt.Errorf("read chunk %s: %w", chunkKey(*c).Sort, err)
		}
		c.Entries, c.Unread = append(c.Entries, e), bytes.TrimPrefix(c.Unread[decoder.InputOffset():], []byte(","))
	}
	return nil
}

// PutChunk writes a chunk, or deletes it if it is empty. The transaction must also write its host.
func (t *Tx) PutChunk(c crawl.Chunk) {
	switch {
	case len(c.Entries) > 0:
		if w := t.overwrite(chunkKey(c), c); len(c.Unread) > 0 {
			w.Data = slices.Concat(bytes.TrimSuffix(w.Data, []byte(chunkTail)), []byte(","), c.Unread, []byte(chunkTail))
		}
	case len(c.Unread) > 0:
		t.overwrite(chunkKey(c), nil).Data = slices.Concat([]byte(chunkHead), c.Unread, []byte(chunkTail))
	default:
		t.delete(chunkKey(c), Any)
	}
}

// HasChunks reports whether any URL of the run waits at any host.
func (s *Store) HasChunks(ctx context.Context, id crawl.RunID) (bool, error) {
	for part := range chunkParts {
		items, err := s.tables.Scan(ctx, Range{Table: Frontier, Part: chunkPart(id, part), Limit: 1})
		if err != nil || len(items) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// DeleteChunks deletes the chunks of a run that has ended.
func (s *Store) DeleteChunks(ctx context.Context, id crawl.RunID) error {
	for part := range chunkParts {
		// Items count towards a transaction's size even when it deletes them.
		r := Range{Table: Frontier, Part: chunkPart(id, part), Limit: maxTransactBytes / (2 * crawl.MaxChunkBytes)}
		for more := true; more; {
			items, err := s.tables.Scan(ctx, r)
			if err != nil {
				return err
			}
			var t Tx
			for _, item := range items {
				t.delete(item.Key, Any)
				r.After = item.Sort
			}
			if err := s.Commit(ctx, &t); err != nil {
				return err
			}
			more = len(items) == r.Limit
		}
	}
	return nil
}
