// Package sweep recovers from lost messages and dead functions, which nothing else does. It wakes overdue hosts
// (hosts.go), resends stuck segments, ends runs and picks up seeds files. It also cleans up and notifies after a run
// (wrapup.go), and reviews the sources' health (review.go). It may import package stage and the layers above it, but
// no other stage.
package sweep

import (
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// Stage runs the sweep. Any number of sweeps may run at once.
type Stage struct {
	env      *stage.Env
	notifier Notifier
	// recheck starts the run that looks again at an ended run's 410s.
	recheck func(context.Context, *model.Run) error
}

// New returns the stage.
func New(env *stage.Env, notifier Notifier, recheck func(context.Context, *model.Run) error) *Stage {
	return &Stage{env, notifier, recheck}
}

// Sweep deals with everything that is overdue.
func (s *Stage) Sweep(ctx context.Context) error {
	if err := s.env.CheckFormat(ctx); err != nil {
		return err
	}
	return errors.Join(s.sweepUploads(ctx), s.sweep(ctx, false), s.env.Events.EmptyOutbox(ctx))
}

// Resume is the sweep of a process that has just started, and knows that no other is running: every
// lease is over and every message lost.
func (s *Stage) Resume(ctx context.Context) error {
	if err := s.env.CheckFormat(ctx); err != nil {
		return err
	}
	sources, err := s.env.Store.Sources(ctx)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if err := s.env.Store.DeleteStrays(ctx, source.LastRun()); err != nil {
			return err
		}
	}
	return s.sweep(ctx, true)
}

// sweep goes on after an error, so that one bad record does not keep it from the others.
func (s *Stage) sweep(ctx context.Context, all bool) error {
	by := s.env.Now()
	if all {
		by = by.AddDate(100, 0, 0)
	}
	var errs []error
	var runs []*model.Run
	err := s.env.Store.Overdue(ctx, by, func(o store.Overdue) error {
		errs = append(errs, s.wakeHosts(ctx, o.Hosts, by, all), s.resendSegments(ctx, o.Segments, by))
		runs = append(runs, o.Runs...)
		return ctx.Err()
	})
	for _, run := range runs {
		if !s.env.Policy.Serves(run.ID.Source) {
			continue
		}
		// A process that resumes a run decides itself when that ends.
		if run.Open() && !all {
			_, err := s.env.Finish(ctx, run.ID)
			errs = append(errs, err)
		} else if !run.Open() {
			errs = append(errs, s.WrapUp(ctx, run.ID))
		}
	}
	return errors.Join(append(errs, err)...)
}

func (s *Stage) resendSegments(ctx context.Context, segments []*model.Segment, by time.Time) error {
	var tx store.Tx
	var messages []model.Message
	for _, g := range segments {
		if g.Due.After(by) || !s.env.Policy.Serves(g.Run.Source) {
			continue
		}
		g.Resends++
		g.Due = s.env.Now().Add(s.env.Tuning.ResendAfter(g.Resends))
		tx.PutSegment(g)
		messages = append(messages, g.Message())
	}
	_, err := s.env.Store.CommitEach(ctx, &tx)
	s.env.Send(ctx, messages...)
	return err
}

// sweepUploads sends seed the files whose notification was lost, or that had to wait.
func (s *Stage) sweepUploads(ctx context.Context) error {
	objects, err := s.env.Store.Uploads(ctx)
	if err != nil {
		return err
	}
	names := model.Map(objects, func(o store.Object) string { return o.Key })
	files, err := s.env.Store.SeedsFiles(ctx, names...)
	if err != nil {
		return err
	}
	var messages []model.Message
	for i, file := range files {
		if file.Edition != objects[i].Edition {
			messages = append(messages, model.Message{Stage: model.Seed, File: file.Name})
		}
	}
	s.env.Send(ctx, messages...)
	return nil
}
