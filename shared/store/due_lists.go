package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// Limits on one batch of a due list.
const (
	dueBatchURLs  = 250
	dueBatchBytes = 32 << 10
	// MaxDueBatches is how many batches one transaction can replace.
	MaxDueBatches = 40
)

// DueBatch is some entries of a due list. A list is sorted by the first time in each of its batches.
type DueBatch struct {
	Source string
	List   model.DueList
	// ID sorts in the order of writing.
	ID string
	// URLs is sorted by time.
	URLs []model.DueURL
}

// packedURLs is a batch's record. URLs of one source compress well, and a write is billed by its size.
type packedURLs struct {
	model.Versioned
	Packed []byte `json:"packed"`
}

func duePart(source string, list model.DueList) string { return "due/" + source + "/" + string(list) }

// Place is the batch's sort key in its list.
func (b DueBatch) Place() string { return fmt.Sprintf("%012d/%s", b.URLs[0].At, b.ID) }

func (b DueBatch) key() Key { return Key{Seen, duePart(b.Source, b.List), b.Place()} }

// DueBatches reads up to limit of a list's batches whose Place follows after.
func (s *Store) DueBatches(ctx context.Context, source string, list model.DueList, after string, limit int) (
	[]DueBatch, error,
) {
	items, err := s.tables.Scan(ctx, Range{Table: Seen, Part: duePart(source, list), After: after, Limit: limit})
	if err != nil {
		return nil, err
	}
	batches := make([]DueBatch, len(items))
	for i, item := range items {
		_, id, _ := strings.Cut(item.Sort, "/")
		batches[i] = DueBatch{Source: source, List: list, ID: id}
		var record packedURLs
		if err := decode(item, &record); err != nil {
			return nil, err
		}
		text, err := s.unpack(record.Packed)
		if err == nil {
			err = json.Unmarshal(text, &batches[i].URLs)
		}
		if err != nil {
			return nil, fmt.Errorf("read item %s %s: %w", item.Part, item.Sort, err)
		}
	}
	return batches, nil
}

// AddDue adds URLs to a list, in batches whose IDs begin with the given one.
func (t *Tx) AddDue(source string, list model.DueList, id string, urls []model.DueURL, expires time.Time) {
	slices.SortStableFunc(urls, func(a, b model.DueURL) int { return cmp.Compare(a.At, b.At) })
	for i := 0; len(urls) > 0; i++ {
		n, size := 0, 0
		for n < min(len(urls), dueBatchURLs) && size < dueBatchBytes {
			n, size = n+1, size+len(urls[n].URL)
		}
		t.putDue(DueBatch{source, list, fmt.Sprintf("%s/%d", id, i), urls[:n]}, expires)
		urls = urls[n:]
	}
}

// KeepDue leaves only the given entries in a batch, which may be none.
func (t *Tx) KeepDue(b DueBatch, urls []model.DueURL, expires time.Time) {
	if len(urls) == len(b.URLs) {
		return
	}
	if len(urls) == 0 || urls[0].At != b.URLs[0].At {
		t.delete(b.key(), Any)
	}
	b.URLs = urls
	if len(urls) > 0 {
		t.putDue(b, expires)
	}
}

func (t *Tx) putDue(b DueBatch, expires time.Time) {
	text, _ := Marshal(b.URLs) // strings and numbers always encode
	// The list of pending URLs never expires.
	if w := t.overwrite(b.key(), packedURLs{Packed: pack(text)}); b.List != model.DuePending {
		w.Expires = expires
	}
}
