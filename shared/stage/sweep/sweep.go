// Package sweep recovers from lost messages and dead functions, which nothing else does. It wakes overdue hosts
// (hosts.go), sends lost messages again (lost.go) once it has told them from those that wait (line.go), ends runs and
// picks up seeds files. It also cleans up and notifies after a run (wrapup.go), and reviews the sources' health
// (review.go). It may import package stage and the layers above it, but no other stage.
package sweep

import (
	"context"
	"errors"
	"slices"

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

// Sweep deals with everything that is overdue. It goes on after an error, so that one bad record does not keep it from
// the others.
func (s *Stage) Sweep(ctx context.Context) error {
	if err := s.env.CheckFormat(ctx); err != nil {
		return err
	}
	uploadErr := s.sweepUploads(ctx)
	runs, err := s.recoverWork(ctx)
	return errors.Join(uploadErr, err, s.sweepRuns(ctx, runs), s.env.Events.EmptyOutbox(ctx))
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
	var errs []error
	var ended []*model.Run
	err = s.env.Store.Overdue(ctx, s.env.Now().AddDate(100, 0, 0), func(o store.Overdue) error {
		// Another source's segment is left alone, except that its lease is over too.
		segments := slices.DeleteFunc(o.Segments, func(g *model.Segment) bool {
			return !s.env.Policy.Serves(g.Run.Source) && g.Until.IsZero()
		})
		errs = append(errs, s.wakeHosts(ctx, o.Hosts, true), s.resendSegments(ctx, segments))
		// A process that resumes a run decides itself when that ends.
		ended = append(ended, slices.DeleteFunc(o.Runs, (*model.Run).Open)...)
		return ctx.Err()
	})
	return errors.Join(append(errs, err, s.sweepRuns(ctx, ended))...)
}

func (s *Stage) sweepRuns(ctx context.Context, runs []*model.Run) error {
	var errs []error
	for _, run := range runs {
		switch {
		case !s.env.Policy.Serves(run.ID.Source):
		case run.Open():
			_, err := s.env.Finish(ctx, run.ID)
			errs = append(errs, err)
		default:
			errs = append(errs, s.WrapUp(ctx, run.ID))
		}
	}
	return errors.Join(errs...)
}

// resendSegments sends segments to their stages again. It takes their leases to be over.
func (s *Stage) resendSegments(ctx context.Context, segments []*model.Segment) error {
	var tx store.Tx
	for _, g := range segments {
		g.EndLease()
		g.Held, g.Resends = false, g.Resends+1
		g.Due = s.env.Now().Add(s.env.Tuning.ResendAfter(g.Resends))
		tx.PutSegment(g)
	}
	applied, err := s.env.Store.CommitEach(ctx, &tx)
	segments = slices.DeleteFunc(winners(segments, applied), func(g *model.Segment) bool {
		return !s.env.Policy.Serves(g.Run.Source)
	})
	s.env.Send(ctx, model.Map(segments, (*model.Segment).Message)...)
	return err
}

// winners returns the records whose puts were applied, so that of two sweeps only one sends a message.
func winners[T any](records []T, applied []bool) (won []T) {
	for i, ok := range applied {
		if ok {
			won = append(won, records[i])
		}
	}
	return won
}

// sweepUploads sends seed the files whose notification was lost, that had to wait, or whose last try failed.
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
		if file.Wants(objects[i].Edition, s.env.Now()) {
			messages = append(messages, model.Message{Stage: model.Seed, File: file.Name})
		}
	}
	if len(messages) == 0 {
		return nil
	}
	// While messages wait for seed, these files' may be among them.
	depth, err := s.env.Depth(ctx, model.Seed)
	if depth == 0 {
		s.env.Send(ctx, messages...)
	}
	return err
}
