package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
)

// batchParts spreads a run's batches over few enough partitions that the sweep can read them all.
const batchParts = 16

// A batch's JSON is its entries between these.
const batchHead, batchTail = `{"entries":[`, `]}`

func batchPart(id model.RunID, part int) string {
	return fmt.Sprintf("chunks/%s/%02d", runPath(id), part)
}

func batchKey(c frontier.Batch) Key {
	return Key{Frontier, batchPart(c.Run, spread(c.Host, batchParts)), c.Host + "/" + strconv.Itoa(int(c.Lane)) + "/" + c.Order}
}

// Batches reads the first batches of a host's lane: at most limit, and no more than it takes to have
// so many URLs. What the last one holds beyond those stays in its Unread.
func (s *Store) Batches(ctx context.Context, id model.RunID, host string, lane frontier.Lane, limit, urls int) ([]frontier.Batch, error) {
	start := batchKey(frontier.Batch{Run: id, Host: host, Lane: lane})
	items, err := s.tables.Scan(ctx, Range{Table: Frontier, Part: start.Part, Prefix: start.Sort, Limit: min(limit, urls)})
	if err != nil {
		return nil, err
	}
	var batches []frontier.Batch
	for _, item := range items {
		c := frontier.Batch{Run: id, Host: host, Lane: lane, Order: strings.TrimPrefix(item.Sort, start.Sort)}
		c.Unread = bytes.TrimSuffix(bytes.TrimPrefix(item.Data, []byte(batchHead)), []byte(batchTail))
		if err := ReadEntries(&c, urls); err != nil {
			return nil, err
		}
		batches = append(batches, c)
		if urls -= len(c.Entries); urls <= 0 {
			break
		}
	}
	return batches, nil
}

// ReadEntries moves up to n entries from a batch's Unread to its Entries.
func ReadEntries(c *frontier.Batch, n int) error {
	for ; n > 0 && len(c.Unread) > 0; n-- {
		var e frontier.Entry
		decoder := json.NewDecoder(bytes.NewReader(c.Unread))
		if err := decoder.Decode(&e); err != nil {
			return fmt.Errorf("read chunk %s: %w", batchKey(*c).Sort, err)
		}
		c.Entries, c.Unread = append(c.Entries, e), bytes.TrimPrefix(c.Unread[decoder.InputOffset():], []byte(","))
	}
	return nil
}

// PutBatch writes a batch, or deletes it if it is empty. The transaction must also write its host.
func (t *Tx) PutBatch(c frontier.Batch) {
	switch {
	case len(c.Entries) > 0:
		if w := t.overwrite(batchKey(c), c); len(c.Unread) > 0 {
			w.Data = slices.Concat(bytes.TrimSuffix(w.Data, []byte(batchTail)), []byte(","), c.Unread, []byte(batchTail))
		}
	case len(c.Unread) > 0:
		t.overwrite(batchKey(c), nil).Data = slices.Concat([]byte(batchHead), c.Unread, []byte(batchTail))
	default:
		t.delete(batchKey(c), Any)
	}
}

// HasBatches reports whether any URL of the run waits at any host.
func (s *Store) HasBatches(ctx context.Context, id model.RunID) (bool, error) {
	for part := range batchParts {
		items, err := s.tables.Scan(ctx, Range{Table: Frontier, Part: batchPart(id, part), Limit: 1})
		if err != nil || len(items) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// DeleteBatches deletes the batches of a run that has ended.
func (s *Store) DeleteBatches(ctx context.Context, id model.RunID) error {
	for part := range batchParts {
		if err := s.deletePart(ctx, Frontier, batchPart(id, part)); err != nil {
			return err
		}
	}
	return nil
}
