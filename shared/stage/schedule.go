package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/store"
)

// SeedSchedule starts the recrawl that a source's schedule calls for. A run that is still going is
// not doubled. The run waits a random while first, so that sources with one schedule do not start together.
func (s *Stages) SeedSchedule(ctx context.Context, source string, settings config.Settings) error {
	spread := 5 * s.tuning.Resend
	if schedule, err := config.ParseSchedule(settings.Schedule); err == nil {
		spread = min(spread, schedule.Period(s.now())/10)
	}
	in := Seeds{
		Source: source, Settings: settings, Kind: model.Recrawl, Name: source + "/schedule", Edition: digest(settings.Seeds),
		scheduled: true, wait: time.Duration(s.jitter() * float64(spread)),
	}
	if list := settings.Seeds; len(list) > 0 {
		in.Read = func(yield func(string) error, bad func(seeds.Problem)) error {
			for i, text := range list {
				if url, err := seeds.Parse(text); err != nil {
					bad(seeds.Problem{File: "seeds", Line: i + 1, Text: text, Cause: err.Error()})
				} else if err := yield(url); err != nil {
					return err
				}
			}
			return nil
		}
	}
	_, err := s.Seed(ctx, in)
	if errors.Is(err, ErrPaused) || errors.Is(err, ErrNoSeeds) || errors.Is(err, ErrRunEnding) {
		s.log.Info("the schedule starts no run", "source", source, "cause", err)
		return nil
	}
	return err
}

// Health is how a source stands, for metrics.
type Health struct {
	Source string
	// Stale is the share of its pages that are past their fresh_until, and Oldest by how long the stalest is.
	Stale  float64
	Oldest time.Duration
	// Silent is set if it is overdue, in an outage or short of most of its rows, or its last run failed or yielded nothing.
	Silent bool
}

// Review returns the health of every source that is not paused, and notifies once of each that is overdue.
func (s *Stages) Review(ctx context.Context, settings func(source string) (config.Settings, error)) ([]Health, error) {
	sources, err := s.store.Sources(ctx)
	if err != nil {
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(source *model.Source) bool { return source.Paused || source.Runs == 0 })
	var ids []model.RunID
	for _, source := range sources {
		ids = append(ids, source.LastRun(), source.LastRun().Before())
	}
	runs, err := s.store.Runs(ctx, ids...)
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
		overdue := err == nil && last.Overdue(current.Schedule, s.now())
		h := Health{Source: source.Name, Silent: overdue || ended.Audit.Result == model.Failure || ended.Audit.Has(model.FlagEmpty, model.FlagOutage) || ended.Audit.Usual > 0}
		h.Stale, h.Oldest = ended.Staleness(s.now())
		if all = append(all, h); overdue {
			errs = append(errs, s.reportOverdue(ctx, source, last, current))
		}
	}
	return all, errors.Join(errs...)
}

func (s *Stages) reportOverdue(ctx context.Context, source *model.Source, last *model.Run, settings config.Settings) error {
	if source.Overdue == source.Runs || settings.Credentials.Notify == "" || !slices.Contains(settings.NotifyOn, config.NotifyOverdue) {
		return nil
	}
	text := fmt.Sprintf("weft: source %s is overdue. Its schedule is %s, and its last run started at %s.",
		source.Name, settings.Schedule, last.Started.UTC().Format(time.RFC3339))
	if err := s.notify(ctx, settings, &notice{Text: text, Events: []string{config.NotifyOverdue}, RunID: last.ID}); err != nil {
		s.log.Warn("the notification was not delivered", "source", source.Name, "error", err)
		return nil
	}
	var tx store.Tx
	source.Overdue = source.Runs
	tx.PutSource(source)
	return ignoreConflict(s.store.Commit(ctx, &tx))
}

// Upgrade marks the stored data with this weft's format, which tells a command that the stack's functions can read it.
func (s *Stages) Upgrade(ctx context.Context) error { return s.store.MarkFormat(ctx) }
