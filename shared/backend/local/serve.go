package local

import (
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/config"
)

const (
	sweepEvery  = 2 * time.Second
	reviewEvery = 15 * time.Minute
)

// Serve works on every source until ctx ends, as a stack does: it starts the recrawls that the
// sources' schedules call for and the rechecks of 410s, and waits for retries however long they take.
// The crawler is one for all sources, and the credentials of the settings are expanded.
func (c *Crawler) Serve(ctx context.Context, sources map[string]config.Settings) error {
	t := &timetable{Crawler: c, settings: map[string]config.Settings{}, due: map[string]time.Time{}}
	for name, settings := range sources {
		settings.Credentials = c.vault.deposit(name, settings.Credentials)
		t.settings[name] = settings
		if err := t.plan(ctx, name); err != nil {
			return err
		}
	}
	r := c.newRunner()
	r.check = func(ctx context.Context) (bool, error) {
		return false, errors.Join(c.stages.Sweep.Sweep(ctx), t.tick(ctx))
	}
	r.every = func() time.Duration { return sweepEvery }
	return r.run(ctx)
}

// timetable does on a laptop what EventBridge's rules do on AWS.
type timetable struct {
	*Crawler
	settings map[string]config.Settings
	due      map[string]time.Time
	reviewed time.Time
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
		if err := t.stages.Seed.OpenScheduled(ctx, name, t.settings[name]); err != nil {
			return err
		}
		t.due[name] = schedule.Next(now)
	}
	if now.Sub(t.reviewed) < reviewEvery {
		return nil
	}
	t.reviewed = now
	_, err := t.stages.Sweep.Review(ctx, func(name string) (config.Settings, error) { return t.settings[name], nil })
	return err
}
