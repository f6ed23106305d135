package local

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/config"
)

const reviewEvery = 15 * time.Minute

// timetable does on a laptop what EventBridge's rules do on AWS.
type timetable struct {
	*Server
	settings map[string]config.Settings
	due      map[string]time.Time
	reviewed time.Time
}

func newTimetable(ctx context.Context, s *Server, sources map[string]config.Settings) (*timetable, error) {
	t := &timetable{Server: s, settings: map[string]config.Settings{}, due: map[string]time.Time{}}
	for name, settings := range sources {
		settings.Credentials = s.vault.deposit(name, settings.Credentials)
		t.settings[name] = settings
		if err := t.plan(ctx, name); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// plan finds a source's first firing. A laptop is often off, so one that was missed comes at once.
func (t *timetable) plan(ctx context.Context, name string) error {
	if t.settings[name].Schedule == "" {
		return nil
	}
	schedule, err := config.ParseSchedule(t.settings[name].Schedule)
	if err != nil {
		return err
	}
	last, err := t.store.LastRun(ctx, name)
	t.due[name] = time.Now()
	if last.Exists() {
		t.due[name] = schedule.Next(last.Started)
	}
	return err
}

func (t *timetable) tick(ctx context.Context) error {
	now := time.Now()
	for name, due := range t.due {
		// Round strips the monotonic clock, which stands still while a laptop sleeps.
		if due.IsZero() || due.Round(0).After(now) {
			continue
		}
		schedule, err := config.ParseSchedule(t.settings[name].Schedule)
		if err != nil {
			return err
		}
		if err := t.fire(ctx, name); err != nil {
			return err
		}
		t.due[name] = schedule.Next(now)
	}
	if len(t.settings) == 0 || now.Sub(t.reviewed) < reviewEvery {
		return nil
	}
	t.reviewed = now
	_, err := t.stages.Sweep.Review(ctx, func(name string) (config.Settings, error) { return t.settings[name], nil })
	return err
}

// fire starts a source's scheduled run, or goes on with one that has failed or that its caller has interrupted.
func (t *timetable) fire(ctx context.Context, name string) error {
	source, err := t.store.Source(ctx, name)
	if err == nil {
		err = t.adopt(ctx, source)
	}
	if err != nil {
		return err
	}
	return t.stages.Seed.OpenScheduled(ctx, name, t.settings[name])
}
