package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/weftcrawl/weft/shared/model"
)

const segmentPrefix = "segments/"

func segmentKey(g *model.Segment) Key { return Key{Frontier, segmentPrefix + runPath(g.Run), g.ID} }

// Segment reads a segment, which exists while it is open.
func (s *Store) Segment(ctx context.Context, id model.RunID, segment string) (*model.Segment, error) {
	return loadOne(ctx, s, &model.Segment{Run: id, ID: segment}, segmentKey)
}

// Segments reads a run's open segments.
func (s *Store) Segments(ctx context.Context, id model.RunID) ([]*model.Segment, error) {
	return scan[model.Segment](ctx, s, Range{Table: Frontier, Part: segmentPrefix + runPath(id)})
}

// HasSegments reports whether the run has an open segment.
func (s *Store) HasSegments(ctx context.Context, id model.RunID) (bool, error) {
	items, err := s.tables.Scan(ctx, Range{Table: Frontier, Part: segmentPrefix + runPath(id), Limit: 1})
	return len(items) > 0, err
}

// DeleteSegments gives up a run's open segments. A step that is in progress then finds that it has been overtaken.
func (s *Store) DeleteSegments(ctx context.Context, id model.RunID) error {
	return s.deletePart(ctx, Frontier, segmentPrefix+runPath(id))
}

// PutSegment opens or updates a segment.
func (t *Tx) PutSegment(g *model.Segment) { t.putIndexed(segmentKey(g), g, g.Due) }

// PackIntent returns an intent as a segment holds it, which is nil if it has no claims.
func PackIntent(intent model.Intent) ([]byte, error) {
	if len(intent.Claims) == 0 {
		return nil, nil
	}
	text, err := Marshal(intent)
	return pack(text), err
}

// Intent unpacks a segment's intent.
func (s *Store) Intent(g *model.Segment) (intent model.Intent, err error) {
	text, err := s.unpack(g.Intent)
	if err == nil {
		err = json.Unmarshal(text, &intent)
	}
	return intent, err
}

// CloseSegment deletes a segment's record.
func (t *Tx) CloseSegment(g *model.Segment) { t.delete(segmentKey(g), g.Version) }

func troubleKey(m model.Message) Key {
	return Key{Frontier, "trouble/" + hash(fmt.Sprint(m.Stage, m.Host, m.Run, m.Segment, m.File, m.Source)), "-"}
}

// Trouble reads the last error from handling a message.
func (s *Store) Trouble(ctx context.Context, m model.Message) (*model.Trouble, error) {
	return loadOne(ctx, s, &model.Trouble{}, func(*model.Trouble) Key { return troubleKey(m) })
}

// PutTrouble records an error from handling a message, for longer than a queue keeps a dead letter.
func (t *Tx) PutTrouble(m model.Message, trouble model.Trouble) {
	t.overwrite(troubleKey(m), trouble).Expires = trouble.At.AddDate(0, 0, 30)
}
