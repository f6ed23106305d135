package stage

import (
	"slices"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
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
	key := store.WARCKey(j.segment)
	return &archive{key: key, info: warc.Info{ID: warc.ID(key), Source: j.plan.id.Source}}
}

// capture returns an answer to a URL as the page's record holds it.
func (p *plan) capture(page model.Page, url string, r *httpclient.Response) warc.Response {
	return warc.Response{
		ID: recordID(p.id, page), URL: url, Date: page.Result.FetchedAt, IP: r.IP, Status: r.Status,
		Header: r.Header, Body: r.Body, Digest: warc.Digest(r.Body), Truncated: r.Truncated,
	}
}

// requestRecord returns nil unless the crawl is for an archive.
func (p *plan) requestRecord(result warc.Response, r *httpclient.Response) []byte {
	if !p.Assets {
		return nil
	}
	return warc.EncodeRequest(result, r.Sent)
}

// robotsPage keeps an answer from the way to an origin's robots.txt. Its row says nothing definite, so it
// replaces no answer to a link to that file.
func (p *plan) robotsPage(o *origin, r reply) model.Page {
	result := model.Result{FetchedAt: r.start.UTC(), Unasked: true}
	page := model.Page{
		Link: model.Link{URL: frontier.RobotsURL(o.Origin), Asset: true}, Robots: true,
		Result: skipped(result, model.RuleAsset, "kept to show the rules that the crawl obeyed"),
	}
	kept := p.capture(page, o.URL(), r.response)
	page.Record, page.Request = warc.Encode(kept), p.requestRecord(kept, r.response)
	return page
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
				target = renderedPrefix + target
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
