package stage

import (
	"slices"

	"weft/shared/crawl"
	"weft/shared/store"
	"weft/shared/warc"
)

// archive is a segment's lasting WARC object, as it is put together.
type archive struct {
	key     string
	records [][]byte
	size    int64
}

func (j *job) newArchive() *archive { return &archive{key: store.WARCKey(j.segment)} }

// bytes returns the whole object, which is empty if no row has a record.
func (a *archive) bytes() []byte { return slices.Concat(a.records...) }

// add stores a row's records. A body that another record holds becomes a revisit.
func (a *archive) add(row *crawl.Row, fetched crawl.Page, original *crawl.Original, id string) {
	record := fetched.Record
	row.Stored = record != nil
	if record != nil && original != nil && original.Record != id {
		// A record that cannot be read back is kept whole.
		if head, err := warc.DecodeHead(record); err == nil {
			target := original.URL
			if fetched.Plain != nil {
				target = renderedPrefix + target
			}
			record, row.Stored = warc.EncodeRevisit(head, warc.Original{ID: original.Record, URL: target, Date: original.FetchedAt}), false
		}
	}
	row.Plain, row.WARC = a.append(fetched.Plain), a.append(record)
}

func (a *archive) append(record []byte) crawl.Extent {
	if len(record) == 0 {
		return crawl.Extent{}
	}
	at := crawl.Extent{Object: a.key, Offset: a.size, Length: int64(len(record))}
	a.records, a.size = append(a.records, record), a.size+at.Length
	return at
}
