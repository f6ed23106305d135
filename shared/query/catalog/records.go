package catalog

import (
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/store"
)

// records follows the items that content.each found, across the pages that show them.
type records struct {
	// sightings has every place where an exported page shows a record: by the record's ID, the best first.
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

// item is a record within a body.
type item struct {
	Key string `cbor:"k,omitzero"`
	// Hash is that of its fields.
	Hash string `cbor:"h"`
}

func newItems(records []model.Record) (items []item) {
	for _, record := range records {
		data, _ := store.Marshal(record.Fields) // they were decoded from JSON
		items = append(items, item{record.Key, sum(string(data))})
	}
	return items
}

func sum(text string) string {
	hash := xxh3.HashString128(text).Bytes()
	return string(hash[:])
}

// id tells records apart by their keys or, if they have none, by their fields.
func (i item) id() string {
	if i.Key == "" {
		return i.Hash
	}
	return sum(i.Key)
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
}

// Record says which page a record is exported from. That is the one with the newest content, since a list that shifts
// between two requests can show an item twice. Permitted considers only pages without opt-outs.
type Record struct {
	Any, Permitted Sighting
	// Instead takes the place of Any in an index, if that is on a page that says noindex.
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

// Sightings yields the records of the page at a URL, if it is exported.
func (p Page) Sightings(url string) iter.Seq[Sighting] {
	return func(yield func(Sighting) bool) {
		for _, part := range p.Parts {
			for i, it := range part.Items {
				if !p.Exported() || !yield(Sighting{it, url, part.Ref, i, len(p.OptOuts) > 0, p.Noindex}) {
					return
				}
			}
		}
	}
}

// Place sorts sightings in the order in which they are stored.
func (s Sighting) Place() string { return s.At.Key() + number(s.Index) }

// key puts first the sighting on the page whose body came in the latest run.
func (s Sighting) key(on Page) string { return s.id() + number(^on.Since) + s.Place() + s.Page }

// recordsPass recomputes which page each record of a changed page is exported from.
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
		now := Record{Changed: old.Changed}
		for _, sighting := range p.records.sightings.Scan(id) {
			if now.Any.Page == "" {
				now.Any = sighting
			}
			if !sighting.Noindex && now.Indexable().Page == "" {
				now.Instead = sighting
			}
			if !sighting.OptedOut {
				now.Permitted = sighting
				break
			}
		}
		if now.Any.Hash != old.Any.Hash || now.Permitted.Hash != old.Permitted.Hash ||
			now.Indexable().Hash != old.Indexable().Hash {
			now.Changed = p.state.Stamp
			p.records.log.Set(now.Changed.key()+id, old)
		}
		p.records.current.Set(id, now)
	}
}
