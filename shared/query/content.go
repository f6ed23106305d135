package query

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	// keptBytes bounds the cache of rows files. The last file read is kept whatever its size.
	keptBytes = 32 << 20
	// batchSize is how many entries of a list are held while their files are read.
	batchSize = 4096
)

// keep caches the result of reading a rows file. A missing or damaged file counts as empty.
func (g *reading) keep(key string, rows []model.Row, err error) error {
	if errors.Is(err, store.ErrDamaged) {
		rows = nil
	}
	if err := g.Tolerate(err); err != nil {
		return err
	}
	g.files.Put(key, rows, sizeOf(rows))
	return nil
}

// sizeOf estimates the memory that a file's rows hold.
func sizeOf(rows []model.Row) int {
	const perRow = 1 << 10
	size := perRow
	for _, row := range rows {
		size += perRow + len(row.Content)
	}
	return size
}

// findRow returns the row that holds the content at a Ref, or nil if that has been removed or is damaged.
func (g *reading) findRow(ctx context.Context, at catalog.Ref) (*model.Row, error) {
	rows, kept := g.files.Get(at.File)
	if !kept {
		read, err := g.store.Rows(ctx, at.File)
		if err := g.keep(at.File, read, err); err != nil {
			return nil, err
		}
		rows, _ = g.files.Get(at.File)
	}
	for line := min(at.Line, len(rows)-1); line >= 0; line-- {
		if rows[line].URL == at.URL && rows[line].Content != nil {
			return &rows[line], nil
		}
	}
	return nil, nil
}

// findRows returns the rows of an article's parts, or nil if one of them has been removed or is damaged.
func (g *reading) findRows(ctx context.Context, parts []catalog.Ref) (rows []model.Row, err error) {
	for _, at := range parts {
		row, err := g.findRow(ctx, at)
		if row == nil {
			return nil, err
		}
		rows = append(rows, *row)
	}
	return rows, nil
}

// content returns the content of an article, or nil if a part has been removed or is damaged.
func (g *reading) content(ctx context.Context, parts ...catalog.Ref) (*model.Content, error) {
	rows, err := g.findRows(ctx, parts)
	if err != nil {
		return nil, err
	}
	return join(rows)
}

// join returns the content of an article from the rows of its parts, or nil if there are none.
func join(rows []model.Row) (whole *model.Content, err error) {
	var texts, markdowns []string
	for _, row := range rows {
		part, err := row.DecodeContent()
		if err != nil {
			return nil, err
		}
		texts, markdowns = append(texts, part.Text), append(markdowns, part.Markdown)
		if whole == nil {
			whole = part
		} else {
			whole.Records = append(whole.Records, part.Records...)
		}
	}
	if len(rows) > 1 {
		whole.Text, whole.Markdown = strings.Join(texts, "\n\n"), strings.Join(markdowns, "\n\n")
	}
	return whole, nil
}

// inStoredOrder passes on a list whose keys begin with the key of a Ref, and prefetches the files of those rows.
func inStoredOrder[V any](ctx context.Context, g *reading, list lsm.Map[V], each func(V) error) error {
	var keys []string
	batch, held := map[string][]V{}, 0
	drain := func() error {
		defer func() { keys, batch, held = nil, map[string][]V{}, 0 }()
		return g.store.EachRows(ctx, keys, func(key string, rows []model.Row, err error) error {
			err = g.keep(key, rows, err)
			for _, v := range batch[key] {
				if err = cmp.Or(err, g.Err()); err == nil {
					err = each(v)
				}
			}
			return err
		})
	}
	g.Flush()
	for key, v := range list.All() {
		name, _, _ := strings.Cut(key, "\x00")
		if batch[name] == nil {
			if held >= batchSize {
				if err := drain(); err != nil {
					return err
				}
			}
			keys = append(keys, name)
		}
		batch[name], held = append(batch[name], v), held+1
	}
	return drain()
}
