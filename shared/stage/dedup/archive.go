package dedup

import (
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

// archive is a segment's lasting WARC object, as it is put together.
type archive struct {
	key string
	// info goes before the first record.
	info    warc.Info
	records [][]byte
	size    int64
}

// newArchive takes nothing from the clock or the settings that a repeated step might find changed, as
// the rows of one copy must fit the object of another.
func (j *job) newArchive() *archive {
	key := store.WARCKey(j.step.Segment)
	return &archive{key: key, info: warc.Info{ID: warc.ID(key), Source: j.plan.ID.Source}}
}

// bytes returns the whole object, which is empty if no row has a record.
func (a *archive) bytes() []byte { return slices.Concat(a.records...) }

// add stores a row's records. A body that another record holds becomes a revisit.
func (a *archive) add(row *model.Row, fetched model.Page, original *model.Original, id string) {
	record := fetched.Record
	row.Stored = record != nil
	if record != nil && original != nil && original.Record != id {
		// A record that cannot be read back is kept whole.
		if head, err := warc.DecodeHead(record); err == nil {
			target := original.URL
			if fetched.Plain != nil {
				target = stage.RenderedPrefix + target
			}
			record, row.Stored = warc.EncodeRevisit(head, warc.Original{ID: original.Record, URL: target, Date: original.FetchedAt}), false
		}
	}
	if a.size == 0 && record != nil {
		a.info.Date = row.FetchedAt
		a.append(warc.EncodeInfo(a.info))
	}
	row.Request, row.Plain, row.WARC = a.append(fetched.Request), a.append(fetched.Plain), a.append(record)
}

func (a *archive) append(record []byte) model.Extent {
	if len(record) == 0 {
		return model.Extent{}
	}
	at := model.Extent{Object: a.key, Offset: a.size, Length: int64(len(record))}
	a.records, a.size = append(a.records, record), a.size+at.Length
	return at
}
