package store

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/outage"
)

func lossesPart(id model.RunID) string { return "losses/" + runPath(id) }

// PutLossReport writes a segment's report on a host. The first write wins.
func (t *Tx) PutLossReport(g *model.Segment, host string, r *outage.Report) {
	t.put(Key{Frontier, lossesPart(g.Run), host + "/report/" + g.ID}, r, time.Time{})
}

// LossReport adds up a run's reports on a host.
func (s *Store) LossReport(ctx context.Context, id model.RunID, host string) (sum outage.Report, err error) {
	reports, err := scan[outage.Report](ctx, s, Range{Table: Frontier, Part: lossesPart(id), Prefix: host + "/report/"})
	for _, report := range reports {
		sum.Looked += report.Looked
		sum.Returned += report.Returned
		sum.Losses = append(sum.Losses, report.Losses...)
	}
	return sum, err
}

func verdictKey(g *model.Segment, host string) Key {
	return Key{Frontier, lossesPart(g.Run), host + "/verdict/" + g.ID}
}

// Verdict reads whether a segment has judged a host's lost pages to be an outage.
func (s *Store) Verdict(ctx context.Context, g *model.Segment, host string) (*outage.Verdict, error) {
	return loadOne(ctx, s, &outage.Verdict{}, func(*outage.Verdict) Key { return verdictKey(g, host) })
}

// PutVerdict writes a segment's verdict on a host.
func (t *Tx) PutVerdict(g *model.Segment, host string, v *outage.Verdict) {
	t.overwrite(verdictKey(g, host), v)
}

// Pages that are set aside outlive their segment, so they are staged outside their source's folder, where DeleteStrays
// does not look. The name cannot collide, because no source's name contains a plus.
const asideSuffix = "+aside"

// asideSegment returns a stand-in segment whose staged keys hold the pages that the real one has set aside.
func asideSegment(id model.RunID, round int, segment string) *model.Segment {
	folder := fmt.Sprintf("%s%s/%06d/%06d", id.Source, asideSuffix, id.Number, round)
	return &model.Segment{Run: model.RunID{Source: folder}, ID: segment}
}

// SetAside stages some of a segment's fetch results until the given round of the run's verdicts.
func (s *Store) SetAside(ctx context.Context, g *model.Segment, round int, pages []model.Page) error {
	return s.StagePages(ctx, asideSegment(g.Run, round, g.ID), Results, pages)
}

// AsideSegments lists, from after on, the segments that have set pages aside for a round. It returns at most limit IDs,
// whose objects total at most size bytes unless there is only one.
func (s *Store) AsideSegments(
	ctx context.Context, id model.RunID, round int, after string, limit int, size int64,
) (ids []string, err error) {
	key := stagedKey(asideSegment(id, round, after), Results)
	objects, err := s.bucket.List(ctx, path.Dir(key)+"/", key, limit)
	for _, o := range objects {
		size -= o.Size
		if size < 0 && len(ids) > 0 {
			break
		}
		ids = append(ids, strings.TrimSuffix(path.Base(o.Key), "."+string(Results)))
	}
	return ids, err
}

// Aside reads what SetAside stored, or returns ErrNotFound.
func (s *Store) Aside(ctx context.Context, id model.RunID, round int, segment string) ([]model.Page, error) {
	return s.StagedPages(ctx, asideSegment(id, round, segment), Results)
}

// DeleteAside deletes what SetAside stored for each of the segments.
func (s *Store) DeleteAside(ctx context.Context, id model.RunID, round int, segments []string) error {
	keys := model.Map(segments, func(segment string) string { return stagedKey(asideSegment(id, round, segment), Results) })
	return s.DeleteObjects(ctx, keys...)
}
