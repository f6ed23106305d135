package seed

import (
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
)

// OpenScheduled starts the recrawl that a source's schedule calls for, unless a run is still open. The run waits a
// random while first, so that sources with the same schedule do not start together.
func (s *Stage) OpenScheduled(ctx context.Context, source string, settings config.Settings) error {
	spread := 5 * s.env.Tuning.Resend
	if schedule, err := config.ParseSchedule(settings.Schedule); err == nil {
		spread = min(spread, schedule.Period(s.env.Now())/10)
	}
	in := Request{
		Source: source, Settings: settings, Kind: model.Recrawl, Name: source + "/schedule",
		Edition: stage.Hash(settings.Seeds), scheduled: true, wait: time.Duration(s.env.Jitter() * float64(spread)),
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
	_, err := s.Open(ctx, in)
	if errors.Is(err, ErrPaused) || errors.Is(err, ErrNoSeeds) || errors.Is(err, ErrRunEnding) {
		s.env.Log.Info("the schedule starts no run", "source", source, "cause", err)
		return nil
	}
	return err
}

// OpenRecheck starts the run that looks again at an ended run's 410s, unless another run has followed it.
func (s *Stage) OpenRecheck(ctx context.Context, run *model.Run) error {
	_, err := s.Open(ctx, Request{
		Source: run.ID.Source, Settings: run.Settings, Typed: run.Typed, Kind: model.Recheck, follows: run.ID.Number,
	})
	if errors.Is(err, ErrPaused) {
		return nil
	}
	return err
}
