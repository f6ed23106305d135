package export

import (
	"io"

	"github.com/weftcrawl/weft/shared/query"
)

// Lines returns a sink that writes a stream's rows or records as JSONL, each line in one Write.
func Lines(out io.Writer, records bool) query.Sink {
	var encoder jsonEncoder
	if records {
		return query.Sink{Record: func(r query.Record) error { return encoder.line(out, r) }}
	}
	return query.Sink{Row: func(r query.Row) error { return encoder.line(out, r) }}
}
