package control

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// repack edits the rows of a file, and frees the WARC records that they no longer refer to. The other records move to a
// new object, since an object and its rows cannot be changed atomically. With salvage, damaged records are left out
// too, and edit must drop them.
func (s source) repack(ctx context.Context, key string, salvage bool, edit func(*model.Row)) error {
	rows, err := s.store.Rows(ctx, key)
	if err != nil {
		return err
	}
	objects, dropped := map[string]bool{}, map[model.Extent]bool{}
	for i := range rows {
		for _, at := range extents(&rows[i]) {
			objects[at.Object], dropped[*at] = true, true
		}
		edit(&rows[i])
		for _, at := range extents(&rows[i]) {
			delete(dropped, *at)
		}
	}
	moved := map[model.Extent]model.Extent{}
	var old []string
	for object := range objects {
		places, err := s.copyKept(ctx, object, salvage, dropped)
		if err != nil {
			return err
		} else if len(places) > 0 {
			maps.Copy(moved, places)
			old = append(old, object)
		}
	}
	err = s.store.EditRows(ctx, key, func(row *model.Row) {
		edit(row)
		for _, at := range extents(row) {
			if to, ok := moved[*at]; ok {
				*at = to
			}
		}
	})
	if err != nil {
		return err
	}
	return s.store.DeleteObjects(ctx, old...)
}

// copyKept copies the records to keep out of a WARC object that loses some, and returns their new extents. It deletes
// an object that keeps none.
func (s source) copyKept(
	ctx context.Context, key string, salvage bool, dropped map[model.Extent]bool,
) (map[model.Extent]model.Extent, error) {
	records, err := s.store.WARCRecords(ctx, key)
	damaged := errors.Is(err, store.ErrDamaged)
	if err != nil && (!damaged || !salvage) {
		return nil, ignoreNotFound(err)
	}
	all := len(records)
	// A metadata record is a blank that a purge has left.
	records = slices.DeleteFunc(records, func(r store.WARCRecord) bool {
		return r.Type == "metadata" || within(r.Extent, dropped, damaged)
	})
	switch {
	case !slices.ContainsFunc(records, func(r store.WARCRecord) bool { return r.Type != "warcinfo" }):
		return nil, s.store.DeleteObjects(ctx, key)
	case len(records) == all && !damaged:
		return nil, nil
	}
	return s.store.CopyRecords(ctx, records)
}

// within reports whether a record is dropped. In a damaged object, a record may also turn up inside a dropped one whose
// body was itself a WARC file.
func within(at model.Extent, dropped map[model.Extent]bool, damaged bool) bool {
	if dropped[at] || !damaged {
		return dropped[at]
	}
	for outer := range dropped {
		if outer.Object == at.Object && outer.Offset <= at.Offset && at.Offset < outer.Offset+outer.Length {
			return true
		}
	}
	return false
}

// deleteCopies cleans up after an interrupted repack: it deletes a segment's WARC objects that its rows do not refer
// to.
func (s source) deleteCopies(ctx context.Context, named map[string]bool) error {
	segment := func(key string) string { return path.Dir(key) + "/" + store.SegmentOf(key) }
	segments := map[string]bool{}
	for key := range named {
		segments[segment(key)] = true
	}
	return s.eachObject(ctx, store.WARCPrefix, func(ctx context.Context, o store.Object) error {
		if named[o.Key] || !segments[segment(o.Key)] {
			return nil
		}
		return s.store.DeleteObjects(ctx, o.Key)
	})
}

// moment orders the rows of one URL. The run comes first, because a reparse's row keeps the time of the original fetch.
type moment struct {
	run   int
	nanos int64
}

func momentOf(row *model.Row) moment { return moment{row.Number, row.FetchedAt.UnixNano()} }

func (m moment) before(other moment) bool {
	return m.run < other.run || (m.run == other.run && m.nanos < other.nanos)
}
