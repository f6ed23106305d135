package export

import (
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

// kind is the type of a column's values.
type kind uint8

const (
	textKind   kind = iota // string
	numberKind             // int
	flagKind               // bool
	timeKind               // time.Time
	listKind               // []string
	objectKind             // map[string]any
)

// cell is a column with one row's value, which is nil if the row has none.
type cell struct {
	name  string
	kind  kind
	value any
}

// rowCells names a row's values as its JSON does. Users rely on the order: add at the end.
func rowCells(r query.Row) []cell {
	var c model.Content
	if r.Content != nil {
		c = *r.Content
	}
	return []cell{
		textCell("url", r.URL),
		textCell("source", r.Source),
		{"run", numberKind, r.Run},
		{"depth", numberKind, r.Depth},
		textCell("via", r.Via),
		textCell("outcome", string(r.Outcome)),
		textCell("reason", r.Reason),
		optional("status", numberKind, r.Status, r.Status != 0),
		textCell("content_type", r.ContentType),
		timeCell("fetched_at", r.FetchedAt),
		textCell("digest", r.Digest),
		textCell("duplicate_of", r.DuplicateOf),
		textCell("redirect_to", r.RedirectTo),
		textCell("near_duplicate_of", r.NearDuplicateOf),
		{"partial", flagKind, r.Partial},
		optional("opt_outs", listKind, r.OptOuts, len(r.OptOuts) > 0),
		textCell("change", r.Change),
		textCell("title", c.Title),
		textCell("lang", c.Lang),
		textCell("canonical", c.Canonical),
		textCell("published", c.Published),
		textCell("modified", c.Modified),
		textCell("text", c.Text),
		textCell("markdown", c.Markdown),
		optional("fields", objectKind, c.Fields, len(c.Fields) > 0),
		textCell("author", c.Author),
		textCell("description", c.Description),
		textCell("page_type", c.PageType),
	}
}

func recordCells(r query.Record) []cell {
	return []cell{
		textCell("url", r.URL),
		textCell("source", r.Source),
		{"run", numberKind, r.Run},
		timeCell("fetched_at", r.FetchedAt),
		textCell("key", r.Key),
		textCell("change", r.Change),
		optional("fields", objectKind, r.Fields, len(r.Fields) > 0),
	}
}

func chunkCells(c query.Chunk) []cell {
	return []cell{
		textCell("id", c.ID),
		textCell("url", c.URL),
		textCell("source", c.Source),
		textCell("change", c.Change),
		textCell("title", c.Title),
		textCell("lang", c.Lang),
		optional("headings", listKind, c.Headings, len(c.Headings) > 0),
		textCell("markdown", c.Markdown),
	}
}

func textCell(name, text string) cell { return optional(name, textKind, text, text != "") }

func timeCell(name string, t time.Time) cell { return optional(name, timeKind, t, !t.IsZero()) }

func optional(name string, k kind, value any, present bool) cell {
	if !present {
		value = nil
	}
	return cell{name, k, value}
}

// header returns the cells of an empty row, record or chunk, for their columns.
func (s Source) header() []cell {
	switch s.unit() {
	case Records:
		return recordCells(query.Record{})
	case Chunks:
		return chunkCells(query.Chunk{})
	}
	return rowCells(query.Row{})
}

// eachLine passes on each row, record or chunk as a line of a table.
func (s Source) eachLine(emit func([]cell) error) error {
	switch s.unit() {
	case Records:
		return s.Records(func(r query.Record) error { return emit(recordCells(r)) })
	case Chunks:
		return s.Chunks(func(c query.Chunk) error { return emit(chunkCells(c)) })
	}
	return s.Rows(func(r query.Row) error { return emit(rowCells(r)) })
}
