package query

import (
	"context"
	"iter"
	"time"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
)

// sighting returns the occurrence of a record that the export uses.
func (sel Selection) sighting(r catalog.Record) catalog.Sighting {
	switch {
	case sel.HonorOptOuts:
		return r.Permitted
	case sel.KeepNoindex:
		return r.Any
	}
	return r.Indexable()
}

// pickedRecord is a record in an export, with the run and the time of its pages.
type pickedRecord struct {
	At        catalog.Sighting
	Change    string
	Run       int
	FetchedAt time.Time
}

// Records passes on the records of the selected pages. Those with a key come once each, joined from their pages.
func (r Reader) Records(ctx context.Context, sel Selection, emit func(Record) error) error {
	sel.Unique = false
	return r.read(ctx, catalog.ToExport, func(g *reading) error {
		g.reportNoindex(sel)
		list, others := lsm.Scratch[pickedRecord](g.DB), lsm.Scratch[catalog.Sighting](g.DB)
		dates := budget.NewCache[string, pageDate](keptDates)
		for at, change := range g.pickRecords(sel) {
			list.Set(sightingKey(at), g.pickRecord(at, change, dates))
			for _, other := range at.Others {
				others.Set(sightingKey(other), other)
			}
		}
		reader := fieldsReader{reading: g, others: lsm.Scratch[[]byte](g.DB)}
		if err := inStoredOrder(ctx, g, others, func(at catalog.Sighting) error { return reader.keep(ctx, at) }); err != nil {
			return err
		}
		return inStoredOrder(ctx, g, list, func(p pickedRecord) error {
			fields, stored, err := reader.joined(ctx, p.At)
			if err != nil || (!stored && p.Change != Gone) {
				return err
			}
			return emit(Record{URL: p.At.Page, Source: g.source, Run: p.Run, FetchedAt: p.FetchedAt, Key: p.At.Key,
				Change: p.Change, Fields: fields})
		})
	})
}

// keptDates bounds the cache of dates, in bytes. Each takes about perDate besides its URL.
const keptDates, perDate = 32 << 20, 128

// pageDate is the run in which a page last changed, and the time of its fetch.
type pageDate struct {
	Run       int
	FetchedAt time.Time
}

// pickRecord dates a record by the latest of its pages. dates caches those, since a long list is slow to look up.
func (g *reading) pickRecord(at catalog.Sighting, change string, dates *budget.Cache[string, pageDate]) pickedRecord {
	p := pickedRecord{At: at, Change: change}
	for _, part := range append([]catalog.Sighting{at}, at.Others...) {
		date, kept := dates.Get(part.Page)
		if !kept {
			e := g.Entry(part.Page)
			date = pageDate{max(e.Page.Changed.Run, e.Page.Since, 1), model.ExportedTime(e.Result.FetchedAt)}
			dates.Put(part.Page, date, len(part.Page)+perDate)
		}
		p.Run, p.FetchedAt = max(p.Run, date.Run), model.Later(p.FetchedAt, date.FetchedAt)
	}
	return p
}

// pickRecords yields the records of an export, each with its change.
func (g *reading) pickRecords(sel Selection) iter.Seq2[catalog.Sighting, string] {
	if sel.Since != nil {
		return g.pickChangedRecords(sel)
	}
	return func(yield func(catalog.Sighting, string) bool) {
		for _, record := range g.Records() {
			if at := sel.sighting(record); at.Key != "" && !yield(at, "") {
				return
			}
		}
		for e := range g.Entries() {
			e.Page.Unkept = false // its records are exported all the same
			for at := range e.Page.Sightings(e.URL) {
				if at.Key == "" && sel.has(e.Page) && !yield(at, "") {
					return
				}
			}
		}
	}
}

func (g *reading) pickChangedRecords(sel Selection) iter.Seq2[catalog.Sighting, string] {
	from, known := g.Unseen(*sel.Since)
	if !known {
		// The log from its beginning has every record that the catalog knows.
		from, _ = g.Unseen(0)
	}
	// first says whether the earlier export had a record, and other holds its last state that differs from the current
	// one.
	first, other := lsm.Scratch[bool](g.DB), lsm.Scratch[*catalog.Sighting](g.DB)
	for id, before := range g.RecordLog(from) {
		was := sel.sighting(before)
		if before.Changed.Before(from) {
			first.Set(id, was.Page != "")
		}
		if was.Hash != sel.sighting(g.Record(id)).Hash {
			other.Set(id, &was)
		}
	}
	g.Flush()
	return func(yield func(catalog.Sighting, string) bool) {
		for id, had := range first.All() {
			now, was, more := sel.sighting(g.Record(id)), other.Get(id), true
			switch {
			case now.Page != "" && !had:
				more = yield(now, New)
			case now.Page != "" && was != nil:
				more = yield(now, Changed)
			case was != nil && *sel.Since > 0:
				more = yield(*was, Gone)
			}
			if !more {
				return
			}
		}
	}
}
