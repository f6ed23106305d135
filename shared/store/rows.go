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
	"strings"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// contentField begins the last field of a row. It cannot occur earlier in the line, because quotes inside JSON strings
// are escaped.
const contentField = `,"content":`

// PutRows stores a segment's rows.
func (s *Store) PutRows(ctx context.Context, g *model.Segment, rows []model.Row) error {
	var parts [][]byte
	field, end := []byte(contentField), []byte("}\n")
	for _, row := range rows {
		// The content is already JSON, and the encoder would validate all of it again.
		content := row.Content
		row.Format, row.Content = model.Format, nil
		line, err := Marshal(row)
		if err != nil {
			return err
		}
		parts = append(parts, line[:len(line)-1])
		if content != nil {
			parts = append(parts, field, content)
		}
		parts = append(parts, end)
	}
	return s.putLines(ctx, runObjectKey(RowsPrefix, g.Run, g.ID), parts...)
}

// removalsName begins the names of files with tombstones. It sorts after every segment's ID, which is in hex.
const removalsName = "removed-"

// PutRemovals appends a tombstone for each of the URLs to the rows of the source's last run.
func (s *Store) PutRemovals(ctx context.Context, name string, list []string, reason string) error {
	var written model.RunID
	for {
		// Readers skip a run's files once the next run has ended, so repeat if a new run has started meanwhile.
		source, err := s.Source(ctx, name)
		if err != nil || source.LastRun() == written {
			return err
		}
		written = source.LastRun()
		for some := range slices.Chunk(list, 5000) {
			result := model.Result{
				Outcome: model.Skipped, Rule: model.RuleRemoved, Reason: reason, FetchedAt: time.Now().UTC(),
			}
			rows := make([]model.Row, len(some))
			for i, url := range some {
				rows[i] = model.Row{RunID: written, Link: model.Link{URL: url}, Result: result}
			}
			id := fmt.Sprintf("%s%x-%s", removalsName, result.FetchedAt.UnixMilli(), rand.Text())
			if err := s.PutRows(ctx, &model.Segment{Run: written, ID: id}, rows); err != nil {
				return err
			}
		}
	}
}

// RowFiles lists a source's rows files, oldest run first.
func (s *Store) RowFiles(ctx context.Context, source string) ([]string, error) {
	var keys []string
	err := s.EachRowFile(ctx, model.RunID{Source: source}, func(o Object, _ int) error {
		keys = append(keys, o.Key)
		return nil
	})
	return keys, err
}

// EachRowFile passes on the tombstone files of the given run and all rows files of later runs, each with its run's
// number.
func (s *Store) EachRowFile(ctx context.Context, since model.RunID, each func(file Object, run int) error) error {
	after := runObjectKey(RowsPrefix, since, removalsName)
	return s.eachObject(ctx, RowsPrefix+since.Source+"/", after, func(o Object) error {
		run, _ := strconv.Atoi(path.Base(path.Dir(o.Key))) // weft names every folder
		return each(o, run)
	})
}

// HoldsRemovals reports whether a rows file holds tombstones.
func HoldsRemovals(key string) bool { return strings.HasPrefix(path.Base(key), removalsName) }

// Rows reads a rows file. Each row's Content shares its memory with the whole file.
func (s *Store) Rows(ctx context.Context, key string) ([]model.Row, error) {
	data, err := s.read(ctx, key)
	return s.decodeRows(key, data, err)
}

// filesAhead is how many rows files are prefetched, to hide the latency of the bucket.
const filesAhead = 8

// EachRows passes on what Rows would return for each of the files, in order. It decompresses only
// one file ahead, since a small file can hold large pages.
func (s *Store) EachRows(
	ctx context.Context, keys []string, each func(key string, rows []model.Row, err error) error,
) error {
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type file struct {
		decode chan struct{}
		done   chan error
		rows   []model.Row
	}
	var ahead []*file
	for i, key := range keys {
		for _, key := range keys[i+len(ahead) : min(i+filesAhead, len(keys))] {
			f := &file{decode: make(chan struct{}, 2), done: make(chan error, 1)}
			ahead = append(ahead, f)
			readers.Go(func() {
				data, err := s.read(ctx, key)
				select {
				case <-f.decode:
					f.rows, err = s.decodeRows(key, data, err)
					f.done <- err
				case <-ctx.Done():
					f.done <- ctx.Err()
				}
			})
		}
		for _, f := range ahead[:min(2, len(ahead))] {
			f.decode <- struct{}{}
		}
		err := <-ahead[0].done
		if err := each(key, ahead[0].rows, err); err != nil {
			return err
		}
		ahead = slices.Delete(ahead, 0, 1)
	}
	return nil
}

// decodeRows decodes the results of read.
func (s *Store) decodeRows(key string, data []byte, err error) ([]model.Row, error) {
	var rows []model.Row
	err = s.eachLine(key, data, err, func(line []byte) error {
		var row model.Row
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
