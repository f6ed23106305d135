package query

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/store"
)

// heldRecords keeps the records that are gone out of a stream until its run ends. When a list shifts, an item leaves
// one page before the next has been fetched, and that is no change.
type heldRecords struct {
	*lsm.DB
	// records has each one by its key or else its fields.
	records lsm.Map[heldRecord]
	count   int
	// inStep is set once the reader is known to have each record as it was before an export. Until then, a record that
	// is gone may be one that it never had.
	inStep bool
}

// heldRecord has a record as JSON, and the fields that the reader has for it if they are known.
type heldRecord struct{ Whole, Fields []byte }

func newHeldRecords(ctx context.Context) *heldRecords {
	db := lsm.Open(ctx, nil, &store.CatalogRecord{})
	return &heldRecords{DB: db, records: lsm.Scratch[heldRecord](db)}
}

// filter returns a function for one export. It holds the records that are gone, and passes on one that is back only if
// its fields differ.
func (h *heldRecords) filter(emit func(Record) error) func(Record) error {
	h.Flush()
	return func(r Record) error {
		if r.Change != Gone && h.count == 0 {
			return emit(r)
		}
		fields, _ := store.Marshal(r.Fields) // they were decoded from JSON
		id := "key " + r.Key
		if r.Key == "" {
			id = string(fields)
		}
		was := h.records.Get(id)
		if was.Whole != nil {
			h.records.Delete(id)
			h.count--
		}
		switch {
		case r.Change == Gone:
			whole, _ := store.Marshal(r)
			if !h.inStep {
				fields = nil
			}
			h.records.Set(id, heldRecord{whole, fields})
			h.count++
			return h.Err()
		case bytes.Equal(was.Fields, fields):
			return nil
		case was.Fields != nil:
			r.Change = Changed
		}
		return emit(r)
	}
}

// release passes on the records that have stayed away.
func (h *heldRecords) release(emit func(Record) error) error {
	h.Flush()
	for _, held := range h.records.All() {
		var r Record
		decoder := json.NewDecoder(bytes.NewReader(held.Whole))
		decoder.UseNumber()
		if err := decoder.Decode(&r); err != nil {
			return err
		}
		if err := emit(r); err != nil {
			return err
		}
	}
	return h.Err()
}
