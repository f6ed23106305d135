// Package sweep is the only recovery. It wakes overdue hosts, sends stuck segments on again, ends runs
// and picks up seeds files. It also does what follows a run, and reviews the sources' health.
package sweep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// Stage runs the sweep. Any number of sweeps may run at once.
type Stage struct {
	env      *stage.Env
	store    *store.Store
	notifier Notifier
	// recheck starts the run that looks again at an ended run's 410s.
	recheck func(context.Context, *model.Run) error
}

// New returns the stage.
func New(env *stage.Env, notifier Notifier, recheck func(context.Context, *model.Run) error) *Stage {
	return &Stage{env, env.Store, notifier, recheck}
}

// Sweep deals with everything that is overdue.
func (s *Stage) Sweep(ctx context.Context) error {
	if err := s.env.CheckFormat(ctx); err != nil {
		return err
	}
	return errors.Join(s.sweepUploads(ctx), s.sweep(ctx, false))
}

// Resume is the sweep of a process that has just started, and knows that no other is running: every
// lease is over and every message lost.
func (s *Stage) Resume(ctx context.Context) error {
	if err := s.env.CheckFormat(ctx); err != nil {
		return err
	}
	sources, err := s.store.Sources(ctx)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if err := s.store.DeleteStrays(ctx, source.LastRun()); err != nil {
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
	err := s.store.Overdue(ctx, by, func(o store.Overdue) error {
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

// In a run with busyVisits in progress, an overdue ticket is put off twice, each time by putOff
// doublings of the wait, before it is taken for lost.
const (
	busyVisits     = 10
	putOff         = 5
	patientResends = 2 * putOff
)

// busy reports whether a run that has work at the host is visiting a whole batch of others.
func busy(ctx context.Context, counters *stage.Counters, h *frontier.Host) bool {
	return slices.ContainsFunc(h.Work, func(w *frontier.Work) bool {
		l, err := counters.Ledger(ctx, w.Run)
		return err == nil && l.Visits() >= busyVisits
	})
}

func (s *Stage) wakeHosts(ctx context.Context, hosts []*frontier.Host, by time.Time, all bool) error {
	var tx store.Tx
	var written, unchanged []*frontier.Host
	var errs []error
	counters := s.env.NewCounters()
	for _, h := range hosts {
		was := h.State
		switch {
		case was == frontier.Idle || h.WakeAt.After(by):
			continue
		case was == frontier.Visiting:
			errs = append(errs, s.endLease(ctx, h))
			continue
		case was == frontier.Queued && !all && h.Resends < patientResends && busy(ctx, counters, h):
			// Its ticket most likely waits its turn, and a copy would take another host's place in a batch.
			h.Resends += putOff
			h.Schedule(s.env.Now(), s.env.Policy)
			if tx.PutHost(h); h.State != was {
				written = append(written, h)
			}
			continue
		case was == frontier.Queued && !all:
			h.Resends++
		}
		// A queue would take the same ticket for a repeat, unless the host has a new version.
		if h.Schedule(s.env.Now(), s.env.Policy); all && h.State == was {
			unchanged = append(unchanged, h)
		} else {
			tx.PutHost(h)
			written = append(written, h)
		}
	}
	// A put that lost its race leaves a ticket that finds nothing to do, which is harmless.
	_, err := s.store.CommitEach(ctx, &tx)
	s.env.Send(ctx, frontier.Tickets(append(unchanged, written...)...)...)
	return errors.Join(append(errs, err)...)
}

// endLease frees a host whose visit has died, and gives its pages back to its run.
func (s *Stage) endLease(ctx context.Context, h *frontier.Host) error {
	lease := h.Lease
	return s.env.Retry(ctx, func(attempt int) error {
		if attempt > 0 {
			hosts, err := s.store.Hosts(ctx, h.Name)
			if err != nil || hosts[0].Lease != lease {
				return err
			}
			h = hosts[0]
		}
		var tx store.Tx
		if lease.Run != (model.RunID{}) {
			counters := s.env.NewCounters()
			if err := counters.Release(ctx, lease, model.Counts{}); err != nil {
				return err
			}
			counters.Write(&tx)
		}
		h.Abandon(s.env.Now(), s.env.Policy)
		tx.PutHost(h)
		if err := s.store.Commit(ctx, &tx); err != nil {
			return err
		}
		s.env.Send(ctx, frontier.Tickets(h)...)
		return nil
	})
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
	_, err := s.store.CommitEach(ctx, &tx)
	s.env.Send(ctx, messages...)
	return err
}

// sweepUploads sends seed the files whose notification was lost, or that had to wait.
func (s *Stage) sweepUploads(ctx context.Context) error {
	objects, err := s.store.Uploads(ctx)
	if err != nil {
		return err
	}
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.Key
	}
	files, err := s.store.SeedsFiles(ctx, names...)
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
