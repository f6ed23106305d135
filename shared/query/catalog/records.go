package catalog

import (
	"iter"

	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
)

// records follows the items that content.each found, across the pages that show them.
type records struct {
	// sightings has every place where a page shows a record: by the record's ID, the best first.
	sightings lsm.Map[Sighting]
	current   lsm.Map[Record]
	// log has each record as it was before a change, by the change's stamp and the ID.
	log lsm.Map[Record]
}

func newRecords(db *lsm.DB) records {
	return records{
		lsm.Named[Sighting](db, "sightings"), lsm.Named[Record](db, "records"), lsm.Named[Record](db, "record-log"),
	}
}

// Sighting is one occurrence of a record on a page. It is zero if no page shows the record.
type Sighting struct {
	item
	// Page is the URL that exports the content at At, in which the record is number Index.
	Page     string `cbor:"p"`
	At       Ref    `cbor:"a"`
	Index    int    `cbor:"i"`
	OptedOut bool   `cbor:"x,omitzero"`
	Noindex  bool   `cbor:"n,omitzero"`
	// Duplicate is set if the page is one. Later is set if the content is that of a later page of its article.
	Duplicate bool `cbor:"d,omitzero"`
	Later     bool `cbor:"l,omitzero"`
	// Others is set on a joined record, to the further sightings that give it fields.
	Others []Sighting `cbor:"j,omitempty"`
}

// Record says which pages a record is joined from. Permitted considers only pages without opt-outs.
type Record struct {
	Any, Permitted Sighting
	// Instead takes the place of Any in an index, if a part of that is on a page that says noindex.
	Instead Sighting `cbor:",omitzero"`
	Changed Stamp
}

// Indexable considers only pages that do not say noindex.
func (r Record) Indexable() Sighting {
	if r.Any.Noindex {
		return r.Instead
	}
	return r.Any
}

// Record looks up a record by its ID.
func (c *Catalog) Record(id string) Record { return c.records.current.Get(id) }

// Records yields every record that a page has ever shown.
func (c *Catalog) Records() iter.Seq2[string, Record] { return c.records.current.All() }

// RecordLog yields, for each change from a stamp on, the ID and the record as it was before.
func (c *Catalog) RecordLog(from Stamp) iter.Seq2[string, Record] {
	return changes(c.records.log, from)
}

// Sightings yields the records of the page at a URL, kept or not. A duplicate has only those whose key is its address.
func (p Page) Sightings(url string) iter.Seq[Sighting] {
	return func(yield func(Sighting) bool) {
		for n, part := range p.Parts {
			for i, it := range part.Items {
				s := Sighting{
					item: it, Page: url, At: part.Ref, Index: i, OptedOut: len(p.OptOuts) > 0, Noindex: p.Noindex,
					Duplicate: p.Original != "", Later: n > 0,
				}
				if p.Head == "" && (!s.Duplicate || it.Own) && !yield(s) {
					return
				}
			}
		}
	}
}

// Place sorts sightings in the order in which they are stored.
func (s Sighting) Place() string { return s.At.Key() + number(s.Index) }

// key orders a record's sightings by the rules of pages, with the source's own last. Then the body of the latest run
// comes first, since a list that has shifted can show an item twice, and then the URL. The order of fetching has no part.
func (s Sighting) key(on Page) string {
	later := ""
	if s.Later {
		later = s.At.URL
	}
	return s.id() + number(on.Kind-1) + number(^on.Since) + terminated(s.Page) + terminated(later) + number(s.Index)
}

// recordsPass joins again each record of a changed page.
type recordsPass struct {
	*step
	ids lsm.Map[bool]
}

func newRecordsPass(s *step) recordsPass { return recordsPass{s, lsm.Scratch[bool](s.DB)} }

func (p recordsPass) note(url string, old, now Page) {
	for sighting := range old.Sightings(url) {
		p.records.sightings.Delete(sighting.key(old))
		p.ids.Set(sighting.id(), true)
	}
	for sighting := range now.Sightings(url) {
		p.records.sightings.Set(sighting.key(now), sighting)
		p.ids.Set(sighting.id(), true)
	}
}

func (p recordsPass) settle() {
	defer p.ids.Drop()
	p.Flush()
	for id := range p.ids.All() {
		old := p.records.current.Get(id)
		now := p.join(id)
		now.Changed = old.Changed
		if now.Any.Hash != old.Any.Hash || now.Permitted.Hash != old.Permitted.Hash ||
			now.Indexable().Hash != old.Indexable().Hash {
			now.Changed = p.state.Stamp
			p.records.log.Set(now.Changed.key()+id, old)
		}
		p.records.current.Set(id, now)
	}
}

func (p recordsPass) join(id string) Record {
	var all, permitted, indexable joiner
	for _, sighting := range p.records.sightings.Scan(id) {
		all.add(sighting)
		if !sighting.OptedOut {
			permitted.add(sighting)
		}
		if !sighting.Noindex {
			indexable.add(sighting)
		}
	}
	record := Record{Any: all.joined(), Permitted: permitted.joined()}
	if record.Any.Noindex {
		record.Instead = indexable.joined()
	}
	return record
}
