package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// Health is how a source stands, for metrics.
type Health struct {
	Source string
	// Stale is the share of its pages that are past their fresh_until, and Oldest by how long the stalest is.
	Stale  float64
	Oldest time.Duration
	// Silent is set if the source is overdue, is in an outage or has lost most of its rows, or if its last run failed
	// or yielded nothing.
	Silent bool
}

// Review returns the health of every source that is not paused, and notifies once of each that is overdue.
func (s *Stage) Review(ctx context.Context, settings func(source string) (config.Settings, error)) ([]Health, error) {
	sources, err := s.env.Store.Sources(ctx)
	if err != nil {
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(source *model.Source) bool { return source.Paused || source.Runs == 0 })
	var ids []model.RunID
	for _, source := range sources {
		ids = append(ids, source.LastRun(), source.LastRun().Before())
	}
	runs, err := s.env.Store.Runs(ctx, ids...)
	if err != nil {
		return nil, err
	}
	var all []Health
	var errs []error
	for i, source := range sources {
		last, ended := runs[2*i], runs[2*i]
		if last.Open() {
			ended = runs[2*i+1]
		}
		current, err := settings(source.Name)
		overdue := err == nil && last.Overdue(current.Schedule, s.env.Now())
		audit := ended.Audit
		failing := audit.Result == model.Failure || audit.Has(model.FlagEmpty, model.FlagOutage) || audit.Usual > 0
		h := Health{Source: source.Name, Silent: overdue || failing}
		h.Stale, h.Oldest = ended.Staleness(s.env.Now())
		all = append(all, h)
		if overdue {
			errs = append(errs, s.reportOverdue(ctx, source, last, current))
		}
	}
	return all, errors.Join(errs...)
}

func (s *Stage) reportOverdue(
	ctx context.Context, source *model.Source, last *model.Run, settings config.Settings,
) error {
	if source.Overdue == source.Runs || settings.Credentials.Notify == "" ||
		!slices.Contains(settings.NotifyOn, config.NotifyOverdue) {
		return nil
	}
	text := fmt.Sprintf("weft: source %s is overdue. Its schedule is %s, and its last run started at %s.",
		source.Name, settings.Schedule, last.Started.UTC().Format(time.RFC3339))
	n := &notice{Text: text, Events: []string{config.NotifyOverdue}, RunID: last.ID}
	// The write comes first, so that of two reviews only one posts.
	reported := source.Overdue
	if err := s.markOverdue(ctx, source, source.Runs); err != nil {
		return stage.IgnoreConflict(err)
	}
	if err := s.notifier.post(ctx, settings, n); err != nil {
		s.env.Log.Warn("the notification was not delivered", "source", source.Name, "error", err)
		return stage.IgnoreConflict(s.markOverdue(ctx, source, reported))
	}
	return nil
}

func (s *Stage) markOverdue(ctx context.Context, source *model.Source, run int) error {
	var tx store.Tx
	source.Overdue = run
	tx.PutSource(source)
	return s.env.Store.Commit(ctx, &tx)
}
