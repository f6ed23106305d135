package query

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/store"
)

// sightingKey sorts sightings in the order in which they are stored. Duplicates share a place.
func sightingKey(at catalog.Sighting) string { return at.Place() + at.Page }

// fieldsReader reads the fields of records. The later parts of all joined records are read first, in the order in which
// they are stored, so that no page is decoded more than twice.
type fieldsReader struct {
	*reading
	// others has the fields of those parts as JSON, by their sightingKey.
	others lsm.Map[[]byte]
	// last is the content at lastAt.
	last   *model.Content
	lastAt catalog.Ref
}

// fields returns those of one sighting, or nil if its page has been removed or is damaged.
func (r *fieldsReader) fields(ctx context.Context, at catalog.Sighting) (_ map[string]any, err error) {
	if at.At != r.lastAt {
		if r.last, err = r.content(ctx, at.At); err != nil {
			return nil, err
		}
		r.lastAt = at.At
	}
	switch {
	case r.last == nil:
		return nil, nil
	case at.Later:
		return r.last.Records[at.Index].Fields, nil
	}
	return r.last.Records[at.Index].At(at.Page, r.last.URLFields).Fields, nil
}

// keep reads a later part of a joined record.
func (r *fieldsReader) keep(ctx context.Context, at catalog.Sighting) error {
	fields, err := r.fields(ctx, at)
	if err != nil {
		return err
	}
	data, err := store.Marshal(fields)
	r.others.Set(sightingKey(at), data)
	return err
}

// joined returns all of a record's fields, each from the first part that has it. It reports false, with no fields, if
// the first page has been removed or is damaged.
func (r *fieldsReader) joined(ctx context.Context, at catalog.Sighting) (_ map[string]any, stored bool, err error) {
	joined, err := r.fields(ctx, at)
	if err != nil || r.last == nil {
		return map[string]any{}, false, err
	}
	for _, other := range at.Others {
		var fields map[string]any
		decoder := json.NewDecoder(bytes.NewReader(r.others.Get(sightingKey(other))))
		decoder.UseNumber()
		if err := decoder.Decode(&fields); err != nil {
			return nil, false, err
		}
		for name, value := range fields {
			if joined[name] == nil {
				joined[name] = value
			}
		}
	}
	return joined, true, nil
}
