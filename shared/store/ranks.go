package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
)

const (
	rankSize = 8
	// ranksPerItem fill most of an item, in base64.
	ranksPerItem = 32 << 10
)

// rankItem is a part of a source's ranks.
type rankItem struct {
	model.Versioned
	Ranks []byte `json:"ranks"`
}

func ranksPart(source string) string { return "ranks/" + source }

// Ranks reads a source's saved ranks. While they are being replaced, it may give some old ones and some new.
func (s *Store) Ranks(ctx context.Context, source string) (ranks fresh.Ranks, err error) {
	items, err := scan[rankItem](ctx, s, Range{Table: Frontier, Part: ranksPart(source)})
	for _, item := range items {
		for data := item.Ranks; len(data) >= rankSize; data = data[rankSize:] {
			ranks = append(ranks, binary.BigEndian.Uint64(data))
		}
	}
	slices.Sort(ranks)
	return ranks, err
}

// PutRanks replaces a source's ranks. It empties the items that are left over, so that a user needs no right to delete.
func (s *Store) PutRanks(ctx context.Context, source string, ranks fresh.Ranks) error {
	old, err := scan[rankItem](ctx, s, Range{Table: Frontier, Part: ranksPart(source)})
	for i := 0; err == nil && (len(ranks) > 0 || i < len(old)); i++ {
		var item rankItem
		n := min(len(ranks), ranksPerItem)
		for _, entry := range ranks[:n] {
			item.Ranks = binary.BigEndian.AppendUint64(item.Ranks, entry)
		}
		var t Tx
		t.overwrite(Key{Frontier, ranksPart(source), fmt.Sprintf("%06d", i)}, item)
		ranks, err = ranks[n:], s.Commit(ctx, &t)
	}
	return err
}
