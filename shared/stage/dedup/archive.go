package dedup

import (
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

// archive builds a segment's permanent WARC object.
type archive struct {
	key string
	// info goes before the first record.
	info    warc.Info
	records [][]byte
	size    int64
}

// newArchive uses neither the clock nor the settings. Two invocations of a step must build the same bytes, since the
// rows of one may point into the object of the other.
func (j *job) newArchive() *archive {
	key := store.WARCKey(j.step.Segment)
	return &archive{key: key, info: warc.Info{ID: warc.ID(key), Source: j.plan.ID.Source}}
}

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
			first := warc.Original{ID: original.Record, URL: target, Date: original.FetchedAt}
			record, row.Stored = warc.EncodeRevisit(head, first), false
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

// archiveExtras makes the rows for robots.txt responses and for the data of rendered pages, which are no tries at
// URLs. It returns the other results with their parsed pages.
func (j *job) archiveExtras(archive *archive, results, pages []model.Page) (rows []model.Row, _, _ []model.Page) {
	isExtra := func(p model.Page) bool { return p.Robots || p.Loaded }
	for _, page := range results[:len(pages)] {
		if isExtra(page) {
			row := model.Row{RunID: j.step.Segment.Run, Link: page.Link, Result: page.Result}
			archive.add(&row, page, nil, "")
			rows = append(rows, row)
		}
	}
	return rows, slices.DeleteFunc(results, isExtra), slices.DeleteFunc(pages, isExtra)
}
