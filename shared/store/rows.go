package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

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

// removalsName begins the names of files with tombstones. It sorts after every segment's ID, which is in hex.
const removalsName = "removed-"

// PutRemovals appends a tombstone for each of the URLs to the rows of the source's last run.
func (s *Store) PutRemovals(ctx context.Context, name string, list []string, reason string) error {
	var written crawl.RunID
	for {
		// Readers do not look back at a run once the next has ended, so a new run needs the tombstones too.
		source, err := s.Source(ctx, name)
		if err != nil || source.LastRun() == written {
			return err
		}
		written = source.LastRun()
		for some := range slices.Chunk(list, 5000) {
			answer := crawl.Answer{Outcome: crawl.Skipped, Rule: crawl.RuleRemoved, Reason: reason, FetchedAt: time.Now().UTC()}
			rows := make([]crawl.Row, len(some))
			for i, url := range some {
				rows[i] = crawl.Row{RunID: written, Link: crawl.Link{URL: url}, Answer: answer}
			}
			id := fmt.Sprintf("%s%x-%s", removalsName, answer.FetchedAt.UnixMilli(), rand.Text())
			if err := s.PutRows(ctx, &crawl.Segment{Run: written, ID: id}, rows); err != nil {
				return err
			}
		}
	}
}

// RowFiles lists a source's rows files, oldest run first.
func (s *Store) RowFiles(ctx context.Context, source string) ([]string, error) {
	var keys []string
	err := s.EachRowFile(ctx, crawl.RunID{Source: source}, func(o Object, _ int) error {
		keys = append(keys, o.Key)
		return nil
	})
	return keys, err
}

// EachRowFile passes on the rows files that follow those of a run's segments, each with its run:
// that run's tombstones, and all files of later runs.
func (s *Store) EachRowFile(ctx context.Context, since crawl.RunID, each func(file Object, run int) error) error {
	prefix := RowsPrefix + since.Source + "/"
	for after := lastingKey(RowsPrefix, since, removalsName); ; {
		objects, err := s.bucket.List(ctx, prefix, after, listPage)
		if err != nil {
			return err
		}
		for _, o := range objects {
			run, _ := strconv.Atoi(path.Base(path.Dir(o.Key))) // weft names every folder
			if err := each(o, run); err != nil {
				return err
			}
			after = o.Key
		}
		if len(objects) < listPage {
			return nil
		}
	}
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
