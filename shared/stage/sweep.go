package stage

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// Sweep is the only recovery: it wakes overdue hosts, sends stuck segments on again, ends finished
// runs and picks up seeds files. Any number of sweeps may run at once.
func (s *Stages) Sweep(ctx context.Context) error {
	if err := s.checkFormat(ctx); err != nil {
		return err
	}
	return errors.Join(s.FoldDenials(ctx), s.sweepUploads(ctx), s.sweep(ctx, false))
}

// Resume is the sweep of a process that has just started, and knows that no other is running: every
// lease is over and every message lost.
func (s *Stages) Resume(ctx context.Context) error {
	if err := s.checkFormat(ctx); err != nil {
		return err
	}
	if err := s.FoldDenials(ctx); err != nil {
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
func (s *Stages) sweep(ctx context.Context, all bool) error {
	by := s.now()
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
		if s.policy.OnlySource != "" && s.policy.OnlySource != run.ID.Source {
			continue
		}
		// A process that resumes a run decides itself when that ends.
		if run.Open() && !all {
			_, err := s.Finish(ctx, run.ID)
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
func (b *books) busy(ctx context.Context, h *frontier.Host) bool {
	return slices.ContainsFunc(h.Work, func(w *frontier.Work) bool {
		l, err := b.ledger(ctx, w.Run)
		return err == nil && l.Visits() >= busyVisits
	})
}

func (s *Stages) wakeHosts(ctx context.Context, hosts []*frontier.Host, by time.Time, all bool) error {
	var tx store.Tx
	var written, unchanged []*frontier.Host
	var errs []error
	books := s.newBooks()
	for _, h := range hosts {
		was := h.State
		switch {
		case was == frontier.Idle || h.WakeAt.After(by):
			continue
		case was == frontier.Visiting:
			errs = append(errs, s.endLease(ctx, h))
			continue
		case was == frontier.Queued && !all && h.Resends < patientResends && books.busy(ctx, h):
			// Its ticket most likely waits its turn, and a copy would take another host's place in a batch.
			h.Resends += putOff
			h.Schedule(s.now(), s.policy)
			if tx.PutHost(h); h.State != was {
				written = append(written, h)
			}
			continue
		case was == frontier.Queued && !all:
			h.Resends++
		}
		// A queue would take the same ticket for a repeat, unless the host has a new version.
		if h.Schedule(s.now(), s.policy); all && h.State == was {
			unchanged = append(unchanged, h)
		} else {
			tx.PutHost(h)
			written = append(written, h)
		}
	}
	// A put that lost its race leaves a ticket that finds nothing to do, which is harmless.
	_, err := s.store.CommitEach(ctx, &tx)
	s.send(ctx, tickets(append(unchanged, written...)...)...)
	return errors.Join(append(errs, err)...)
}

// endLease frees a host whose visit has died, and gives its pages back to its run.
func (s *Stages) endLease(ctx context.Context, h *frontier.Host) error {
	lease := h.Lease
	return s.retry(ctx, func(attempt int) error {
		if attempt > 0 {
			hosts, err := s.store.Hosts(ctx, h.Name)
			if err != nil || hosts[0].Lease != lease {
				return err
			}
			h = hosts[0]
		}
		var tx store.Tx
		if lease.Run != (model.RunID{}) {
			books := s.newBooks()
			if err := books.release(ctx, lease, model.Counts{}); err != nil {
				return err
			}
			books.write(&tx)
		}
		h.Abandon(s.now(), s.policy)
		tx.PutHost(h)
		if err := s.store.Commit(ctx, &tx); err != nil {
			return err
		}
		s.send(ctx, tickets(h)...)
		return nil
	})
}

func (s *Stages) resendSegments(ctx context.Context, segments []*model.Segment, by time.Time) error {
	var tx store.Tx
	var messages []model.Message
	for _, g := range segments {
		if g.Due.After(by) || (s.policy.OnlySource != "" && s.policy.OnlySource != g.Run.Source) {
			continue
		}
		g.Resends++
		g.Due = s.now().Add(s.tuning.ResendAfter(g.Resends))
		tx.PutSegment(g)
		messages = append(messages, g.Message())
	}
	_, err := s.store.CommitEach(ctx, &tx)
	s.send(ctx, messages...)
	return err
}
