package store

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/weftcrawl/weft/shared/model"
)

// Staged names an object that one stage leaves for the next.
type Staged string

// The objects that a segment of pages stages.
const (
	Results Staged = "answers"
	Parsed  Staged = "parsed"
)

// StoredPart returns the child segment for part n of a parent's stored pages. The parent stages its Results.
func StoredPart(parent *model.Segment, n int) *model.Segment {
	return &model.Segment{Run: parent.Run, ID: parent.ID + "-" + strconv.Itoa(n), Kind: model.Pages}
}

// SeedsPart names a part of a seeds file.
func SeedsPart(n int) Staged { return Staged("seeds-" + strconv.Itoa(n)) }

func stagedKey(g *model.Segment, name Staged) string {
	return StagedPrefix + g.Run.Source + "/" + g.ID + "." + string(name)
}

// bulk returns the large fields of pages, each page's Record first. They are stored raw after the gob, which would copy
// them several times.
func bulk(pages []model.Page) (fields []*[]byte) {
	for i := range pages {
		fields = append(fields, &pages[i].Record, &pages[i].Plain, &pages[i].Content)
	}
	return fields
}

// StagePages stores pages for a segment. The first write wins.
func (s *Store) StagePages(ctx context.Context, g *model.Segment, name Staged, pages []model.Page) error {
	return stagePages(ctx, s.bucket.Put, stagedKey(g, name), pages)
}

// writer is Bucket.Put or Bucket.Replace.
type writer func(ctx context.Context, key string, data []byte) error

func stagePages(ctx context.Context, write writer, key string, pages []model.Page) error {
	pages, parts := withoutBulk(pages)
	return stage(ctx, write, key, pages, parts)
}

func withoutBulk(pages []model.Page) (rest []model.Page, parts [][]byte) {
	rest = slices.Clone(pages)
	for _, field := range bulk(rest) {
		parts, *field = append(parts, *field), nil
	}
	return rest, parts
}

// StageSpilled stores the same Results as StagePages, without a copy of them in memory. records has the records that
// are not in their pages, by the pages' indexes.
func (s *Store) StageSpilled(
	ctx context.Context, g *model.Segment, pages []model.Page, records map[int]*io.SectionReader,
) error {
	inMemory := func(data []byte) *io.SectionReader {
		return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	pages, parts := withoutBulk(pages)
	readers := model.Map(parts, inMemory)
	for i, record := range records {
		readers[i*len(parts)/len(pages)] = record
	}
	head, err := stagedHead(pages, model.Map(readers, func(r *io.SectionReader) int { return int(r.Size()) }))
	if err != nil {
		return err
	}
	return Upload(ctx, s.bucket, stagedKey(g, Results), append(sections{inMemory(head)}, readers...).joined())
}

// StagedPages reads what StagePages stored, or returns ErrNotFound.
func (s *Store) StagedPages(ctx context.Context, g *model.Segment, name Staged) ([]model.Page, error) {
	return s.readPages(ctx, stagedKey(g, name))
}

func (s *Store) readPages(ctx context.Context, key string) (pages []model.Page, err error) {
	parts, err := s.readStaged(ctx, key, &pages)
	if err != nil {
		return nil, err
	}
	if len(pages) > 0 && pages[0].Result.Outcome == "" {
		if err := s.readFormat1Fields(ctx, key, pages); err != nil {
			return nil, err
		}
	}
	fields := bulk(pages)
	if len(parts) != len(fields) {
		return nil, damaged(key, io.ErrUnexpectedEOF)
	}
	for i, field := range fields {
		*field = parts[i]
	}
	return pages, nil
}

// readFormat1Fields fills in the fields that format 1 staged under other names. A gob holds the names
// of Go's fields, so renaming a field of model.Page changes the stored format.
func (s *Store) readFormat1Fields(ctx context.Context, key string, pages []model.Page) error {
	var old []struct {
		Link   model.Link
		Answer model.Result
		Print  []byte
		Yield  struct{ Gist string }
	}
	_, err := s.readStaged(ctx, key, &old)
	for i := range min(len(old), len(pages)) {
		pages[i].Result, pages[i].Fingerprint, pages[i].Yield.ContentHash = old[i].Answer, old[i].Print, old[i].Yield.Gist
	}
	return err
}

// StageSeeds stores a part of a seeds file. The first write wins.
func (s *Store) StageSeeds(ctx context.Context, g *model.Segment, part int, list []string) error {
	return stage(ctx, s.bucket.Put, stagedKey(g, SeedsPart(part)), list, nil)
}

// StagedSeeds reads what StageSeeds stored, or returns ErrNotFound.
func (s *Store) StagedSeeds(ctx context.Context, g *model.Segment, part int) (list []string, err error) {
	_, err = s.readStaged(ctx, stagedKey(g, SeedsPart(part)), &list)
	return list, err
}

// stage writes the gobs of a value and of the parts' sizes, and then the parts.
func stage(ctx context.Context, write writer, key string, v any, parts [][]byte) error {
	head, err := stagedHead(v, model.Map(parts, func(part []byte) int { return len(part) }))
	if err != nil {
		return err
	}
	return write(ctx, key, bytes.Join(slices.Insert(parts, 0, head), nil))
}

func stagedHead(v any, sizes []int) ([]byte, error) {
	var head bytes.Buffer
	encoder := gob.NewEncoder(&head)
	err := errors.Join(encoder.Encode(v), encoder.Encode(sizes))
	return head.Bytes(), err
}

// readStaged is the inverse of stage. An empty part is nil.
func (s *Store) readStaged(ctx context.Context, key string, into any) ([][]byte, error) {
	data, err := s.read(ctx, key)
	if err != nil {
		return nil, err
	}
	var sizes []int
	rest := bytes.NewBuffer(data)
	decoder := gob.NewDecoder(rest)
	if err := errors.Join(decoder.Decode(into), decoder.Decode(&sizes)); err != nil {
		return nil, damaged(key, err)
	}
	parts := make([][]byte, len(sizes))
	for i, size := range sizes {
		if size < 0 || size > rest.Len() {
			return nil, damaged(key, io.ErrUnexpectedEOF)
		} else if size > 0 {
			parts[i] = slices.Clip(rest.Next(size))
		}
	}
	return parts, nil
}

// Unstage deletes staged objects that their segment no longer needs.
func (s *Store) Unstage(ctx context.Context, g *model.Segment, names ...Staged) error {
	keys := model.Map(names, func(name Staged) string { return stagedKey(g, name) })
	return s.bucket.Delete(ctx, keys)
}

// DeleteStrays deletes the staged objects that crashes have left without an open segment. No stage may be working on
// the source. On AWS a lifecycle rule does this job.
func (s *Store) DeleteStrays(ctx context.Context, id model.RunID) error {
	prefix := StagedPrefix + id.Source + "/"
	return s.eachObject(ctx, prefix, "", func(o Object) error {
		segment, _, _ := strings.Cut(strings.TrimPrefix(o.Key, prefix), ".")
		parent, _, _ := strings.Cut(segment, "-")
		for _, owner := range []string{segment, parent} {
			if g, err := s.Segment(ctx, id, owner); err != nil || g.Exists() {
				return err
			}
		}
		return s.bucket.Delete(ctx, []string{o.Key})
	})
}
