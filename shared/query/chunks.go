package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weftcrawl/weft/shared/chunk"
	"github.com/weftcrawl/weft/shared/extract/markdown"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
)

// Chunk is a part of a page, for a search index. Its JSON names are stable. It has no run and no position, since an
// edit elsewhere in the page would change those.
type Chunk struct {
	// ID is empty in a gone chunk that stands for all the chunks of its URL.
	ID       string   `json:"id,omitzero"`
	URL      string   `json:"url"`
	Source   string   `json:"source"`
	Change   string   `json:"change,omitzero"`
	Title    string   `json:"title"`
	Lang     string   `json:"lang,omitzero"`
	Headings []string `json:"headings"`
	Markdown string   `json:"markdown"`
}

// revision is a URL in an export of chunks.
type revision struct {
	picked
	// Earlier has each state in which an index may hold the page, the oldest first. It is nil for a page that was out
	// of the export.
	Earlier [][]catalog.Ref
	// Unknown is set if an index may hold a text that is not among those.
	Unknown bool
}

// Chunks passes on the selected pages as chunks of at most size characters. With sel.Since, a page's gone chunks come
// first, and then those that an index may lack.
func (r Reader) Chunks(ctx context.Context, sel Selection, size int, emit func(Chunk) error) error {
	return r.read(ctx, catalog.ToExport, func(g *reading) error {
		g.reportNoindex(sel)
		x := chunkExport{g, sel, size}
		return inStoredOrder(ctx, g, x.revisions(), func(rev revision) error {
			chunks, err := x.revise(ctx, rev)
			for i := 0; err == nil && i < len(chunks); i++ {
				err = emit(chunks[i])
			}
			return err
		})
	})
}

type chunkExport struct {
	*reading
	sel  Selection
	size int
}

// revisions lists the URLs of an export, by the place of their latest content.
func (x chunkExport) revisions() lsm.Map[revision] {
	log, known := x.logByURL()
	list := lsm.Scratch[revision](x.DB)
	for p := range x.pick(x.sel) {
		rev := revision{picked: p, Unknown: !known}
		var place catalog.Ref
		for _, before := range log.Scan(p.URL + "\x00") {
			var refs []catalog.Ref
			if x.sel.has(before) {
				refs = before.Refs()
				place, rev.Unknown = refs[0], rev.Unknown || before.Drifted
			}
			rev.Earlier = append(rev.Earlier, refs)
		}
		if p.Change != Gone {
			place, rev.Unknown = p.Page.Parts[0].Ref, rev.Unknown || p.Page.Drifted && rev.Earlier != nil
		}
		list.Set(place.Key()+p.URL, rev)
	}
	return list
}

// logByURL has the pages as they were before each change since the earlier export. It reports false if the log is lost.
func (x chunkExport) logByURL() (log lsm.Map[catalog.Page], known bool) {
	log = lsm.Scratch[catalog.Page](x.DB)
	if x.sel.Since == nil || *x.sel.Since == 0 {
		return log, true
	}
	from, known := x.Unseen(*x.sel.Since)
	n := 0
	for url, before := range x.Log(from) {
		log.Set(fmt.Sprintf("%s\x00%016x", url, n), before)
		n++
	}
	x.Flush()
	return log, known
}

// revise returns the rows that bring an index to a page's current chunks, from any of its earlier states.
func (x chunkExport) revise(ctx context.Context, rev revision) ([]Chunk, error) {
	var now []Chunk
	if rev.Change != Gone {
		chunks, stored, err := x.split(ctx, rev.URL, rev.Page.Refs())
		if !stored {
			return nil, err
		}
		now = chunks
	}
	if rev.Change == "" {
		return now, nil
	}
	d := newChunkDiff(now)
	for _, refs := range rev.Earlier {
		then, stored, err := x.split(ctx, rev.URL, refs)
		if err != nil {
			return nil, err
		}
		rev.Unknown = rev.Unknown || !stored
		d.add(then)
	}
	if rev.Unknown {
		return slices.Insert(newChunkDiff(now).rows(), 0, goneChunk(Chunk{URL: rev.URL, Source: x.source})), nil
	}
	return d.rows(), nil
}

// split returns the chunks of an article. It reports false if that is no longer stored.
func (x chunkExport) split(ctx context.Context, url string, parts []catalog.Ref) ([]Chunk, bool, error) {
	content, err := x.content(ctx, parts...)
	if content == nil {
		return nil, len(parts) == 0, err
	}
	title, text := chunk.Shorten(content.Title), content.Markdown
	if text == "" {
		text = markdown.Fenced(content.Text, "")
	}
	var chunks []Chunk
	for _, c := range chunk.Split(url, text, x.size) {
		chunks = append(chunks, Chunk{
			ID: c.ID, URL: url, Source: x.source, Title: title, Lang: content.Lang,
			Headings: c.Headings, Markdown: c.Markdown,
		})
	}
	return chunks, true, nil
}

func goneChunk(c Chunk) Chunk {
	return Chunk{ID: c.ID, URL: c.URL, Source: c.Source, Change: Gone, Headings: []string{}}
}

// chunkDiff compares a page's chunks with those of its earlier states.
type chunkDiff struct {
	now, gone []Chunk
	states    int
	byID      map[string]*chunkHistory
}

type chunkHistory struct {
	// change is what the chunk is to an index that has the oldest state, if that has its ID.
	change string
	// same counts the states that have the chunk as it is now.
	same int
}

func newChunkDiff(now []Chunk) *chunkDiff {
	d := &chunkDiff{now: now, byID: map[string]*chunkHistory{}}
	for _, c := range now {
		d.byID[c.ID] = &chunkHistory{}
	}
	return d
}

func (d *chunkDiff) add(state []Chunk) {
	for _, c := range state {
		h := d.byID[c.ID]
		if h == nil {
			d.gone, d.byID[c.ID] = append(d.gone, goneChunk(c)), &chunkHistory{}
			continue
		}
		if d.states == 0 {
			h.change = Changed
		}
		// The ID covers the other fields.
		if len(d.now) > 0 && c.Title == d.now[0].Title && c.Lang == d.now[0].Lang {
			h.same++
		}
	}
	d.states++
}

func (d *chunkDiff) rows() []Chunk {
	rows := d.gone
	for _, c := range d.now {
		if h := d.byID[c.ID]; d.states == 0 || h.same < d.states {
			c.Change = cmp.Or(h.change, New)
			rows = append(rows, c)
		}
	}
	return rows
}
