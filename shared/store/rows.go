package store

import (
	"bytes"
	"context"
	"encoding/json"

	"weft/shared/crawl"
)

// contentField begins the last field of a row. A quote inside a JSON string is escaped, so these
// bytes stand nowhere earlier in the line.
const contentField = `,"content":`

// PutRows stores a segment's rows.
func (s *Store) PutRows(ctx context.Context, g *crawl.Segment, rows []crawl.Row) error {
	var parts [][]byte
	field, end := []byte(contentField), []byte("}\n")
	for _, row := range rows {
		// The content is JSON already, and the encoder would check all of it again.
		content := row.Content
		row.Format, row.Content = crawl.Format, nil
		line, err := Marshal(row)
		if err != nil {
			return err
		}
		if parts = append(parts, line[:len(line)-1]); content != nil {
			parts = append(parts, field, content)
		}
		parts = append(parts, end)
	}
	return s.putLines(ctx, lastingKey(RowsPrefix, g.Run, g.ID), parts...)
}

// RowFiles lists a source's rows files, oldest run first.
func (s *Store) RowFiles(ctx context.Context, source string) ([]string, error) {
	var keys []string
	err := s.eachObject(ctx, RowsPrefix+source+"/", func(o Object) error {
		keys = append(keys, o.Key)
		return nil
	})
	return keys, err
}

// Rows reads a rows file. Each row's Content shares its memory with the whole file.
func (s *Store) Rows(ctx context.Context, key string) ([]crawl.Row, error) {
	var rows []crawl.Row
	err := s.eachLine(ctx, key, func(line []byte) error {
		var row crawl.Row
		if i := bytes.Index(line, []byte(contentField)); i >= 0 {
			row.Content = line[i+len(contentField) : len(line)-1]
			line[i] = '}'
			line = line[:i+1]
		}
		if err := json.Unmarshal(line, &row); err != nil {
			return err
		}
		rows = append(rows, row)
		return CheckFormat(row.Format)
	})
	return rows, err
}
